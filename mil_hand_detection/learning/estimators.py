"""The online and the batch learner as scikit-learn classifiers. `X` is a list of bags, each a 2-D array."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mil_hand_detection import _core
from mil_hand_detection.learning.bag_estimator import BagEstimator, Bags, Values, checked_bags, is_second, two_classes

SEEDS = 2**63


@dataclass(kw_only=True, eq=False, repr=False)
class OnlineMILBoost(BagEstimator):
    """Online boosting of selectors of balls, whose memory does not grow with the data.

    Ciliberto, Smeraldi, Natale and Metta, "Online Multiple Instance Learning Applied to Hand
    Detection in a Humanoid Robot", IROS 2011.

    Args:
        n_selectors: Balls in the vote, for each booster.
        n_balls: Balls in each selector's pool.
        history: Weighted bags that a ball remembers to set its radius.
        cache: Latest positive instances kept as centres for new balls.
        prior: Weight that each selector starts with as both right and wrong. More makes boosting gentler.
        n_epochs: Shuffled passes that `fit` makes.
        two_sided: Also boost balls centred in bags of the first class. The paper does not.
        directions: Also boost balls on the scaled instances brought to unit length.
        standardize: Scale each feature by its deviation in the bags of `fit` or of the first `partial_fit`.
        random_state: A seed, a `RandomState` or None.

    >>> bags, labels = [[[0.0], [5.0]], [[0.0]]], ["hand", "background"]
    >>> model = OnlineMILBoost(two_sided=False, random_state=0).partial_fit(10 * bags, 10 * labels)
    >>> model.predict([[[0.1], [4.8]], [[0.3]]]).tolist()
    ['hand', 'background']
    """

    n_selectors: int = 100
    n_balls: int = 3
    history: int = 128
    cache: int = 10_000
    prior: float = 30.0
    n_epochs: int = 10
    two_sided: bool = True
    directions: bool = True
    standardize: bool = True
    random_state: Any = None

    def fit(self, X: Bags, y: ArrayLike) -> "OnlineMILBoost":
        """Forget everything, then learn from the bags in `n_epochs` random orders."""
        if self.n_epochs < 1:
            raise ValueError(f"n_epochs must be at least 1, not {self.n_epochs}")
        bags, classes = checked_bags(X), two_classes(y)
        second = is_second(y, classes, len(bags))
        random = self._start(bags, classes)
        return self._learn(bags, second, np.concatenate([random.permutation(len(bags)) for _ in range(self.n_epochs)]))

    def partial_fit(self, X: Bags, y: ArrayLike, classes: ArrayLike | None = None) -> "OnlineMILBoost":
        """Learn from each bag once, in order. The first call needs `classes` unless `y` has both."""
        started = hasattr(self, "balls_")
        bags = checked_bags(X, self.n_features_in_ if started else None)
        known = self.classes_ if started else two_classes(y if classes is None else classes)
        if classes is not None and not np.array_equal(two_classes(classes), known):
            raise ValueError(f"classes must stay {known.tolist()}")
        second = is_second(y, known, len(bags))
        if not started:
            self._start(bags, known)
        return self._learn(bags, second, np.arange(len(bags)))

    def _start(self, bags: list[Values], classes: NDArray[Any]) -> np.random.Generator:
        random = super()._start(bags, classes)
        sizes = self.n_features_in_, self.n_selectors, self.n_balls, self.history, self.cache
        self.boosters_ = {
            voter: _core.OnlineBoost(*sizes, int(random.integers(SEEDS)), self.prior) for voter in self._voters()
        }
        return random

    def _learn(self, bags: list[Values], second: NDArray[np.bool_], order: NDArray[Any]) -> "OnlineMILBoost":
        scaled = self._scaled(bags)
        for voter, booster in self.boosters_.items():
            seen = [voter.view(bag) for bag in scaled]
            for index in order:
                booster.update(seen[index], bool(second[index]) == voter.for_second)
        self.balls_ = {voter: booster.strong() for voter, booster in self.boosters_.items()}
        return self


@dataclass(kw_only=True, eq=False, repr=False)
class BatchMILBoost(BagEstimator):
    """AdaBoost over balls centred on instances.

    Auer and Ortner, "A Boosting Approach to Multiple Instance Learning", ECML 2004.

    Args:
        n_rounds: Most balls in the vote, for each booster.
        max_candidates: Most instances tried as centres. Each takes 8 bytes for each bag.
        subsample: Share of the candidates that each round searches. Auer and Ortner search all.
        learning_rate: Shrinks each ball's alpha; at most 1.
        two_sided: Also boost balls centred in bags of the first class. Auer and Ortner do not.
        directions: Also boost balls on the scaled instances brought to unit length.
        standardize: Scale each feature by its deviation in the training bags.
        random_state: A seed, a `RandomState` or None.

    >>> model = BatchMILBoost(random_state=0).fit([[[0.0], [5.0]], [[0.0], [0.2]]], [1, 0])
    >>> model.fired([[[0.1], [4.8]]])[0].tolist()
    [False, True]
    """

    n_rounds: int = 100
    max_candidates: int = 4000
    subsample: float = 0.3
    learning_rate: float = 1.0
    two_sided: bool = True
    directions: bool = True
    standardize: bool = True
    random_state: Any = None

    def fit(self, X: Bags, y: ArrayLike) -> "BatchMILBoost":
        bags, classes = checked_bags(X), two_classes(y)
        second = is_second(y, classes, len(bags))
        random = self._start(bags, classes)
        scaled, balls = self._scaled(bags), {}
        for voter in self._voters():
            seen, positive = [voter.view(bag) for bag in scaled], second == voter.for_second
            draw, search = map(int, random.integers(SEEDS, size=2))
            booster = _core.BatchBoost(seen, self.max_candidates, draw, positive)
            balls[voter] = booster.fit(positive.astype(int), self.n_rounds, search, self.subsample, self.learning_rate)
        self.balls_ = balls
        return self
