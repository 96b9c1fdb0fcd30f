import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from mil_hand_detection import _core

pytestmark = pytest.mark.usefixtures("instruction_set")
KERNELS = [_core.nearest, _core.squared_distances]


def brute_force(centres, bag):
    return np.array([((bag.astype(float) - centre) ** 2).sum(axis=1) for centre in centres])


def assert_nearest(centres, bag):
    distances, indices = _core.nearest(centres, bag)
    expected = brute_force(centres, bag)
    np.testing.assert_allclose(distances, expected.min(axis=1), rtol=2e-5, atol=1e-37)
    np.testing.assert_allclose(distances, expected[np.arange(len(centres)), indices], rtol=2e-5, atol=1e-37)


def test_worked_example():
    centres, bag = [[0, 0], [3, 0]], [[3, 4], [1, 0], [1, 0]]
    assert _core.squared_distances(centres, bag).tolist() == [[25, 1, 1], [16, 4, 4]]
    assert [part.tolist() for part in _core.nearest(centres, bag)] == [[1, 4], [1, 1]]


@pytest.mark.parametrize("length", [1, 3, 16, 37, 64, 256, 2001])
@pytest.mark.parametrize(("centres", "instances"), [(1, 1), (5, 8), (6, 9), (7, 64), (13, 65), (40, 300)])
def test_every_block_edge_against_brute_force(centres, instances, length):
    random = np.random.default_rng(length)
    centres, bag = (random.standard_normal((count, length), np.float32) for count in (centres, instances))
    assert_nearest(centres, bag)
    np.testing.assert_allclose(_core.squared_distances(centres, bag), brute_force(centres, bag), rtol=2e-5)


HARD_FOR_8_BITS = {
    "tiny": lambda x: x * 1e-12,
    "huge": lambda x: x * 1e14,
    "far from zero": lambda x: x + 1e4,
    "columns of unlike scale": lambda x: x * np.logspace(-4, 4, x.shape[1]),
    "one outlier": lambda x: np.vstack([x[1:], x[:1] * 1e6]),
    "centres outside the bag": lambda x: np.vstack([x[:100] * 50, x[100:]]),
    "tight clusters": lambda x: np.sign(x[:, :1]) + x * 1e-3,
    "all the same": np.ones_like,
    "corners of the grid": np.sign,
}


@pytest.mark.parametrize("kind", HARD_FOR_8_BITS)
def test_nearest_is_exact_at_any_scale(kind):
    data = HARD_FOR_8_BITS[kind](np.random.default_rng(0).normal(size=(400, 24))).astype(np.float32)
    assert_nearest(data[:100], data[100:])


def test_the_longest_descriptor_at_the_corners_of_the_grid():
    data = np.where(np.random.default_rng(0).random((20, 16384)) < np.linspace(0, 1, 20)[:, None], 1, -1)
    assert_nearest(data.astype(np.float32), data[::2].astype(np.float32))


@settings(derandomize=True, deadline=None, suppress_health_check=list(HealthCheck), database=None)
@given(
    arrays(np.float32, st.tuples(st.integers(4, 80), st.integers(1, 20)), elements=st.floats(-(2**49), 2**49, width=32))
)
def test_nearest_of_any_usable_values(data):
    assert_nearest(data[:3], data[3:])


@pytest.mark.parametrize("instruction_set", _core.instruction_sets()[1:], indirect=True)
def test_every_set_agrees_with_the_portable_one(instruction_set):
    centres, bag = np.random.default_rng(1).standard_normal((2, 500, 64), np.float32)
    ours = [kernel(centres, bag) for kernel in KERNELS]
    _core.use_instruction_set("portable")
    for kernel, result in zip(KERNELS, ours, strict=True):
        np.testing.assert_allclose(result, kernel(centres, bag), rtol=1e-5, atol=1e-4)


def test_an_instance_is_at_distance_zero_and_the_first_copy_wins():
    bag = np.tile(np.random.default_rng(2).standard_normal((50, 64), np.float32), (3, 1))
    distances, indices = _core.nearest(bag[:50], bag)
    assert not distances.any() and indices.tolist() == list(range(50))


def test_empty_bags_and_no_centres():
    some, none = np.ones((20, 4)), np.ones((0, 4))
    assert [set(part) for part in _core.nearest(some, none)] == [{np.inf}, {-1}]
    assert _core.nearest(none, some)[0].shape == (0,)
    assert _core.squared_distances(some, none).shape == (20, 0)


def test_any_layout_gives_the_same_answer():
    bag = np.random.default_rng(3).standard_normal((30, 20), np.float32)
    unaligned = np.frombuffer(b"x" + bag.tobytes(), np.float32, offset=1).reshape(bag.shape)
    for same in (np.asfortranarray(bag), bag.astype(">f8"), bag.repeat(2, axis=1)[:, ::2], unaligned):
        np.testing.assert_array_equal(_core.squared_distances(same, same), _core.squared_distances(bag, bag))


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize(
    ("bag", "message"),
    [
        ([[0, np.nan]], "NaN"),
        ([[-np.inf, 0]], "infinity"),
        ([[0, 2e15]], "beyond"),
        ([0, 0], "2 dimensions"),
        ([[0, 0, 0]], "columns"),
        ([[]], "length"),
        (np.zeros((1, 16385)), "16384"),
        (np.zeros((2**20 + 1, 2), np.float32), "1048576"),
    ],
)
def test_bad_input_is_refused(kernel, bag, message):
    for arguments in (([[0, 0]], bag), (bag, [[0, 0]])):
        with pytest.raises(ValueError, match=message):
            kernel(*arguments)


def test_an_unknown_instruction_set_is_refused(instruction_set):
    with pytest.raises(ValueError, match="sse9"):
        _core.use_instruction_set("sse9")
    assert _core.instruction_set() == instruction_set
