"""The nodes run as separate processes over real DDS. Tests wait for conditions, so a slow machine only slows them."""

from contextlib import ExitStack
from itertools import count

import cv2
import numpy as np
import pytest

from mil_hand_detection import Config, Frame, HandDetector, Label
from mil_hand_detection.nodes import NODES, missing_ros
from mil_hand_detection.nodes.runtime.graph import Graph

SMALL = {"features": "sift", "max_points": 100, "selectors": 20, "balls": 10, "cache": 1000, "smoothing": 0.0}
SECOND = 10**9
IMPORTABLE_WITHOUT_ROS = ("test_environment.py", "test_executables.py", "test_model_store.py")


def pytest_ignore_collect(collection_path):
    """Without ROS most files cannot be imported; test_executables.py is skipped instead, and says why."""
    needs_ros = collection_path.name.startswith("test_") and collection_path.name not in IMPORTABLE_WITHOUT_ROS
    return True if needs_ros and missing_ros() else None


class Scene:
    """A faint wall, and two patterned cards that are easy to learn."""

    CARD = 56
    FIRST, SECOND = (80, 120), (240, 120)

    def __init__(self):
        random = np.random.RandomState(1)
        self._wall = cv2.resize(random.randint(110, 140, (12, 16, 3), np.uint8), (320, 240))
        cells = [random.randint(0, 2, (7, 7), np.uint8) * 255 for _ in range(2)]
        self._cards = [np.kron(card, np.ones((8, 8), np.uint8))[..., None] for card in cells]

    def picture(self, first=False, second=False):
        image, half = self._wall.copy(), self.CARD // 2
        for shown, card, (x, y) in zip((first, second), self._cards, (self.FIRST, self.SECOND), strict=True):
            if shown:
                image[y - half : y + half, x - half : x + half] = card
        return image

    def on_card(self, detection, place=FIRST, scale=1):
        return (
            detection.present and np.abs(np.divide((detection.x, detection.y), scale) - place).max() < 0.7 * self.CARD
        )


@pytest.fixture(scope="session")
def scene():
    return Scene()


@pytest.fixture(scope="session")
def small():
    return dict(SMALL)


@pytest.fixture(scope="session")
def trained(scene):
    """A detector that knows the first card. Do not change it."""
    detector = HandDetector(Config.create(values=SMALL))
    for index in range(60):
        frame = Frame.from_image(index * SECOND, scene.picture(index % 2 == 0, index % 4 < 2), 320)
        detector.learn(frame, label=Label(frame.stamp, index % 2 == 0))
    return detector


@pytest.fixture
def model(trained, tmp_path):
    path = tmp_path / "models" / "hand.mil"
    trained.save(path)
    return path


@pytest.fixture
def start(client):
    """start(nodes, **parameters) gives a running graph, which the client watches."""
    with ExitStack() as stack:

        def start(nodes=NODES, namespace="/mil_hand", ros_args=(), **parameters):
            client.graphs.append(stack.enter_context(Graph(parameters, nodes, namespace, ros_args)))
            return client.graphs[-1]

        yield start


class Camera:
    def __init__(self, client, topic="/camera/image_raw", compressed=False, reliable=True):
        from rclpy.qos import qos_profile_sensor_data
        from sensor_msgs.msg import CompressedImage, Image

        self.shown, self.last = 0, None
        self._client, self._stamps = client, count(1000 * SECOND, SECOND // 10)
        self._encode = (lambda image: cv2.imencode(".png", image)[1].tobytes()) if compressed else None
        self.publisher = client.node.create_publisher(
            CompressedImage if compressed else Image, topic, 10 if reliable else qos_profile_sensor_data
        )

    def message(self, image, stamp=None):
        from mil_hand_detection.nodes.transport.compat import image_message
        from mil_hand_detection.nodes.transport.messages import to_header

        header = to_header(next(self._stamps) if stamp is None else stamp, "eye")
        if self._encode:
            return self.publisher.msg_type(header=header, format="png", data=self._encode(image))
        return image_message(image, header)

    def show(self, image, stamp=None):
        self.publisher.publish(message := self.message(image, stamp))
        self.shown, self.last = self.shown + 1, message.header
        return message.header

    def show_until(self, image, condition, what, stamp=None):
        """Keep showing one picture, as a camera does."""
        for _ in range(1200):
            self.show(image, stamp)
            if value := self._client.wait(condition, 0.1):
                return value
        pytest.fail(f"never came: {what}")

    def detection(self, image, namespace="/mil_hand"):
        """The detection of this picture, not of one that was shown before."""
        from mil_hand_detection import msg

        first = next(self._stamps) / SECOND
        with self._client.listening(msg.Detection, f"{namespace}/detection") as found:

            def fresh():
                return [m for m in found if m.header.stamp.sec + m.header.stamp.nanosec / SECOND > first + 0.01]

            return self.show_until(image, fresh, "a detection")[-1]

    def detects(self, image, wanted, namespace="/mil_hand"):
        """Wait for a detection that is `wanted`: a new model takes a moment to reach the localiser."""
        return self._client.until(lambda: wanted(self.detection(image, namespace)), "the wanted detection")

    def close(self):
        self._client.node.destroy_publisher(self.publisher)


@pytest.fixture
def cameras(client):
    return lambda *arguments, **options: Camera(client, *arguments, **options)


@pytest.fixture
def camera(cameras):
    return cameras()


@pytest.fixture
def reported(client):
    """reported(node, condition) waits for diagnostics that meet the condition, and returns them."""

    def reported(node, condition=lambda _: True, namespace="/mil_hand"):
        def matching():
            return (report := client.report(node, namespace)) and condition(report) and report

        return client.until(matching, f"a report from {node}")

    return reported
