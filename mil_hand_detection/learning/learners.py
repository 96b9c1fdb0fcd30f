"""The learners behind one interface: labelled bags in, a classifier out."""

from abc import ABC, abstractmethod
from dataclasses import replace

import numpy as np

from mil_hand_detection import _core
from mil_hand_detection.config import Config
from mil_hand_detection.data import Bag, Floats, Label
from mil_hand_detection.features import EXTRACTORS
from mil_hand_detection.labelling.region import marks
from mil_hand_detection.learning.classifier import Classifier

CENTRE_PRIOR = 3.0
"""Log odds by which the picture's centre is a likelier place than its edge for a target that has no map."""
BATCH_CANDIDATES = 4000
"""Positive instances among which the batch learner finds its centres."""
BATCH_SHARE = 0.25
"""The part of them that each round draws and searches, which is what makes its seeds differ."""


class Learner(ABC):
    needs_negatives = True
    """Whether its classifier is of no use until it has learned from a negative bag."""

    def __init__(self, config: Config) -> None:
        self.config = config

    def needs(self, label: Label) -> bool:
        """Whether a frame with this label could teach it anything. It depends on the label alone."""
        return label.present is not None

    @abstractmethod
    def learn(self, bag: Bag, label: Label) -> bool:
        """Take a bag whose label it `needs`. False if it skipped the bag."""

    @abstractmethod
    def classifier(self) -> Classifier: ...


class OnlineLearner(Learner):
    """Learns in bounded memory. All that it has learned is the state of `boost`."""

    boost: _core.SoftBoost | _core.OnlineBoost

    def classifier(self) -> Classifier:
        return Classifier(self.config, *self.boost.strong())


class SoftLearner(OnlineLearner):
    """Soft balls, refined together, with replay. It uses a label's map where there is one."""

    needs_negatives = False
    boost: _core.SoftBoost

    def __init__(self, config: Config) -> None:
        super().__init__(config)
        kind = EXTRACTORS[config.features]
        self.boost = _core.SoftBoost(kind.length, config.selectors, config.balls, *kind.augmentation, config.seed)

    def needs(self, label: Label) -> bool:
        return super().needs(label) and (label.region is None or bool(label.region.any()))

    def learn(self, bag: Bag, label: Label) -> bool:
        present = bool(label.present)
        if label.region is None:
            known = np.full(len(bag.descriptors), present - 1, np.int8)
        elif not ((known := marks(label.region, bag)) == (1 if present else -1)).any():
            return False
        # An arm is in every frame that shows its hand. What tells them apart is that the arm reaches the edge.
        central = np.minimum(bag.positions, bag.size - bag.positions).min(axis=1) / (min(bag.size) / 2)
        return self.boost.update(bag.descriptors, present, known, prior_logits=CENTRE_PRIOR * central.clip(0))


class HardLearner(OnlineLearner):
    """The paper's Tables I to III."""

    boost: _core.OnlineBoost

    def __init__(self, config: Config) -> None:
        super().__init__(config)
        sizes = config.selectors, config.balls, config.history, config.cache
        self.boost = _core.OnlineBoost(EXTRACTORS[config.features].length, *sizes, config.seed)

    def learn(self, bag: Bag, label: Label) -> bool:
        return self.boost.update(bag.descriptors, bool(label.present))


class BatchLearner(Learner):
    """Auer and Ortner's boosting of hard balls, with a round for each selector. It keeps every bag."""

    def __init__(self, config: Config) -> None:
        super().__init__(replace(config, votes="hard"))
        self._bags: list[Floats] = []
        self._present: list[bool] = []
        self._boost: _core.BatchBoost | None = None

    def learn(self, bag: Bag, label: Label) -> bool:
        self._bags.append(bag.descriptors)
        self._present.append(bool(label.present))
        self._boost = None
        return True

    def classifier(self, seed: int | None = None) -> Classifier:
        """Another `seed` searches the same candidates again, which costs little."""
        config = self.config
        self._boost = self._boost or _core.BatchBoost(self._bags, BATCH_CANDIDATES, config.seed, self._present)
        search = config.seed if seed is None else seed
        return Classifier(config, *self._boost.fit(self._present, config.selectors, search, BATCH_SHARE))


ONLINE_LEARNERS: dict[str, type[OnlineLearner]] = {"soft": SoftLearner, "hard": HardLearner}
"""By the choices of the setting `votes`."""
