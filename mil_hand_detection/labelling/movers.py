"""The separate things that moved in one step."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from mil_hand_detection.labelling.motion import Motion

FEWEST_PROVEN = 4
"""Cells that make a mover."""
BRIDGE = 4
"""Plain surfaces prove no motion, so gaps of twice this many cells between proven ones are filled."""
_DISC = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * BRIDGE + 1, 2 * BRIDGE + 1))


@dataclass(frozen=True)
class Mover:
    mask: NDArray[np.bool_]
    proven: int
    travel: float
    """Pixels moved against the background."""

    @property
    def solid(self) -> bool:
        """False for mere lines, such as a wall's edges under a camera whose motion was misjudged."""
        return bool(cv2.erode(self.mask.view(np.uint8), np.ones((3, 3), np.uint8)).any())


def find_movers(step: Motion) -> list[Mover]:
    """Largest first."""
    if np.count_nonzero(step.proven) < FEWEST_PROVEN:
        return []
    padded = np.pad(step.proven.view(np.uint8), BRIDGE)
    closed = cv2.morphologyEx(padded, cv2.MORPH_CLOSE, _DISC)[BRIDGE:-BRIDGE, BRIDGE:-BRIDGE]
    count, names = cv2.connectedComponents(((closed > 0) & (step.residual > step.tolerance)).view(np.uint8))
    proven = np.bincount(names[step.proven], minlength=count)
    movers = []
    for name in np.argsort(-proven, kind="stable"):
        if proven[name] >= FEWEST_PROVEN:
            mask = names == name
            travel = float(step.residual[mask & step.proven].mean())
            movers.append(Mover(mask & (step.residual > 0.4 * travel), int(proven[name]), travel))
    return movers
