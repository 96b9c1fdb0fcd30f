from importlib.resources import files
from itertools import islice

import cv2
import numpy as np
import pytest

from mil_hand_detection.recordings import open_recording
from mil_hand_detection.recordings.bayer import demosaic, is_mosaic
from mil_hand_detection.recordings.images import decode_full


@pytest.fixture(scope="module")
def pictures():
    shots = open_recording(files("mil_hand_detection") / "sample" / "test").shots()
    return [decode_full(shot.message) for shot in islice(shots, 0, 200, 20)]


@pytest.mark.parametrize("order", ["grbg", "gbrg", "rggb", "bggr"])
def test_a_mosaic_is_recognised_and_gets_its_colours_back(pictures, mosaic, order):
    for picture in pictures:
        raw = mosaic(picture, order)
        assert is_mosaic(raw)
        assert np.abs(cv2.blur(demosaic(raw, order).astype(np.float32) - picture, (5, 5))).mean() < 2


def test_colour_grey_noise_and_darkness_are_no_mosaics(pictures):
    noise = np.random.default_rng(0).integers(0, 256, (240, 320), np.uint8)
    greys = [noise, noise[:9, :9], noise * 0, *(cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY) for picture in pictures)]
    assert not any(map(is_mosaic, [*pictures, *(np.dstack([grey] * 3) for grey in greys)]))
