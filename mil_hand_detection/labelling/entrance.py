"""Where the robot's own arm comes into the picture, learned from what followed the motors there."""

import numpy as np
from numpy.typing import NDArray

from mil_hand_detection.data import Floats, Size
from mil_hand_detection.labelling.limb import Cells
from mil_hand_detection.labelling.movers import Mover

RIM = 2
"""A mover within this many cells of the picture's edge touches it."""
USUAL = 0.2
"""The arm usually comes in where it has done so at least this share as often as in its favourite place."""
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

    def record(self, mover: Mover, agreement: float) -> None:
        touched = self._touched(mover)
        self._agreement = FADE * self._agreement + touched * agreement
        self._visits = FADE * self._visits + touched

    def reputation(self, mover: Mover) -> float:
        """The mean agreement of all that touched the edge where this mover does; near 0 while few have."""
        touched = self._touched(mover)
        return float(self._agreement[touched].sum() / (self._visits[touched] + 2).sum())

    def doorway(self) -> NDArray[np.bool_]:
        """The cells of the rim through which the arm usually comes."""
        habit = self._habit()
        cells = np.zeros_like(self.rim)
        cells[self.rim] = habit > USUAL * habit.max()
        return cells

    def _habit(self) -> NDArray[np.float64]:
        lowest = self._places.imag / self._places.imag.max()  # with no evidence yet, arms come from below
        return np.asarray(self._blur @ (self._roots + lowest**4))

    def root(self, arm: Mover, residual: Floats) -> complex:
        """Where this arm joins the body: an arm moves least there, and keeps entering at the same place."""
        touched = arm.mask[self.rim]
        slowness = np.clip(1.1 - residual[self.rim] / arm.travel, 0, 1)
        self._roots = FADE * self._roots + touched * slowness
        habit = self._habit()
        near = touched & (habit > USUAL * habit.max())
        weights = habit * near if near.any() else (habit / habit.max()) ** 8
        return complex(weights @ self._places / weights.sum())
