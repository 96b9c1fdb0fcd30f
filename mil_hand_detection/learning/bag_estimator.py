"""What the scikit-learn estimators share: checking bags and labels, scaling, and the balls' vote."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.preprocessing import StandardScaler
from sklearn.utils import check_array, check_random_state, column_or_1d
from sklearn.utils.multiclass import unique_labels
from sklearn.utils.validation import check_is_fitted

from mil_hand_detection import _core
from mil_hand_detection.data import Floats
from mil_hand_detection.learning.votes import hard_margin

Bags = Iterable[ArrayLike]
Values = NDArray[np.float64]
Balls = tuple[Floats, Floats, Floats]
"""Centres, radii and alphas. A ball that holds an instance of a bag votes +alpha, otherwise -alpha."""

LARGEST = 1e15
"""The core refuses larger values, but only at that bag, when it has learned from those before."""


class Voter(NamedTuple):
    """One booster: whether it takes `classes_[1]` as positive, and whether it sees only instances' directions."""

    for_second: bool
    directions: bool

    def view(self, bag: Floats) -> Floats:
        """A scaled bag as this booster sees it."""
        if not self.directions:
            return bag
        lengths = np.linalg.norm(bag, axis=1, keepdims=True)
        return np.asarray(bag / np.where(lengths > 0, lengths, 1), np.float32)


class BagEstimator(ClassifierMixin, BaseEstimator):
    """A vote of balls between two classes."""

    two_sided: bool
    directions: bool
    standardize: bool
    random_state: Any
    balls_: dict[Voter, Balls]
    mean_: Values | float
    scale_: Values | float

    def decision_function(self, X: Bags) -> Values:
        """Each bag's vote, from -1 for `classes_[0]` to 1 for `classes_[1]`."""
        return np.array([hard_margin(self._shares(), inside) for inside in self._inside(X)], np.float64)

    def predict(self, X: Bags) -> NDArray[Any]:
        second = self.decision_function(X) > 0
        return np.asarray(self.classes_[second.astype(int)])

    def instance_scores(self, X: Bags) -> list[Values]:
        """For each instance of each bag, the share of the vote of the balls that hold it, signed like the vote."""
        return [self._shares() @ inside for inside in self._inside(X)]

    def fired(self, X: Bags) -> list[NDArray[np.bool_]]:
        """For each instance of each bag, whether the balls that hold it speak for `classes_[1]`."""
        return [scores > 0 for scores in self.instance_scores(X)]

    def _shares(self) -> Values:
        """Each ball's share of the vote, positive if it speaks for `classes_[1]`."""
        signed = [alphas if voter.for_second else -alphas for voter, (_, _, alphas) in self.balls_.items()]
        alphas = np.concatenate(signed, dtype=np.float64)
        return alphas / (float(np.abs(alphas).sum()) or 1.0)

    def _inside(self, X: Bags) -> Iterable[NDArray[np.bool_]]:
        check_is_fitted(self, "balls_")
        for bag in self._scaled(checked_bags(X, self.n_features_in_)):
            balls = ((_core.squared_distances(c, voter.view(bag)), r) for voter, (c, r, _) in self.balls_.items())
            yield np.concatenate([np.sqrt(squared) <= radii[:, None] for squared, radii in balls])

    def _start(self, bags: list[Values], classes: NDArray[Any]) -> np.random.Generator:
        """Fix the classes and the scaling. Returns the source of every random choice."""
        if not any(map(len, bags)):
            raise ValueError("the first bags to learn from must hold at least one instance")
        self.classes_, self.n_features_in_ = classes, bags[0].shape[1]
        self.mean_, self.scale_ = 0.0, 1.0
        if self.standardize:
            scaler = StandardScaler().fit(np.concatenate(bags))
            self.mean_, self.scale_ = scaler.mean_, scaler.scale_
        return np.random.default_rng(check_random_state(self.random_state).randint(2**31))

    def _scaled(self, bags: list[Values]) -> list[Floats]:
        scaled = [(bag - self.mean_) / self.scale_ for bag in bags]
        if any(np.abs(bag).max(initial=0) > LARGEST for bag in scaled):
            raise ValueError(f"a bag holds a value beyond {LARGEST:g} after scaling")
        return [bag.astype(np.float32) for bag in scaled]

    def _voters(self) -> list[Voter]:
        sides = (True, False) if self.two_sided else (True,)
        views = (False, True) if self.directions else (False,)
        return [Voter(side, view) for side in sides for view in views]


def checked_bags(X: Bags, length: int | None = None) -> list[Values]:
    """Finite 2-D arrays that all have `length` columns, or as many as the first."""
    bags = []
    for number, given in enumerate(X):
        if np.ndim(given) != 2:
            raise ValueError(
                f"X must be a list of 2-D arrays, one for each bag, but bag {number} is {np.ndim(given)}-D"
            )
        bags.append(
            check_array(given, dtype=[np.float64, np.float32], ensure_min_samples=0, input_name=f"bag {number}")
        )
        length = length or bags[0].shape[1]
        if bags[-1].shape[1] != length:
            raise ValueError(f"bag {number} has {bags[-1].shape[1]} features, but {length} are expected")
    return bags


def two_classes(labels: ArrayLike) -> NDArray[Any]:
    classes = np.asarray(unique_labels(labels))
    if len(classes) != 2:
        raise ValueError(f"there must be exactly two classes, not {len(classes)}")
    return classes


def is_second(y: ArrayLike, classes: NDArray[Any], count: int) -> NDArray[np.bool_]:
    """Whether each of the `count` labels is `classes[1]`."""
    labels = column_or_1d(y, warn=True)
    if len(labels) != count:
        raise ValueError(f"there are {count} bags but {len(labels)} labels")
    if unknown := set(labels.tolist()) - set(classes.tolist()):
        raise ValueError(f"the labels {unknown} are not among the classes {classes.tolist()}")
    return np.asarray(labels == classes[1])
