"""Pairs bags with their labels and teaches the learner."""

from collections import OrderedDict
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mil_hand_detection import _core
from mil_hand_detection.config import Config
from mil_hand_detection.data import Bag, Label
from mil_hand_detection.errors import InputError
from mil_hand_detection.learning.classifier import Classifier

State = dict[str, NDArray[Any]]
WAITING = 256


class Trainer:
    """Learns from each bag once its label is known."""

    def __init__(self, config: Config) -> None:
        self.config = config
        self.positives = self.negatives = self.unmatched = 0
        self.running_error: float | None = None
        self._length = {"cnn": 256, "surf": 64, "sift": 128}[config.features]
        self._boost = _core.OnlineBoost(
            self._length, config.selectors, config.balls, config.history, config.cache, config.seed
        )
        self._bags: OrderedDict[int, Bag] = OrderedDict()
        self._labels: OrderedDict[int, Label] = OrderedDict()

    @property
    def trained(self) -> bool:
        return self.positives > 0 and self.negatives > 0 and self.classifier().trained

    def add_bag(self, bag: Bag) -> None:
        if label := self._labels.pop(bag.stamp, None):
            self.learn(bag, label)
            return
        self._bags[bag.stamp] = bag
        if len(self._bags) > WAITING:
            self._bags.popitem(last=False)

    def add_label(self, label: Label) -> None:
        if bag := self._bags.pop(label.stamp, None):
            self.learn(bag, label)
            return
        self._labels[label.stamp] = label
        if len(self._labels) > WAITING:
            self.unmatched += self._labels.popitem(last=False)[1].present is not None

    def learn(self, bag: Bag, label: Label) -> None:
        if label.present is not None:
            self._boost.update(bag.descriptors, label.present)
            self.positives += label.present
            self.negatives += not label.present

    def classifier(self) -> Classifier:
        return Classifier(self.config, *self._boost.strong())

    def state(self) -> State:
        return {**self._boost.state(), "label_counts": np.array([self.positives, self.negatives])}

    @classmethod
    def from_state(cls, config: Config, state: State) -> "Trainer":
        trainer, rest = cls(config), dict(state)
        try:
            trainer.positives, trainer.negatives = map(int, rest.pop("label_counts"))
            trainer._boost.restore(rest)
        except (KeyError, TypeError, ValueError) as error:
            raise InputError(f"the model is damaged: {error}") from error
        return trainer
