"""One training and its test. These run in worker processes."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from mil_hand_detection.config.detector import Config
from mil_hand_detection.data import Bag, Detection, Label
from mil_hand_detection.evaluation.bags import BagStore
from mil_hand_detection.evaluation.metrics import Comparison, Figures
from mil_hand_detection.learning.classifier import Classifier
from mil_hand_detection.learning.learners import BatchLearner
from mil_hand_detection.learning.trainer import Trainer
from mil_hand_detection.localisation.point import Localiser
from mil_hand_detection.offline.loops import DETECTIONS_HEADERS, detection_row
from mil_hand_detection.recordings.tables.labels import Truth

CURVE_POINTS = 20
CURVE_FRAMES = 1500
"""A learning curve is measured on about this many test frames, in stretches spread over the recording."""
STRETCH = 10


@dataclass(frozen=True)
class Condition:
    """A cell of Table IV."""

    labels: str
    """given or self; model for one that is trained already"""
    learner: str
    """online or batch"""
    order: str | None
    """recorded or shuffled; the batch learner has none"""

    @property
    def name(self) -> str:
        return "model" if self == SAVED else f"{self.labels}-{self.order or self.learner}"


SAVED = Condition("model", "online", "recorded")


@dataclass(frozen=True)
class Sample:
    """What is kept of a condition's first run, for the plots and pictures."""

    comparison: Comparison
    classifier: bytes
    table: str
    curve: list[tuple[int, float | None]] = field(default_factory=list)
    """The EER after so many training frames."""


@dataclass(frozen=True)
class Run:
    condition: Condition
    number: int
    trained: bool
    figures: Figures
    sample: Sample | None


@dataclass(frozen=True)
class Experiment:
    """What all runs share. Run n has the seed `config.seed + n`."""

    config: Config
    train: BagStore
    test: BagStore
    truth: Mapping[int, Truth]

    def online(self, condition: Condition, labels: Mapping[int, Label], number: int) -> list[Run]:
        """One pass. In recorded order this is what `mil-hand train` does with the same seed."""
        bags, test = self.train.load(), self.test.load()
        order = list(bags)
        if condition.order == "shuffled":
            np.random.default_rng(self._seed(number)).shuffle(order)
        plotted = number == 0 and condition.order == "recorded"
        stops = {round(len(order) * (n + 1) / CURVE_POINTS) for n in range(CURVE_POINTS)} if plotted else set()
        stride = max(1, len(test) // CURVE_FRAMES)
        few = {index: bag for index, bag in test.items() if index // STRETCH % stride == 0}

        trainer, curve = Trainer(replace(self.config, seed=self._seed(number))), []
        for seen, index in enumerate(order, 1):
            if index in labels:
                trainer.learn(bags[index], labels[index])
            if seen in stops:
                comparison = Comparison.of(detections(trainer.classifier(), few), self.truth)
                curve.append((seen, comparison.figures()["eer"]))
        return [self._tested(condition, number, trainer.classifier(), test, curve)]

    def batch(self, condition: Condition, labels: Mapping[int, Label], runs: int) -> list[Run]:
        bags, test, learner = self.train.load(), self.test.load(), BatchLearner(self.config)
        for index, label in labels.items():
            if learner.needs(label):
                learner.learn(bags[index], label)
        return [self._tested(condition, n, learner.classifier(self._seed(n)), test, []) for n in range(runs)]

    def saved(self, classifier: Classifier) -> Run:
        return self._tested(SAVED, 0, classifier, self.test.load(), [])

    def _seed(self, number: int) -> int:
        return (self.config.seed + number) % 2**31

    def _tested(
        self,
        condition: Condition,
        number: int,
        classifier: Classifier,
        test: Mapping[int, Bag],
        curve: list[tuple[int, float | None]],
    ) -> Run:
        found = [(index, Detection(d.stamp, d.score, d.present, d.point)) for index, d in detections(classifier, test)]
        comparison, sample = Comparison.of(found, self.truth), None
        if number == 0:
            rows = (detection_row(detection, index, self.test.episodes.get(index)) for index, detection in found)
            table = DETECTIONS_HEADERS[bool(self.test.episodes)] + "".join(rows)
            sample = Sample(comparison, classifier.to_bytes(), table, curve)
        return Run(condition, number, classifier.trained, comparison.figures(), sample)


def detections(classifier: Classifier, bags: Mapping[int, Bag]) -> Iterator[tuple[int, Detection]]:
    localiser = Localiser(classifier.config)
    return ((index, localiser(bag, classifier)) for index, bag in bags.items())
