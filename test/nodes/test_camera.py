import time

import cv2
import pytest

from mil_hand_detection import msg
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
