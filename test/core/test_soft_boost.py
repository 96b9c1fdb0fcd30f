import numpy as np
import pytest

from mil_hand_detection import _core

LENGTH, SIZE, TARGET = 48, 60, 10
NO_PRIOR = np.zeros(SIZE)
PATTERNS = np.abs(np.random.default_rng(0).normal(size=(30, LENGTH))) ** 3


def example(rng, positive, companion=False):
    """Pattern 0 is the target, in the first rows; pattern 1 may keep it company; the rest are background."""
    kinds = rng.integers(2, len(PATTERNS), SIZE)
    if positive:
        kinds[:TARGET] = 0
        kinds[TARGET : TARGET * (1 + 2 * companion)] = 1
    bag = PATTERNS[kinds] / np.linalg.norm(PATTERNS[kinds], axis=1, keepdims=True) + rng.normal(0, 0.03, (SIZE, LENGTH))
    return (bag / np.linalg.norm(bag, axis=1, keepdims=True)).astype(np.float32), np.where(kinds == 0, 1, -1)


def teach(boost, labels, marked=True, seed=1):
    rng = np.random.default_rng(seed)
    for positive in labels:
        bag, marks = example(rng, positive, companion=rng.random() < 0.6)
        boost.update(bag, positive, marks if marked else np.full(SIZE, positive - 1), NO_PRIOR)
    return boost


def margins(boost, bag):
    centres, radii, alphas, threshold = boost.strong()
    squared = ((centres[:, None] - bag) ** 2).sum(axis=2)
    return boost.PRIOR + alphas @ np.maximum(radii[:, None] ** 2 - squared, 0) - threshold


def new(seed=0):
    return _core.SoftBoost(LENGTH, 16, 8, 0.5, 1.2, seed)


@pytest.mark.parametrize(
    ("labels", "marked"),
    [
        ([True, False] * 100, True),
        ([True] * 100, True),
        ([True, False] * 200, False),
        ([True] * 150 + [False] * 150, False),
        ([False] * 150 + [True] * 200, False),
    ],
    ids=["marked", "no negative bag", "presence only", "present then absent", "absent then present"],
)
def test_finds_the_target_and_not_what_often_comes_with_it(labels, marked):
    bag, marks = example(np.random.default_rng(2), True, companion=True)
    assert (margins(teach(new(), labels, marked), bag) > 0).tolist() == (marks == 1).tolist()


@pytest.mark.parametrize("favoured", [0, 1])
def test_prior_logits_choose_between_two_parts_that_always_come_together(favoured):
    rng, boost = np.random.default_rng(1), new()
    part = np.arange(SIZE) // TARGET == favoured
    for positive in [True, False] * 200:
        bag, _ = example(rng, positive, companion=True)
        boost.update(bag, positive, np.full(SIZE, positive - 1), 3.0 * part)
    assert part[margins(boost, example(rng, True, companion=True)[0]).argmax()]


def test_the_threshold_stays_above_new_negative_bags_even_if_they_hold_the_target():
    rng, boost = np.random.default_rng(1), teach(new(), [True, False] * 100)
    before = boost.strong()[3]
    for _ in range(10):
        boost.update(example(rng, True)[0], False, np.full(SIZE, -1), NO_PRIOR)
    assert boost.strong()[3] > before + 1


def test_a_long_run_of_easy_negative_bags_leaves_the_model_alone():
    boost = teach(new(), [True, False] * 100 + [False] * 300)
    before = boost.strong()
    np.testing.assert_equal(teach(boost, [False] * 1000, seed=3).strong(), before)


def test_same_seed_same_model_and_restoring_is_like_never_stopping():
    first, resumed = teach(new(5), [True, False] * 30), new(6)
    np.testing.assert_equal(first.state(), teach(new(5), [True, False] * 30).state())
    assert not np.array_equal(first.strong()[0], teach(new(6), [True, False] * 30).strong()[0])
    resumed.restore(first.state())
    np.testing.assert_equal(*(teach(boost, [True, False] * 150, seed=4).state() for boost in (first, resumed)))


@pytest.mark.parametrize("instruction_set", _core.instruction_sets()[1:], indirect=True)
def test_agrees_with_the_portable_instructions(instruction_set):
    bag, _ = example(np.random.default_rng(2), True)
    ours = margins(teach(new(), [True, False] * 15), bag)
    _core.use_instruction_set("portable")
    np.testing.assert_allclose(ours, margins(teach(new(), [True, False] * 15), bag), atol=0.05)


def test_bad_input_is_refused_and_changes_nothing_and_empty_bags_are_legal():
    boost = teach(new(), [True, False] * 10)
    before, (bag, marks) = boost.state(), example(np.random.default_rng(2), True)
    for descriptors, given in [(bag * np.nan, marks), (bag[:, 1:], marks), (bag, marks[1:]), (bag, marks * 2)]:
        with pytest.raises(ValueError, match=r"NaN|columns|mark"):
            boost.update(descriptors, True, given, NO_PRIOR)
    for logits in (NO_PRIOR[1:], NO_PRIOR * np.nan):
        with pytest.raises(ValueError, match="prior logit"):
            boost.update(bag, True, marks, logits)
    with pytest.raises(ValueError, match="too large"):
        boost.restore({**before, "marked_counts": before["marked_counts"] + 1000})
    assert not boost.update(bag[:0], True, marks[:0], NO_PRIOR[:0])
    np.testing.assert_equal(boost.state(), before)
