import math
import time
from importlib.resources import files

import cv2
import numpy as np
import pytest

from mil_hand_detection.config.icub import JOINT_NAMES
from mil_hand_detection.config.robots import IMAGE, JOINTS
from mil_hand_detection.data import SECOND, Joints
from mil_hand_detection.evaluation.metrics import Comparison
from mil_hand_detection.nodes import NODES
from mil_hand_detection.recordings import open_recording
from mil_hand_detection.recordings.images import decode_full
from mil_hand_detection.recordings.stamps import header_stamp
from mil_hand_detection.recordings.tables.labels import read_labels
from mil_hand_detection.robots.graphs import hardware
from mil_hand_detection.robots.yarp import missing

pytestmark = pytest.mark.ros

SAMPLE = files("mil_hand_detection") / "sample"
EPOCH = 1_700_000_000 * SECOND


class Robot:
    """An iCub's ports, which send what they are given."""

    def __init__(self, lab, *parts, mono=False):
        import yarp

        self.yarp, self.camera = yarp, yarp.BufferedPortImageMono() if mono else yarp.BufferedPortImageRgb()
        self.boards = {part: yarp.BufferedPortVector() for part in parts}
        ports = {"/icub/cam/right": self.camera} | {f"/icub/{part}/state:o": p for part, p in self.boards.items()}
        for name, port in ports.items():
            assert port.open(name)
            lab.cleanup.callback(port.close)
        self.connected = lambda: all(port.getOutputCount() for port in ports.values())

    def send_image(self, stamp, bgr):
        rgb, wrapped = np.ascontiguousarray(bgr[..., ::-1]), self.yarp.ImageRgb()
        wrapped.setQuantum(1)
        wrapped.setExternal(rgb.data, rgb.shape[1], rgb.shape[0])
        image = self.camera.prepare()
        image.setQuantum(8)
        image.copy(wrapped)
        self._send(self.camera, stamp)

    def send_joints(self, joints):
        angles = dict(zip(joints.names, np.degrees(joints.positions), strict=True))
        for part, port in self.boards.items():
            vector = port.prepare()
            vector.clear()
            for name in JOINT_NAMES[part]:
                vector.push_back(angles.get(name, 0.0))
            self._send(port, EPOCH + joints.stamp)

    def _send(self, port, stamp):
        if stamp:
            port.setEnvelope(self.yarp.Stamp(0, stamp / SECOND))
        port.writeStrict()
        port.waitForWrite()


def test_it_waits_for_the_name_server_and_the_camera_and_survives_their_restarts(lab):
    from sensor_msgs.msg import Image

    client = lab.nodes("yarp_bridge", parts=())
    with client.listening(Image, IMAGE, 10) as images:
        lab.says("waiting for the YARP name server")
        server = lab.name_server()
        lab.says("waiting for the port /icub/cam/right")
        for width in (320, 160, 240):
            began = time.time_ns()
            camera = lab.camera(width)
            client.until(lambda w=width: images and images[-1].width == w, f"images {width} wide")
            assert began < header_stamp(images[-1]) < time.time_ns()
            camera.kill()
            if width == 160:
                server.kill()
                server.wait()
                lab.name_server()
    lab.says("/icub/cam/right is silent")
    assert lab.graph.stop() == {"yarp_bridge": 0}


def test_encoders_come_named_and_in_radians(lab):
    from sensor_msgs.msg import JointState

    lab.name_server()
    lab.board("right_arm")
    client = lab.nodes("yarp_bridge", parts=("right_arm",), camera_port="")
    assert lab.remote("right_arm").viewIPositionControl().positionMove(3, 45.0)
    with client.listening(JointState, JOINTS) as states:
        client.until(lambda: states and states[-1].position[3] == pytest.approx(math.pi / 4), "the elbow at 45 degrees")
    assert len(states[-1].name) == 16 and states[-1].name[3] == "r_elbow"
    assert abs(header_stamp(states[-1]) - time.time_ns()) < 60 * SECOND


