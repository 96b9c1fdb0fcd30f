"""The strong classifier: the few balls that detection needs."""

import json
from dataclasses import asdict, dataclass

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load, save

from mil_hand_detection import _core
from mil_hand_detection.config import Config
from mil_hand_detection.data import Bag, Floats
from mil_hand_detection.errors import InputError


@dataclass(frozen=True)
class Response:
    """A bag's score from 0 to 1, and the weighted places (k x 2, k) at which it puts the target."""

    score: float
    places: Floats
    weights: Floats


@dataclass(frozen=True)
class Classifier:
    """k balls: `centres` (k x d), Euclidean `radii` and vote weights `alphas`."""

    config: Config
    centres: Floats
    radii: Floats
    alphas: Floats

    @property
    def trained(self) -> bool:
        return bool(self.alphas.any())

    def respond(self, bag: Bag) -> Response:
        inside = _core.squared_distances(self.centres, bag.descriptors) <= self.radii[:, None] ** 2
        votes = np.maximum(self.alphas, 0) @ inside
        score = 0.5 + 0.5 * float(self.alphas @ (2 * inside.any(axis=1) - 1) / np.abs(self.alphas).sum())
        return Response(score, bag.positions[votes > 0], votes[votes > 0])

    def to_bytes(self) -> bytes:
        config = np.frombuffer(json.dumps(asdict(self.config)).encode(), np.uint8)
        return save({"config": config, "centres": self.centres, "radii": self.radii, "alphas": self.alphas})

    @classmethod
    def from_bytes(cls, data: bytes) -> "Classifier":
        try:
            arrays = load(bytes(data))
            return cls(Config().updated(json.loads(arrays.pop("config").tobytes())), **arrays)
        except (SafetensorError, KeyError, TypeError, ValueError) as error:
            raise InputError(f"not a classifier: {error}") from error
