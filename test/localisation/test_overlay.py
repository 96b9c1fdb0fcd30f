import numpy as np
import pytest

from mil_hand_detection.data import Detection
from mil_hand_detection.localisation.overlay import BLUE, GREEN, draw


@pytest.mark.parametrize("scale", [1, 4])
def test_the_hand_and_the_firing_points_are_drawn_where_they_are_at_any_scale(scale):
    image = np.zeros((960 // scale, 1280 // scale, 3), np.uint8)
    detection = Detection(0, 0.9, True, (800, 600), np.float32([[200, 400]]), np.float32([1]))
    picture = draw(image, detection, (1280, 960))
    assert tuple(picture[600 // scale, 800 // scale]) == GREEN
    assert tuple(picture[400 // scale, 200 // scale]) == BLUE
    assert not image.any()


def test_an_absent_hand_leaves_only_the_caption():
    picture = draw(np.zeros((240, 320, 3), np.uint8), Detection(0, 0.1, False), (320, 240))
    assert picture[:20].any()
    assert not picture[20:].any()
