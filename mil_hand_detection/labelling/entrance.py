"""Where the robot's own arm comes into the picture, learned from what followed the motors there."""

import numpy as np
from numpy.typing import NDArray

from mil_hand_detection.data import Floats, Size
from mil_hand_detection.labelling.limb import Cells
from mil_hand_detection.labelling.movers import Mover

RIM = 2
"""A mover within this many cells of the picture's edge touches it."""
FADE = 0.999
"""The share of the evidence that outlasts one more mover."""


class Entrance:
    """Keeps, for each cell on the rim, how well the movers that touched it agreed with the motors."""

    def __init__(self, grid: Size) -> None:
        rows, columns = np.indices(grid[::-1])
        self.cells: Cells = columns + 1j * rows
        self.rim = np.ones(grid[::-1], bool)
        self.rim[RIM:-RIM, RIM:-RIM] = False
        self._places = self.cells[self.rim]
        self._blur = np.exp(-0.5 * (np.abs(self._places[:, None] - self._places) / 4) ** 2)
        # One more entry than the rim has cells stands for movers that touch no edge.
        self._agreement = np.zeros(len(self._places) + 1)
        self._visits = np.zeros(len(self._places) + 1)
        self._roots = np.zeros(len(self._places))

    def _touched(self, mover: Mover) -> NDArray[np.bool_]:
        touched = mover.mask[self.rim]
        return np.append(touched, not touched.any())

    def reputation(self, mover: Mover, agreement: float) -> float:
        """Record this mover, and give the mean agreement of all that touched the edge where it does."""
        touched = self._touched(mover)
        self._agreement = FADE * self._agreement + touched * agreement
        self._visits = FADE * self._visits + touched
        return float(self._agreement[touched].sum() / (self._visits[touched].sum() + 2 * touched.sum()))

    def root(self, arm: Mover, residual: Floats) -> complex:
        """Where this arm joins the body: an arm moves least there, and keeps entering at the same place."""
        touched = arm.mask[self.rim]
        slowness = np.clip(1.1 - residual[self.rim] / arm.travel, 0, 1)
        self._roots = FADE * self._roots + touched * slowness
        lowest = self._places.imag / self._places.imag.max()  # with no evidence yet, arms come from below
        habit = self._blur @ (self._roots + lowest**4)
        near = touched & (habit > 0.3 * habit.max())
        weights = habit * near if near.any() else (habit / habit.max()) ** 8
        return complex(weights @ self._places / weights.sum())
