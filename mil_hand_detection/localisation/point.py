"""Firing instances -> mixture of Gaussians -> point."""

from collections import deque

import numpy as np

from mil_hand_detection.config.detector import Config
from mil_hand_detection.data import SECOND, Bag, Detection, Floats, Point
from mil_hand_detection.learning.classifier import Classifier, Response

STARTS = 32
"""The climb to the mode starts from the highest of this many heaviest components."""
STEPS = 8
FADES = 4
"""A frame older than this many smoothing times is forgotten."""


def mode(places: Floats, weights: Floats, sigma: float) -> Point:
    """The highest point of the mixture of Gaussians on `places`, by mean shift."""
    spots = (places[:, 0] + 1j * places[:, 1]) / (sigma * 2**0.5)
    starts = spots[np.argsort(-weights, kind="stable")[:STARTS]]
    point = starts[np.argmax(np.exp(-(np.abs(starts[:, None] - spots) ** 2)) @ weights)]
    for _ in range(STEPS):
        pull = weights * np.exp(-(np.abs(spots - point) ** 2))
        point = pull @ spots / pull.sum()
    point *= sigma * 2**0.5
    return float(point.real), float(point.imag)


class Localiser:
    """Turns each bag into a detection, steadied by the few frames before it."""

    def __init__(self, config: Config) -> None:
        self.config = config
        self._recent: deque[tuple[Bag, Response]] = deque(maxlen=16)

    def __call__(self, bag: Bag, classifier: Classifier | None) -> Detection:
        if classifier is None or not classifier.trained:
            self._recent.clear()
            return Detection(bag.stamp, 0.0, False)
        shares = self._remember(bag, classifier.respond(bag))
        responses = [response for _, response in self._recent]
        score = float(shares @ [response.score for response in responses])
        places = np.concatenate([response.places for response in responses])
        weights = np.concatenate([np.float32(s) * r.weights for s, r in zip(shares, responses, strict=True)])
        if score <= 0.5 or not len(weights):
            return Detection(bag.stamp, score, False, None, places, weights)
        x, y = mode(places, weights, self.config.sigma * max(bag.size) / self.config.working_size)
        point = min(max(x, 0.0), bag.size[0] - 1.0), min(max(y, 0.0), bag.size[1] - 1.0)
        return Detection(bag.stamp, score, True, point, places, weights)

    def reset(self) -> None:
        """Forget the earlier frames, at a break between episodes."""
        self._recent.clear()

    def _remember(self, bag: Bag, response: Response) -> Floats:
        """Add this frame, forget those that no longer count, and give each one's share."""
        fade = self.config.smoothing * SECOND
        kept = [(b, r) for b, r in self._recent if b.size == bag.size and 0 < bag.stamp - b.stamp < FADES * fade]
        self._recent.clear()
        self._recent.extend([*kept, (bag, response)])
        shares = np.array([np.exp((b.stamp - bag.stamp) / fade) if b is not bag else 1 for b, _ in self._recent])
        return np.asarray(shares / shares.sum(), np.float32)
