"""No model file or image can crash the core. `.ci/sanitize` runs these under AddressSanitizer and UBSan."""

from contextlib import suppress

import numpy as np
import pytest

from mil_hand_detection import _core
from mil_hand_detection.config.detector import Config
from mil_hand_detection.data import Bag, Label
from mil_hand_detection.errors import InputError
from mil_hand_detection.learning.model_file import save_model
from mil_hand_detection.learning.trainer import Trainer


def teach(trainer, random, count):
    for stamp in range(count):
        descriptors = random.standard_normal((random.integers(20), 64), np.float32) / 8
        descriptors[:4] = descriptors[:4] / 8 + (stamp % 2 - 0.5) / 4
        positions = np.zeros((len(descriptors), 2), np.float32)
        trainer.learn(Bag(stamp, descriptors, positions, (320, 240)), Label(stamp, bool(stamp % 2)))


def mutants(array, random):
    """The array with extreme values, first in one place and then everywhere, and with random bytes."""
    if array.dtype.kind == "f":
        extremes = [np.nan, -np.inf, 0, -1, 1e15, -1e15, np.finfo(array.dtype).max, np.finfo(array.dtype).tiny]
    else:
        extremes = [0, 3, 100, np.iinfo(array.dtype).min, np.iinfo(array.dtype).max // 5, np.iinfo(array.dtype).max]
    for value in extremes if array.size else ():
        mutant = array.copy()
        mutant.flat[random.integers(min(array.size, 8))] = value
        yield from (mutant, np.full_like(array, value))
    yield np.frombuffer(random.bytes(array.nbytes), array.dtype)
    yield from (array.ravel()[1:], np.tile(array, 2), array[None], array.view(np.uint8))


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("votes", Config.specs()["votes"].choices)
def test_a_mutated_model_is_refused_or_goes_on_learning(votes, tmp_path):
    """The checksum stops accidents, so these mutants are of a file whose checksum fits."""
    config = Config(features="surf", votes=votes, selectors=3, balls=3, history=4, cache=20)
    random, trainer, path = np.random.default_rng(0), Trainer(config), tmp_path / "hand.mil"
    teach(trainer, random, 40)
    state, refused = trainer.state(), set()
    for name, array in state.items():
        for mutant in mutants(array, random):
            try:
                resumed = Trainer.from_state(config, state | {name: mutant})
            except InputError:
                refused.add(name)
                continue
            assert name == "fingerprint" or mutant.size == array.size
            with suppress(InputError):  # Only the sanitizers can judge what is learned from absurd values.
                teach(resumed, random, 6)
    assert refused >= state.keys() - {"fingerprint"}

    for changes in ({"selectors": 4}, {"features": "sift"}):
        save_model(path, config.updated(changes), state)
        with pytest.raises(InputError, match="wrong type or size"):
            Trainer.load(path)


@pytest.mark.parametrize("shape", [(0, 0), (0, 40), (1, 1), (1, 300), (300, 1), (17, 23), (31, 200), (97, 101)])
def test_surf_of_any_shape(instruction_set, shape):
    noise = np.random.default_rng(0).integers(0, 2, shape, np.uint8) * 255
    for image in (noise, np.full(shape, 255, np.uint8), noise.repeat(3, 0).repeat(3, 1)):
        descriptors, points = _core.surf(image, 50)
        assert len(descriptors) == len(points) <= 50
        assert np.isfinite(descriptors).all() and np.isfinite(points).all()
