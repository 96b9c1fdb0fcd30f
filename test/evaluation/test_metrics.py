from math import nan

import numpy as np
import pytest

from mil_hand_detection.data import Detection
from mil_hand_detection.evaluation.metrics import Comparison, label_figures
from mil_hand_detection.recordings.tables.labels import Truth

BOXED, NOWHERE = (50, 50, 40, 40, 60, 60), (nan,) * 6


def figures(rows):
    """Rows of score, point or None, truth or None, and the true place."""
    found = [(n, Detection(n, score, point is not None, point)) for n, (score, point, *_) in enumerate(rows)]
    truth = {n: Truth(present, place, n) for n, (*_, present, place) in enumerate(rows) if present is not None}
    return Comparison.of(found, truth).figures()


def eer(positives, negatives):
    return figures([(s, None, True, NOWHERE) for s in positives] + [(s, None, False, NOWHERE) for s in negatives])[
        "eer"
    ]


def test_a_worked_example():
    rows = [(0.9, (53, 54), True, BOXED), (0.8, (60, 50), True, BOXED), (0.7, (61, 50), True, BOXED)]
    rows += [
        (0.2, None, True, BOXED),
        (0.6, (1, 1), False, NOWHERE),
        (0.1, None, False, NOWHERE),
        (1, (1, 1), None, None),
    ]
    assert figures(rows) == pytest.approx(
        {
            "eer": 25,
            "error": 37.5,
            "found": 75,
            "false_alarms": 50,
            "on_hand": 200 / 3,
            "pixels": 7.5,
            "pixels_deviation": 2.5,
        }
    )


@pytest.mark.parametrize(
    ("positives", "negatives", "rate"),
    [([2, 3], [0, 1], 0), ([0, 1], [2, 3], 100), ([1, 1], [1], 50), ([1, 2], [0, 1], 25)],
)
def test_the_equal_error_rate_at_its_extremes_and_with_ties(positives, negatives, rate):
    assert eer(positives, negatives) == pytest.approx(rate)


def test_two_gaussians_cross_where_theory_says():
    rng = np.random.default_rng(0)
    assert eer(rng.normal(1, 1, 20_000), rng.normal(-1, 1, 10_000)) == pytest.approx(15.87, abs=0.5)


def test_what_the_truth_cannot_tell_is_none():
    known = {name: value for name, value in figures([(0.9, (1, 1), True, NOWHERE)]).items() if value is not None}
    assert known == {"found": 100}


def test_centres_without_boxes_give_a_distance():
    result = figures([(0.9, (3, 4), True, (0, 0, nan, nan, nan, nan))])
    assert (result["pixels"], result["on_hand"]) == (5, None)


def test_only_sure_labels_can_be_wrong():
    given = {n: Truth(True, NOWHERE, n) for n in range(3)}
    assert label_figures({0: True, 1: False, 2: None, 3: False}, given) == {"labelled": 75, "wrong": 50}