@pytest.mark.parametrize("stamp", [EPOCH + 123_450_000, 0], ids=["envelope", "none"])
def test_a_picture_with_padded_rows_arrives_unchanged_with_its_stamp(lab, stamp):
    from sensor_msgs.msg import Image

    lab.name_server()
    robot, client = Robot(lab), lab.nodes("yarp_bridge", parts=())
    picture = np.random.default_rng(0).integers(0, 256, (30, 41, 3), np.uint8)
    with client.listening(Image, IMAGE) as images:
        client.until(lambda: robot.send_image(stamp, picture) or images, "an image")
    assert (decode_full(images[0]) == picture).all() and header_stamp(images[0]) == stamp


def test_a_raw_bayer_eye_is_read_in_colour_and_a_grey_one_stays_grey(lab, mosaic):
    from sensor_msgs.msg import Image

    lab.name_server()
    robot, client = Robot(lab, mono=True), lab.nodes("yarp_bridge", parts=())
    picture = decode_full(next(open_recording(SAMPLE / "test").shots()).message)
    with client.listening(Image, IMAGE) as images:

        def bridged(stamp, sent):
            client.until(lambda: robot.send_image(stamp, sent) or (images and header_stamp(images[-1]) == stamp), "it")
            return decode_full(images[-1])

        assert (bridged(EPOCH, picture[..., [1, 1, 1]]) == picture[..., [1]]).all()
        coloured = bridged(EPOCH + SECOND, mosaic(picture, "grbg"))
    assert np.abs(cv2.blur(coloured.astype(np.float32) - picture, (5, 5))).mean() < 2
    lab.says("raw Bayer")


def test_a_board_on_yarp_4_is_named_as_such(lab):
    """conda-forge has no YARP 4, so a port stands in that is named as that version names a board's."""
    import yarp

    lab.name_server()
    port = yarp.Port()
    assert port.open("/icub/head/nws/rpc:i")
    lab.cleanup.callback(port.close)
    lab.nodes("yarp_bridge", parts=("head",), camera_port="", drive=True)
    lab.says("/icub/head is not driven, because it runs on YARP 4; the bridge works with YARP 3.12")


def test_the_bindings_of_yarp_4_are_refused_for_driving(yarp_port, monkeypatch):
    assert missing(drive=True) is None
    monkeypatch.setattr("yarp.YARP_VERSION_MAJOR", 4)
    assert "works with YARP 3.12" in missing(drive=True) and missing() is None


def test_a_recording_sent_through_ports_trains_a_model_that_finds_the_hand(lab, tmp_path):
    from mil_hand_detection import msg

    parts = "head", "torso", "right_arm"
    lab.name_server()
    client = lab.nodes("yarp_bridge", *NODES, **hardware({"parts": parts, "model_path": str(tmp_path / "hand.mil")}))
    robot = Robot(lab, *parts)
    train, test = (open_recording(SAMPLE / name) for name in ("train", "test"))
    with client.listening(msg.Detection, "/mil_hand/detection") as detections:

        def send(stamp, picture):
            robot.send_image(EPOCH + stamp, picture)
            return client.wait(lambda: detections and header_stamp(detections[-1]) == EPOCH + stamp, 1.5)

        black, early = np.zeros((240, 320, 3), np.uint8), iter(range(-1000 * SECOND, 0, SECOND))
        client.until(lambda: send(next(early), black) and robot.connected() and client.report("mil_trainer"), "all")
        for item in train:
            robot.send_joints(item) if type(item) is Joints else send(item.stamp, decode_full(item.message))
        assert client.call("set_learning", data=False).success
        found = [(s.index, detections[-1]) for s in test.shots() if send(s.stamp, decode_full(s.message))]

    from mil_hand_detection.nodes.transport.messages import to_detection

    truth = read_labels(SAMPLE / "truth.csv", test)
    figures = Comparison.of(((index, to_detection(message)) for index, message in found), truth).figures()
    print(f"Through YARP, on {len(found)} frames: {figures}")
    assert len(found) >= 450 and figures["eer"] <= 3 and figures["found"] >= 90 and figures["on_hand"] >= 95
