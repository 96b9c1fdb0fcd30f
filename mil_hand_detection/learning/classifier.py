"""The strong classifier: the few balls that detection needs."""

import json
from dataclasses import asdict, dataclass
from functools import cached_property

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load, save

from mil_hand_detection import _core
from mil_hand_detection.config.detector import Config
from mil_hand_detection.data import Bag, Floats
from mil_hand_detection.errors import InputError

FIRING = 0.1
"""With soft votes, an instance fires above this probability, or above half the bag's highest if that is less."""


@dataclass(frozen=True)
class Response:
    """A bag's score from 0 to 1, positive above one half, and its firing instances' places and weights."""

    score: float
    places: Floats
    weights: Floats


@dataclass(frozen=True)
class Classifier:
    """k balls: `centres` (k x d), Euclidean `radii` and vote weights `alphas`.

    `threshold` is the learner's own cut for soft votes. `fingerprint` is that of the bags it learned from.
    """

    config: Config
    centres: Floats
    radii: Floats
    alphas: Floats
    threshold: float = 0.0
    fingerprint: str = ""

    def __post_init__(self) -> None:
        if self.centres.ndim != 2 or not self.centres.shape[:1] == self.radii.shape == self.alphas.shape:
            raise InputError("a classifier needs one centre, radius and vote a ball")
        if np.isnan(self.radii).any() or not all(
            np.isfinite(v).all() for v in (self.centres, self.alphas, self.threshold)
        ):
            raise InputError("a classifier holds a value that is not a number")

    @cached_property
    def trained(self) -> bool:
        return bool(self.alphas.any())

    def respond(self, bag: Bag) -> Response:
        bag.check(self.fingerprint)
        depth = self.radii[:, None] ** 2 - _core.squared_distances(self.centres, bag.descriptors)
        score, weights = self._soft(depth) if self.config.votes == "soft" else self._hard(depth >= 0)
        firing = weights > 0
        return Response(score, bag.positions[firing], weights[firing].astype(np.float32))

    def _hard(self, inside: np.typing.NDArray[np.bool_]) -> tuple[float, Floats]:
        """Table I: each ball votes for the bag if it holds any instance, and against it otherwise."""
        margin = self.alphas @ (2 * inside.any(axis=1) - 1) / np.abs(self.alphas).sum()
        return float(np.clip(1 + margin, 0, 2)) / 2, np.maximum(self.alphas, 0) @ inside

    def _soft(self, depth: Floats) -> tuple[float, Floats]:
        """Each ball votes on each instance, by how deep inside it lies; the best few instances score the bag."""
        log_odds = _core.SoftBoost.PRIOR + self.alphas @ np.maximum(depth, 0)
        if not len(log_odds):
            return 0.0, log_odds
        best = np.sort(log_odds)[-_core.SoftBoost.SCORED :].mean(dtype=float)
        chances = _logistic(log_odds)
        return float(_logistic(best - self.threshold)), chances - min(FIRING, chances.max() / 2)

    def to_bytes(self) -> bytes:
        facts = {"config": asdict(self.config), "threshold": self.threshold, "fingerprint": self.fingerprint}
        text = np.frombuffer(json.dumps(facts).encode(), np.uint8)
        return save({"facts": text, "centres": self.centres, "radii": self.radii, "alphas": self.alphas})

    @classmethod
    def from_bytes(cls, data: bytes) -> "Classifier":
        try:
            arrays = load(bytes(data))
            facts = json.loads(arrays["facts"].tobytes())
            centres, radii, alphas = (arrays[name].astype(np.float32) for name in ("centres", "radii", "alphas"))
            config = Config().updated(dict(facts["config"]))
            return cls(config, centres, radii, alphas, float(facts["threshold"]), str(facts["fingerprint"]))
        except (SafetensorError, KeyError, TypeError, ValueError) as error:
            raise InputError(f"not a classifier: {error}") from error


def _logistic(log_odds: Floats | float) -> Floats:
    return np.asarray(0.5 + 0.5 * np.tanh(log_odds / 2))
