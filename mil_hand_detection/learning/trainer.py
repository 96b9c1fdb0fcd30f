"""Pairs bags with their labels and teaches the learner."""

from collections import OrderedDict
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mil_hand_detection import _core
from mil_hand_detection.config.detector import DESCRIPTOR_LENGTHS, Config
from mil_hand_detection.data import Bag, Label
from mil_hand_detection.errors import InputError
from mil_hand_detection.labelling.region import marks
from mil_hand_detection.learning.classifier import Classifier

State = dict[str, NDArray[Any]]

WAITING = 256
"""Bags that may wait for their labels, and labels for their bags: over four seconds at 60 frames a second."""
FEWEST = 10
"""Positive bags below which a model counts as untrained."""
RECENT = 200
"""The running error is a mean over about this many labels."""
BLUR = {"cnn": (0.5, 1.2), "surf": (0.2, 0.0), "sift": (0.2, 0.0)}
"""The soft learner's noise and mixing. Keypoints lie closer together than cells, and take in less background."""
CENTRE_LEAD = 3.0
"""Log odds by which the picture's centre is a likelier place than its edge for a target that has no map."""


class Trainer:
    """Learns from each bag once its label is known. Bad input raises `InputError` and changes nothing."""

    def __init__(self, config: Config) -> None:
        self.config = config
        self.positives = self.negatives = self.unmatched = 0
        self.fingerprint = ""
        self._errors = np.zeros(2)  # faded counts of wrong answers and of all answers
        self._length = DESCRIPTOR_LENGTHS[config.features]
        self._boost: _core.SoftBoost | _core.OnlineBoost = (
            _core.SoftBoost(self._length, config.selectors, config.balls, *BLUR[config.features], config.seed)
            if config.votes == "soft"
            else _core.OnlineBoost(
                self._length, config.selectors, config.balls, config.history, config.cache, config.seed
            )
        )
        self._classifier: Classifier | None = None
        self._bags: OrderedDict[int, Bag] = OrderedDict()
        self._labels: OrderedDict[int, Label] = OrderedDict()

    @property
    def trained(self) -> bool:
        return self.classifier().trained

    @property
    def running_error(self) -> float | None:
        """The share of recent labels that the model got wrong just before it learned from them."""
        return float(self._errors[0] / self._errors[1]) if self._errors[1] else None

    def add_bag(self, bag: Bag) -> None:
        if label := self._labels.pop(bag.stamp, None):
            return self.learn(bag, label)
        bag.check(self.fingerprint)
        self._bags[bag.stamp] = bag
        if len(self._bags) > WAITING:
            self._bags.popitem(last=False)

    def add_label(self, label: Label) -> None:
        if bag := self._bags.pop(label.stamp, None):
            return self.learn(bag, label)
        self._labels[label.stamp] = label
        if len(self._labels) > WAITING:
            self.unmatched += self.needs(self._labels.popitem(last=False)[1])

    def needs(self, label: Label) -> bool:
        """Whether there is anything to learn from a frame with this label."""
        blank = self.config.votes == "soft" and label.region is not None and not label.region.any()
        return label.present is not None and not blank

    def learn(self, bag: Bag, label: Label) -> None:
        if not self.needs(label):
            return
        present = bool(label.present)
        bag.check(self.fingerprint)
        try:
            said = self.classifier().respond(bag).score > 0.5 if self.trained else None
            self._update(bag, present, label)
        except ValueError as error:
            raise InputError(f"cannot learn from this bag: {error}") from error
        if said is not None:
            self._errors = self._errors * (1 - 1 / RECENT) + (said != present, 1)
        self.positives += present
        self.negatives += not present
        self.fingerprint = self.fingerprint or bag.fingerprint
        self._classifier = None

    def _update(self, bag: Bag, present: bool, label: Label) -> None:
        if isinstance(self._boost, _core.OnlineBoost):
            return self._boost.update(bag.descriptors, present)
        if label.region is None:
            known = np.full(len(bag.descriptors), present - 1, np.int8)
        elif not ((known := marks(label.region, bag)) == (1 if present else -1)).any():
            return
        # An arm is in every frame that shows its hand. What tells them apart is that the arm reaches the edge.
        depth = np.minimum(bag.positions, bag.size - bag.positions).min(axis=1) / (min(bag.size) / 2)
        self._boost.update(bag.descriptors, present, known, CENTRE_LEAD * depth.clip(0))

    def classifier(self) -> Classifier:
        if self._classifier is None:
            centres, radii, alphas, *threshold = self._boost.strong()
            ready = self.positives >= FEWEST and (self.negatives > 0 or self.config.votes == "soft")
            self._classifier = Classifier(
                self.config, centres, radii, alphas * ready, threshold[0] if threshold else 0.0, self.fingerprint
            )
        return self._classifier

    def state(self) -> State:
        return {
            **self._boost.state(),
            "label_counts": np.array([self.positives, self.negatives], np.int64),
            "running_errors": self._errors.copy(),
            "fingerprint": np.frombuffer(self.fingerprint.encode(), np.uint8),
        }

    @classmethod
    def from_state(cls, config: Config, state: State) -> "Trainer":
        trainer, rest = cls(config), dict(state)
        try:
            trainer.positives, trainer.negatives = map(int, rest.pop("label_counts").astype(np.int64, casting="no"))
            trainer._errors = rest.pop("running_errors").astype(np.float64).reshape(2)
            trainer.fingerprint = rest.pop("fingerprint").tobytes().decode()
            trainer._boost.restore(rest)
        except (KeyError, TypeError, ValueError) as error:
            raise InputError(f"the model is damaged: {error}") from error
        return trainer
