import numpy as np
import pytest
from rclpy.serialization import deserialize_message, serialize_message

from mil_hand_detection.data import Bag, Detection, Label
from mil_hand_detection.nodes.transport import messages

pytestmark = pytest.mark.ros
STAMP = 1_700_000_000_123_456_789


def sent(message):
    return deserialize_message(serialize_message(message), type(message))


@pytest.mark.parametrize("count", [0, 3])
def test_a_bag_survives(count):
    values = np.random.RandomState(0).rand(count, 130).astype(np.float32)
    message = messages.from_bag(Bag(STAMP, values[:, 2:], values[:, :2], (640, 480), "abc"), "eye", "sift@320")
    bag = messages.to_bag(sent(message))
    assert (bag.stamp, bag.size, bag.fingerprint, bag.descriptors.shape) == (STAMP, (640, 480), "abc", (count, 128))
    assert np.array_equal(np.hstack([bag.positions, bag.descriptors]), values)


@pytest.mark.parametrize("present", [True, False, None])
def test_a_label_survives(present):
    assert messages.to_label(sent(messages.from_label(Label(STAMP, present), "eye"))) == Label(STAMP, present)
    region = np.arange(12, dtype=np.uint8).reshape(3, 4)
    label = messages.to_label(sent(messages.from_label(Label(STAMP, present, region), "eye")))
    assert np.array_equal(label.region, region)


@pytest.mark.parametrize("point", [None, (0.1, 2.0)])
def test_a_detection_survives(point):
    message = messages.from_detection(Detection(STAMP, 0.7, bool(point), point), messages.to_header(STAMP, "eye"))
    found = messages.to_detection(sent(message))
    assert (found.stamp, found.score, found.present, found.point) == (STAMP, 0.7, bool(point), point)
