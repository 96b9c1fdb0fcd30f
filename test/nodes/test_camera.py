import time
from contextlib import ExitStack

import cv2
import pytest
import rclpy
from diagnostic_msgs.msg import DiagnosticArray
from rclpy.signals import SignalHandlerOptions
from sensor_msgs.msg import CompressedImage, Image

from mil_hand_detection import msg
from mil_hand_detection.nodes.hand_localiser import HandLocaliserNode
from mil_hand_detection.nodes.transport.messages import to_header
from mil_hand_detection.nodes.transport.topics import Drops
from mil_hand_detection.recordings.stamps import header_stamp

pytestmark = pytest.mark.ros
DETECTING = ["feature_extractor", "hand_localiser"]


def test_any_camera_gives_the_same_detection_with_no_setting(start, cameras, scene, model, reported):
    start(DETECTING, model_path=model)
    points = set()
    for compressed, reliable in [(False, True), (True, False), (False, False), (True, True)]:
        camera = cameras("/eye/image" + "/compressed" * compressed, compressed, reliable)
        found = camera.detection(scene.picture(True))
        assert scene.on_card(found)
        assert found.header.frame_id == "eye"
        points.add((found.x, found.y, found.score))
        if (compressed, reliable) != (True, True):
            camera.close()
    assert len(points) == 1

    assert scene.on_card(camera.detection(cv2.resize(scene.picture(True), (640, 480))), scale=2)
    assert not camera.detection(scene.picture() * 0).present
    broken = camera.message(scene.picture())
    broken.data = broken.data[:40]
    camera.publisher.publish(broken)
    reported("feature_extractor", lambda report: report["refused"] == "1")
    assert scene.on_card(camera.detection(scene.picture(True)))


def test_several_cameras_are_listed(start, cameras, small, reported):
    for topic in ("/left/image", "/right/image", "/mil_object/overlay"):
        cameras(topic)
    cameras("/right/image/compressed", compressed=True)
    start(["feature_extractor"], **small)
    start(["feature_extractor"], "/named", image_topic="/right/image", **small)
    start(["feature_extractor"], "/wrong", ros_args=["-r", "image:=/rihgt/image"], **small)
    reported("feature_extractor", lambda r: r["message"].endswith("image_topic: /left/image, /right/image"))
    reported("feature_extractor", lambda r: r["message"] == "no images are arriving on /right/image", "/named")
    wrong = "nothing publishes images on /rihgt/image; the image topics are /left/image, /right/image"
    reported("feature_extractor", lambda r: r["message"] == wrong, "/wrong")


def test_one_camera_with_its_twins_and_depth_needs_no_setting(start, client, cameras, scene, model, reported):
    camera, stereo = cameras("/eye/image"), cameras("/stereo/image")
    twins = [cameras(f"/eye/image/{end}", compressed=True) for end in ("compressed", "zstd", "compressedDepth")]
    twins += [cameras("/eye/depth/image"), cameras("/eye/depth/image/zstd", compressed=True)]
    start(DETECTING, model_path=model)
    depth = Image(width=2, height=2, step=4, encoding="16UC1", data=bytes(8))
    client.until(
        lambda: stereo.publisher.publish(depth) or client.report("feature_extractor").get("image_topic"), "a choice"
    )
    assert scene.on_card(camera.detection(scene.picture(True)))
    assert [twin.publisher.get_subscription_count() for twin in twins] == [0] * 5


def test_h264_is_read_from_its_next_key_frame(start, client, cameras, scene, model, packets):
    camera = cameras("/eye/image/h264", compressed=True)
    start(DETECTING, model_path=model)
    camera.detection(scene.picture())
    shown = [n % 4 < 2 for n in range(12)]
    sent = packets([scene.picture(card) for card in shown], tune="zerolatency", sc_threshold="0")
    with client.listening(msg.Detection, "/mil_hand/detection") as found:
        camera.show_until(scene.picture(), lambda: found, "a detection")
        for number, data in sent[3:]:
            header = to_header(10**18 + number * 10**8, "eye")
            camera.publisher.publish(CompressedImage(header=header, format="h264", data=data))
        client.until(lambda: found[-1].header == header, "the last frame")
    decoded = [(header_stamp(m) // 10**8 % 100, bool(scene.on_card(m))) for m in found if header_stamp(m) >= 10**18]
    assert decoded == list(enumerate(shown))[6:]


def test_drops_are_unknown_where_the_middleware_numbers_no_messages(domain):
    """Cyclone DDS is not among the wheels. rclpy gives None for its sequence numbers."""
    with ExitStack() as stack:
        rclpy.init(args=[], signal_handler_options=SignalHandlerOptions.NO)
        stack.callback(rclpy.shutdown)
        node = HandLocaliserNode()
        reports = []
        node.create_subscription(DiagnosticArray, "/diagnostics", lambda m: reports.append(m.status[0].values), 10)
        Drops(node.counts).note({"publication_sequence_number": None})
        while not reports:
            rclpy.spin_once(node)
        node.destroy_node()
    assert {value.key: value.value for value in reports[0]}["dropped"] == "unknown"


def test_nodes_agree_on_frames_whose_stamps_are_zero_or_frozen(start, client, camera, scene, small):
    graph = start(["feature_extractor", "self_labeller"], image_topic="/camera/image_raw", **small)
    for stamp in (0, 5 * 10**9):
        with (
            client.listening(msg.Features, "/mil_hand/features") as bags,
            client.listening(msg.Label, "/mil_hand/label") as labels,
        ):
            if stamp:  # The clock runs, then freezes, and only one of the nodes saw it run.
                for earlier in (3, 4):
                    camera.show(scene.picture(), earlier * 10**9)
                camera.show_until(scene.picture(), lambda: len(bags) > 3, "features", stamp)
                graph.stop("self_labeller")
                graph.start("self_labeller")
            since = time.time_ns()

            def shared(since=since, bags=bags, labels=labels):
                both = set(map(header_stamp, bags)) & set(map(header_stamp, labels))
                return len([value for value in both if value > since]) >= 5

            camera.show_until(scene.picture(), shared, "labels that match features", stamp)
            assert len(set(map(header_stamp, bags))) == len(bags)


def test_a_flood_is_dropped_and_counted_and_the_newest_frame_gets_through(
    start, client, camera, scene, model, reported
):
    psutil = pytest.importorskip("psutil")
    graph = start(DETECTING, model_path=model, queue_size=4)
    extractor = psutil.Process(graph.processes["feature_extractor"].pid)
    image = cv2.resize(scene.picture(True), (640, 480))
    camera.detection(image)
    memory = []
    with client.listening(msg.Detection, "/mil_hand/detection") as found:
        for _ in range(3):
            last = [camera.show(image) for _ in range(300)][-1]
            client.until(lambda last=last: found and found[-1].header == last, "the newest frame")
            memory.append(extractor.memory_info().rss)
    report = reported("feature_extractor", lambda r: int(r["frames"]) + int(r["dropped"]) > 900)
    assert int(report["dropped"]) > 100
    assert int(report["frames"]) + int(report["dropped"]) <= camera.shown
    assert memory[2] - memory[0] < 30 << 20
