from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from mil_hand_detection.config.detector import Config
from mil_hand_detection.data import Frame
from mil_hand_detection.features import EXTRACTORS, create_extractor


@pytest.fixture(scope="module", params=Config.specs()["features"].choices)
def extractor(request):
    return create_extractor(Config(features=request.param))


def test_the_setting_offers_every_extractor():
    assert tuple(EXTRACTORS) == Config.specs()["features"].choices


def test_a_bag_holds_unit_descriptors_at_places_in_the_image(extractor, picture):
    bag = extractor(Frame.from_image(7, picture, 320))
    assert (bag.stamp, bag.size, bag.fingerprint) == (7, (320, 240), extractor.fingerprint)
    assert 200 <= len(bag.descriptors) <= 500
    assert bag.descriptors.shape == (len(bag.positions), extractor.length)
    assert bag.descriptors.dtype == bag.positions.dtype == np.float32
    assert bag.descriptors.flags.c_contiguous
    np.testing.assert_allclose(np.linalg.norm(bag.descriptors, axis=1), 1, atol=1e-5)
    assert (bag.positions >= 0).all()
    assert (bag.positions <= (319, 239)).all()


def test_positions_are_in_the_cameras_pixels(extractor, picture):
    small = extractor(Frame.from_image(0, picture, 320))
    large = extractor(Frame.from_image(0, picture.repeat(3, 0).repeat(3, 1), 320))
    np.testing.assert_array_equal(large.descriptors, small.descriptors)
    np.testing.assert_allclose(large.positions, 3 * small.positions + 1, atol=1e-3)


@pytest.mark.parametrize("size", [(1, 1), (2, 320), (320, 1), (17, 33), (239, 319), (240, 320)])
@pytest.mark.parametrize("content", ["black", "white", "noise"])
def test_any_frame_gives_a_valid_bag(extractor, size, content):
    low, high = {"black": (0, 1), "white": (255, 256), "noise": (0, 256)}[content]
    image = np.random.default_rng(0).integers(low, high, (*size, 3), np.uint8)
    bag = extractor(Frame(0, image, size[::-1]))
    assert bag.descriptors.shape == (len(bag.positions), extractor.length)
    np.testing.assert_allclose(np.linalg.norm(bag.descriptors, axis=1), 1, atol=1e-5)
    assert ((bag.positions >= 0) & (bag.positions < size[::-1])).all()


def test_threads_get_the_bags_of_one_thread(extractor, picture):
    frames = [Frame.from_image(i, picture[: 240 - 9 * i], 320) for i in range(8)]
    with ThreadPoolExecutor(4) as pool:
        for frame, bag in zip(frames, pool.map(extractor, frames), strict=True):
            np.testing.assert_array_equal(bag.descriptors, extractor(frame).descriptors)


@pytest.mark.parametrize("name", ["surf", "sift"])
def test_max_points_keeps_the_strongest(name, picture):
    few, many = (create_extractor(Config(features=name, max_points=n)).describe(picture) for n in (25, 400))
    assert len(few[0]) == 25
    np.testing.assert_array_equal(few[1][:20], many[1][:20])
