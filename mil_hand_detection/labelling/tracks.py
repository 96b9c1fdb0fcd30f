"""Follows points on moving things, to see over a whole movement whether they keep time with the motors."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from mil_hand_detection.data import Floats
from mil_hand_detection.labelling.motion import CELL, Motion, Vectors
from mil_hand_detection.labelling.motors import Doubles

SEEDS = 10
"""Points started at each step."""
TRACKS = 48 * SEEDS
"""The oldest points give way to the new ones."""


@dataclass(frozen=True)
class Sightings:
    """Where each track was at one step. `serial` tells the points that share a slot apart; -1 is none."""

    serial: NDArray[np.int64]
    cell: NDArray[np.intp]
    speed: Floats
    """Pixels a second against the background."""


class Tracker:
    """Carries points forward along the flow."""

    def __init__(self) -> None:
        self._serial = np.full(TRACKS, -1, np.int64)
        self._place: Vectors = np.zeros(TRACKS, np.complex64)
        self._velocity: Vectors = np.zeros(TRACKS, np.complex64)
        self._started = 0

    def __call__(self, step: Motion) -> Sightings:
        height, width = step.residual.shape
        flow = step.flow.ravel()

        def cell_of(place: Vectors) -> NDArray[np.intp]:
            column, row = (place.real / CELL).astype(np.intp), (place.imag / CELL).astype(np.intp)
            return np.asarray(np.clip(row, 0, height - 1) * width + np.clip(column, 0, width - 1))

        # The flow points backwards, so look it up where each point is expected to arrive.
        self._place -= flow[cell_of(self._place + self._velocity * np.float32(step.duration))]
        x, y = self._place.real, self._place.imag
        self._serial[(x < 0) | (y < 0) | (x >= width * CELL) | (y >= height * CELL)] = -1
        if len(moving := np.flatnonzero(step.proven)):
            serials = self._started + np.arange(SEEDS)
            rows, columns = np.divmod(moving[(serials * 0.618034 % 1 * len(moving)).astype(np.intp)], width)
            self._place[serials % TRACKS] = (columns + 0.5 + 1j * (rows + 0.5)) * CELL
            self._serial[serials % TRACKS] = serials
        else:
            self._serial[(self._started + np.arange(SEEDS)) % TRACKS] = -1
        self._started += SEEDS
        cell = cell_of(self._place)
        self._velocity = -flow[cell] / np.float32(step.duration)
        return Sightings(self._serial.copy(), cell, step.residual.ravel()[cell] / np.float32(step.duration))


def agreement(sightings: Sequence[Sightings], now: int, motors: Doubles, weight: Doubles) -> Doubles:
    """For each track alive at step `now`, the correlation of its speed with the motors'; NaN if it cannot tell.

    `motors` and `weight` hold a value a step. Square roots of speeds are compared, so that resting
    together counts for as much as moving together.
    """
    serial, speed = np.array([step.serial for step in sightings]), np.array([step.speed for step in sightings])
    alive = np.flatnonzero(serial[now] >= 0)
    share = (serial[:, alive] == serial[now, alive]).astype(np.float32)
    x, y = np.sqrt(speed[:, alive]) * share, np.sqrt(motors)
    total, sum_y, sum_yy = np.array([weight, weight * y, weight * y * y]) @ share
    (sum_x, sum_xy), sum_xx = np.array([weight, weight * y]) @ x, weight @ (x * x)
    result = np.full(serial.shape[1], np.nan)
    with np.errstate(divide="ignore", invalid="ignore"):
        spread_x, spread_y = sum_xx - sum_x**2 / total, sum_yy - sum_y**2 / total
        telling = (total > 0.4) & (spread_y > 0.03 * sum_yy)
        slope = (sum_xy - sum_x * sum_y / total) / np.sqrt((spread_x + 0.01 * sum_xx) * spread_y)
        result[alive] = np.where(telling, slope, np.nan)
    return result
