"""These run on cv_bridge and message_filters where they are installed, and on our stand-ins elsewhere."""

import numpy as np
import pytest

from mil_hand_detection.nodes.transport.compat import Pairs, image_message
from mil_hand_detection.nodes.transport.messages import to_header
from mil_hand_detection.recordings.images import decode_full

pytestmark = pytest.mark.ros


def test_an_image_survives():
    image = np.random.RandomState(0).randint(0, 256, (5, 8, 3), np.uint8)[:, ::2]
    message = image_message(image, to_header(3, "eye"))
    assert (message.encoding, message.step, message.header) == ("bgr8", 12, to_header(3, "eye"))
    assert np.array_equal(decode_full(message), image)


@pytest.mark.parametrize(
    ("added", "paired"),
    [
        ([(0, 1), (1, 1), (1, 2), (0, 2), (0, 3), (1, 4)], [1, 2]),
        ([(0, 1), (0, 2), (0, 3), (1, 1), (1, 2), (1, 3)], [2, 3]),
        ([(0, 8), (0, 9), (1, 7), (0, 1), (1, 1), (0, 2), (1, 2)], [1, 2]),
    ],
    ids=["either order", "bounded", "time jumps back"],
)
def test_pairs(added, paired):
    got = []
    pairs = Pairs(lambda *pair: got.append(pair), 2)
    for side, stamp in added:
        pairs.add(side, stamp, f"{side}:{stamp}")
    assert got == [(f"0:{stamp}", f"1:{stamp}") for stamp in paired]
