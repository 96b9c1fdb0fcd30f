"""How balls vote. A vote gives the bag a score from 0 to 1, and each instance a weight, above 0 if it fires.

`depth` is how deep each of n instances lies in each of k balls (k x n), and negative outside.
"""

import numpy as np
from numpy.typing import NDArray

from mil_hand_detection import _core
from mil_hand_detection.data import Floats

FIRING = 0.1
"""With soft votes, an instance fires above this probability, or above half the bag's highest if that is less."""


def hard_margin(alphas: NDArray[np.floating], inside: NDArray[np.bool_]) -> float:
    """Table I: each ball votes for the bag if it holds any instance, and against it otherwise. From -1 to 1."""
    return float(alphas @ (2 * inside.any(axis=1) - 1) / (np.abs(alphas).sum() or 1.0))


def hard_vote(alphas: Floats, depth: Floats, threshold: float) -> tuple[float, Floats]:
    score = np.clip(1 + hard_margin(alphas, depth >= 0) - threshold, 0, 2) / 2
    return float(score), np.maximum(alphas, 0) @ (depth >= 0)


def soft_vote(alphas: Floats, depth: Floats, threshold: float) -> tuple[float, Floats]:
    """Each ball votes on each instance, by how deep inside it lies; the best few instances score the bag."""
    log_odds = _core.SoftBoost.PRIOR + alphas @ np.maximum(depth, 0)
    if not len(log_odds):
        return 0.0, log_odds
    best = np.sort(log_odds)[-_core.SoftBoost.SCORED :].mean(dtype=float)
    chances = _logistic(log_odds)
    return float(_logistic(best - threshold)), chances - min(FIRING, chances.max() / 2)


VOTES = {"soft": soft_vote, "hard": hard_vote}


def _logistic(log_odds: Floats | float) -> Floats:
    return np.asarray(0.5 + 0.5 * np.tanh(log_odds / 2))
