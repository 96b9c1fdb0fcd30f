import numpy as np
import pytest

from mil_hand_detection import _core


@pytest.fixture(params=_core.instruction_sets())
def instruction_set(request):
    """Runs the test on each instruction set that this processor has."""
    before = _core.instruction_set()
    _core.use_instruction_set(request.param)
    yield request.param
    _core.use_instruction_set(before)


@pytest.fixture
def make_bags():
    def make(seed, count, shift=1.5):
        """Pairs of a bag, at times empty, and its label. A positive bag's first instance is shifted."""
        random = np.random.default_rng(seed)
        pairs = [
            (random.standard_normal((random.integers(14), 5), np.float32), bool(random.integers(2)))
            for _ in range(count)
        ]
        for bag, positive in pairs:
            bag[:1] += shift * positive
        return pairs

    return make


@pytest.fixture
def best_radius():
    def search(distances, positive, weights):
        """The smallest of the midway radii with the highest distribution accuracy, and that accuracy."""
        edges = np.unique(np.append(distances[np.isfinite(distances)], 0))
        radii = np.append((edges[1:] + edges[:-1]) / 2, edges[-1])
        accuracies = ((distances <= radii[:, None]) == positive) @ weights.astype(float)
        best = np.argmax(accuracies >= accuracies.max() * (1 - 1e-9))
        return radii[best], accuracies[best]

    return search
