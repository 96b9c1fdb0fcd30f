"""The C++ core. Every call releases the GIL, and refuses NaN, infinity and wrong shapes with `ValueError`."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

_Floats = NDArray[np.float32]

def instruction_sets() -> list[str]:
    """Those of portable, avx2 and avx512 that this processor has, the fastest last."""

def instruction_set() -> str:
    """The set in use; at first, the fastest."""

def use_instruction_set(name: str) -> None:
    """Choose the set for the whole process."""

def squared_distances(centres: _Floats, bag: _Floats) -> _Floats:
    """k x n, for k centres and n instances."""

def nearest(centres: _Floats, bag: _Floats) -> tuple[_Floats, NDArray[np.int32]]:
    """Each centre's squared distance to its nearest instance, and that one's index; inf and -1 for an empty bag."""

class OnlineBoost:
    """The paper's Tables I to III. Threads may share one."""

    def __init__(
        self, length: int, selectors: int, balls: int, history: int, cache: int, seed: int, prior: float = 2000
    ) -> None:
        """`prior` is the weight that each selector starts with as both right and wrong."""
    def update(self, bag: _Floats, positive: bool) -> bool:
        """Whether it learned from the bag, which it cannot before the first positive instance."""
    def strong(self) -> tuple[_Floats, _Floats, _Floats]:
        """Centres (k x d), Euclidean radii and alphas. All alphas are 0 before the first positive instance."""
    def state(self) -> dict[str, NDArray[Any]]:
        """A copy of everything that learning changes. Its size is fixed."""
    def restore(self, state: dict[str, NDArray[Any]]) -> None:
        """Go on from the state of a learner of the same sizes. A refused state changes nothing."""

class BatchBoost:
    """Auer and Ortner's MIL boosting. One object serves any number of label sets and threads."""

    def __init__(
        self, bags: Sequence[_Floats], candidates: int, seed: int, sources: Sequence[bool] | NDArray[np.bool_]
    ) -> None:
        """Draw at most `candidates` centres from the bags marked in `sources`. Keeps 8 bytes a candidate and bag."""
    def fit(
        self,
        labels: Sequence[int] | NDArray[np.integer[Any]],
        rounds: int,
        seed: int = 0,
        share: float = 1.0,
        rate: float = 1.0,
    ) -> tuple[_Floats, _Floats, _Floats]:
        """Centres, Euclidean radii and alphas of at most `rounds` balls, centred in bags labelled 1.

        Labels are 1, 0, or -1 to leave a bag out. Each round searches a random `share` of the candidates, so
        `seed` matters only if that is below 1. `rate` shrinks each alpha.
        """

def surf(grey: NDArray[np.uint8], max_points: int) -> tuple[_Floats, _Floats]: ...

class SoftBoost:
    """Boosting of soft balls on unit descriptors, with refinement and replay. Threads may share one."""

    PRIOR: float
    """The log odds of an instance that lies in no ball."""
    SCORED: int
    """A bag's score is the mean log odds of this many best instances."""

    def __init__(self, length: int, selectors: int, balls: int, noise: float, mixing: float, seed: int) -> None:
        """Before a step, each instance gets up to `mixing` of a negative one, and a random vector `noise` long."""
    def update(self, bag: _Floats, positive: bool, marks: NDArray[np.int8], prior_logits: _Floats) -> bool:
        """Marks are 1 on the target, -1 off it, 0 if unknown. Returns whether it learned from the bag.

        With no 1, a positive bag's target is among the 0s, and `prior_logits` favour some of them.
        """
    def strong(self) -> tuple[_Floats, _Floats, _Floats, float]:
        """Centres (k x d), Euclidean radii, votes on `radius**2 - distance**2`, and the threshold on the score."""
    def state(self) -> dict[str, NDArray[Any]]: ...
    def restore(self, state: dict[str, NDArray[Any]]) -> None: ...
