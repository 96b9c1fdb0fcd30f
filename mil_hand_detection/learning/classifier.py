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
from mil_hand_detection.learning.votes import VOTES


@dataclass(frozen=True)
class Response:
    """A bag's score from 0 to 1, positive above one half, and its firing instances' places and weights."""

    score: float
    places: Floats
    weights: Floats


@dataclass(frozen=True)
class Classifier:
    """k balls: `centres` (k x d), Euclidean `radii` and vote weights `alphas`.

    `threshold` is the learner's own cut. `fingerprint` is that of the bags it learned from.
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
        score, weights = VOTES[self.config.votes](self.alphas, depth, self.threshold)
        firing = weights > 0
        return Response(score, bag.positions[firing], weights[firing].astype(np.float32))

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
