import numpy as np
import pytest

from mil_hand_detection import _core


def unzipped(pairs):
    return [bag for bag, _ in pairs], np.array([positive for _, positive in pairs], int)


def distances(centre, bags):
    return np.array([np.linalg.norm(bag - centre, axis=1).min(initial=np.inf) for bag in bags])


def assert_same(first, second):
    for ours, theirs in zip(first, second, strict=True):
        np.testing.assert_array_equal(ours, theirs)


@pytest.mark.parametrize(("seed", "rate"), [(0, 1), (1, 0.5)])
def test_each_round_takes_the_best_of_all_balls(instruction_set, make_bags, best_radius, seed, rate):
    bags, labels = unzipped(make_bags(seed, 50, shift=1))
    candidates = [distances(x, bags) for bag, label in zip(bags, labels, strict=True) if label for x in bag]
    strong = _core.BatchBoost(bags, 10_000, seed, labels == 1).fit(labels, 8, rate=rate)
    weights = np.full(50, 1 / 50)
    assert len(strong[0]) == 8
    for centre, radius, alpha in zip(*strong, strict=True):
        wrong = (distances(centre, bags) <= radius) != labels
        error = weights @ wrong
        assert 1 - error == pytest.approx(max(best_radius(row, labels, weights)[1] for row in candidates))
        assert alpha == pytest.approx(rate * np.log((1 - error + 0.01) / (error + 0.01)), rel=1e-4)
        weights *= np.exp(float(alpha) * wrong)
        weights /= weights.sum()


def test_worked_example(instruction_set):
    """Balls at 0 and 1 are perfect, and each is used once. Then only the ball at 9 is left."""
    bags = [[[0], [9]], [[1]], [[5]], [[9]]]
    centres, radii, alphas = _core.BatchBoost(bags, 9, 0, [True, True, False, False]).fit([1, 1, 0, 0], 2)
    assert sorted(zip(centres[:, 0], radii, strict=True)) == [(0, 3), (1, 2.5)]
    np.testing.assert_allclose(alphas, np.log(9))


def test_bags_that_are_left_out_have_no_influence(make_bags):
    bags, labels = unzipped(make_bags(0, 60))
    sources = (labels == 1) & (np.arange(60) < 40)
    partly = _core.BatchBoost(bags, 100, 0, sources).fit(np.where(np.arange(60) < 40, labels, -1), 10)
    assert_same(partly, _core.BatchBoost(bags[:40], 100, 0, sources[:40]).fit(labels[:40], 10))


def test_centres_are_a_bounded_sample_of_the_bags_labelled_present(make_bags):
    bags, labels = unzipped(make_bags(0, 60))
    centres = _core.BatchBoost(bags, 12, 0, np.ones(60, bool)).fit(labels, 50, share=0.1)[0]
    assert 1 < len(np.unique(centres, axis=0)) <= 12
    assert all(labels[distances(centre, bags).argmin()] for centre in centres)


def test_the_seed_decides_the_model(make_bags):
    bags, labels = unzipped(make_bags(0, 60))
    first, again, other = (_core.BatchBoost(bags, 99, 0, labels == 1).fit(labels, 9, seed, 0.3) for seed in (1, 1, 2))
    assert_same(first, again)
    assert not np.array_equal(first[0], other[0])


@pytest.mark.parametrize("labels", [[0, 0], [-1, -1], [0, 1]])
def test_no_positive_instance_gives_no_balls(labels):
    boost = _core.BatchBoost([np.ones((2, 3)), np.ones((0, 3))], 9, 0, [True, True])
    assert [part.shape for part in boost.fit(labels, 5)] == [(0, 3), (0,), (0,)]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: _core.BatchBoost([], 9, 0, []), "at least one bag"),
        (lambda: _core.BatchBoost([[[0]], [[0, 0]]], 9, 0, [True] * 2), "bag 1 must have 1 columns"),
        (lambda: _core.BatchBoost([[[np.nan]]], 9, 0, [True]), "NaN"),
        (lambda: _core.BatchBoost([[[0]]], 9, 0, []), "sources"),
        (lambda: _core.BatchBoost([[[0]]], 0, 0, [True]), "candidates"),
        (lambda: _core.BatchBoost([np.ones((100, 1), np.float32)] * 3500, 10**5, 0, [True] * 3500), "1 GiB"),
        (lambda: _core.BatchBoost([[[0]]], 9, 0, [True]).fit([1, 1], 5), "each bag"),
        (lambda: _core.BatchBoost([[[0]]], 9, 0, [True]).fit([2], 5), "1, 0 or -1"),
        (lambda: _core.BatchBoost([[[0]]], 9, 0, [True]).fit([1], 0), "rounds"),
        (lambda: _core.BatchBoost([[[0]]], 9, 0, [True]).fit([1], 5, share=np.nan), "share"),
    ],
)
def test_bad_input_is_refused(call, message):
    with pytest.raises(ValueError, match=message):
        call()
