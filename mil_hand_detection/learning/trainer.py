"""The model: a learner, the record of what it has learned, and their file."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from mil_hand_detection.config import Config
from mil_hand_detection.data import Bag, Label
from mil_hand_detection.errors import InputError
from mil_hand_detection.learning.classifier import Classifier
from mil_hand_detection.learning.learners import ONLINE_LEARNERS
from mil_hand_detection.learning.model_file import AnyPath, State, load_model, save_model

FEWEST = 10
"""Positive bags below which a model counts as untrained."""
RECENT = 200
"""The running error is a mean over about this many labels."""


class Trainer:
    """Learns from labelled bags. Bad input raises `InputError` and changes nothing."""

    def __init__(self, config: Config) -> None:
        self.config = config
        self.positives = self.negatives = 0
        """Frames learned from. Those that the learner skipped do not count."""
        self.fingerprint = ""
        self._errors = np.zeros(2)  # faded counts of wrong answers and of all answers
        self._learner = ONLINE_LEARNERS[config.votes](config)
        self._classifier: Classifier | None = None

    @property
    def learned(self) -> int:
        return self.positives + self.negatives

    @property
    def trained(self) -> bool:
        return self.classifier().trained

    @property
    def running_error(self) -> float | None:
        """The share of recent labels that the model got wrong just before it was given them."""
        return float(self._errors[0] / self._errors[1]) if self._errors[1] else None

    def needs(self, label: Label) -> bool:
        """Whether a frame with this label is worth extracting. Any thread may ask."""
        return self._learner.needs(label)

    def learn(self, bag: Bag, label: Label) -> None:
        if not self.needs(label):
            return
        present = bool(label.present)
        bag.check(self.fingerprint)
        try:
            said = self.classifier().respond(bag).score > 0.5 if self.trained else None
            learned = self._learner.learn(bag, label)
        except ValueError as error:
            raise InputError(f"cannot learn from this bag: {error}") from error
        if said is not None:
            self._errors = self._errors * (1 - 1 / RECENT) + (said != present, 1)
        if learned:
            self.positives += present
            self.negatives += not present
            self.fingerprint = self.fingerprint or bag.fingerprint
            self._classifier = None

    def classifier(self) -> Classifier:
        """It has no votes until enough has been learned."""
        if self._classifier is None:
            found = self._learner.classifier()
            ready = self.positives >= FEWEST and (self.negatives > 0 or not self._learner.needs_negatives)
            self._classifier = replace(found, alphas=found.alphas * ready, fingerprint=self.fingerprint)
        return self._classifier

    def state(self) -> State:
        """Everything that a model file holds besides the settings."""
        return {
            **self._learner.boost.state(),
            "label_counts": np.array([self.positives, self.negatives], np.int64),
            "running_errors": self._errors.copy(),
            "fingerprint": np.frombuffer(self.fingerprint.encode(), np.uint8),
        }

    def save(self, path: AnyPath) -> None:
        save_model(path, self.config, self.state())

    @classmethod
    def load(cls, path: AnyPath, settings: Mapping[str, Any] | None = None) -> "Trainer":
        """A saved model. `settings` may change whatever it does not depend on."""
        saved, state = load_model(path)
        try:
            return cls.from_state(saved.resumed(settings or {}), state)
        except InputError as error:
            raise InputError(f"{path}: {error}") from error

    @classmethod
    def from_state(cls, config: Config, state: State) -> "Trainer":
        trainer, rest = cls(config), dict(state)
        try:
            trainer.positives, trainer.negatives = map(int, rest.pop("label_counts").astype(np.int64, casting="no"))
            trainer._errors = rest.pop("running_errors").astype(np.float64).reshape(2)
            trainer.fingerprint = rest.pop("fingerprint").tobytes().decode()
            trainer._learner.boost.restore(rest)
        except (KeyError, TypeError, ValueError) as error:
            raise InputError(f"the model is damaged: {error}") from error
        return trainer
