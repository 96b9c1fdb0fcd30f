"""The values of `Label.region`, and what they say of a bag's instances."""

import numpy as np
from numpy.typing import NDArray

from mil_hand_detection.data import Bag, Image

UNKNOWN = 0
"""Zero, so that a region with no other value is all false."""
BACKGROUND = 1
"""Did not move with the arm."""
ARM = 2
"""Moved with the arm, on the robot's side of the wrist."""
HAND = 3

_CORNERS = np.array([(-0.5, -0.5), (-0.5, 0.5), (0.5, -0.5), (0.5, 0.5)])[:, None]


def marks(region: Image, bag: Bag) -> NDArray[np.int8]:
    """For each instance 1 on the hand, -1 off it, and 0 on its outline or where nothing is known."""
    grid = np.array(region.shape[::-1])
    columns, rows = np.clip((bag.positions + 0.5) * grid / bag.size + _CORNERS, 0, grid - 1).astype(np.intp).T
    around = region[rows, columns]
    hand = (around == HAND).sum(axis=1)
    off = (hand == 0) & (around != UNKNOWN).any(axis=1)
    return np.asarray((hand >= 2).astype(np.int8) - off)
