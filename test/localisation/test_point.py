import numpy as np
import pytest

from mil_hand_detection import Config
from mil_hand_detection.data import Bag
from mil_hand_detection.learning.classifier import Classifier
from mil_hand_detection.localisation.point import Localiser, mode

CONFIG = Config.create("paper")
ONE_BALL = Classifier(CONFIG, np.ones((1, 2), np.float32), np.float32([0.5]), np.float32([1]))


def bag(seconds, *places, size=(320, 240)):
    return Bag(round(seconds * 1e9), np.ones((len(places), 2), np.float32), np.float32(places).reshape(-1, 2), size)


@pytest.mark.parametrize("seed", range(5))
def test_the_mode_is_the_highest_point_of_the_mixture(seed):
    rng = np.random.default_rng(seed)
    places = np.vstack([rng.normal(60, 8, (15, 2)), rng.uniform(0, 200, (15, 2))]).astype(np.float32)
    weights = rng.uniform(0.5, 1, 30).astype(np.float32)
    grid = np.indices((400, 400)).reshape(2, -1).T / 2
    density = np.exp(-((grid[:, None] - places) ** 2).sum(axis=2) / 200) @ weights
    assert mode(places, weights, 10) == pytest.approx(grid[density.argmax()], abs=0.6)


def test_no_model_means_absent():
    detection = Localiser(CONFIG)(bag(0, (5, 5)), None)
    assert (detection.present, detection.score, detection.point) == (False, 0, None)


@pytest.mark.parametrize(("second", "steadied"), [(10.03, True), (11, False), (9.99, False)])
def test_only_the_frames_just_before_steady_the_point(second, steadied):
    localiser = Localiser(CONFIG)
    assert localiser(bag(10, (100, 50)), ONE_BALL).point == pytest.approx((100, 50))
    x, _ = localiser(bag(second, (106, 50)), ONE_BALL).point
    assert 103 < x < 105 if steadied else x == pytest.approx(106)


def test_the_mixture_scales_with_the_image():
    places = np.array([(100, 50), (112, 50), (200, 90)])
    small = Localiser(CONFIG)(bag(0, *places), ONE_BALL).point
    large = Localiser(CONFIG)(bag(0, *(places * 6), size=(1920, 1440)), ONE_BALL).point
    assert large == pytest.approx(np.multiply(small, 6), abs=0.01)
