"""A control board through YARP's remote_controlboard, in radians."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass

import numpy as np
import yarp

from mil_hand_detection.robots.kinematics import Doubles
from mil_hand_detection.robots.yarp import VERSIONS
from mil_hand_detection.robots.yarp.connection import YarpError

STATE_LIFETIME = 0.1
"""Seconds for which a board's last state counts. Targets that a dropout swallows become a jump, so this is short."""


@dataclass(frozen=True)
class BoardState:
    angles: Doubles
    modes: list[int]


class RemoteBoard:
    """The first `most` axes. `state` and `send` never wait; the rest waits for as long as the board is paused."""

    def __init__(self, port: str, local: str, most: int, cleanup: ExitStack) -> None:
        options = yarp.Property()
        settings = {"device": "remote_controlboard", "remote": port, "local": local, "timeout": STATE_LIFETIME}
        for key, value in settings.items():
            options.put(key, value)
        self._driver = yarp.PolyDriver(options)
        cleanup.callback(self._driver.close)
        if not self._driver.isValid():
            raise YarpError(f"cannot open remote_controlboard on {port}; {VERSIONS}")
        self._port, self._count = port, self._driver.viewIEncoders().getAxes()
        self._axes = range(min(self._count, most))
        self.names = tuple(map(self._driver.viewIAxisInfo().getAxisName, self._axes))
        self.limits = np.radians([self._limits_of(axis) for axis in self._axes])

    def state(self) -> BoardState | None:
        """None while the board is silent."""
        degrees, modes = yarp.DVector(self._count), yarp.IVector(self._count)
        if self._driver.viewIEncoders().getEncoders(degrees) and self._driver.viewIControlMode().getControlModes(modes):
            angles = np.radians(list(degrees)[: len(self._axes)])
            return BoardState(angles, list(modes)) if np.isfinite(angles).all() else None
        return None

    def set_mode(self, axes: Sequence[int], mode: int) -> bool:
        modes = yarp.IVector([mode] * len(axes))
        return not axes or self._driver.viewIControlMode().setControlModes(len(axes), yarp.IVector(axes), modes)

    def send(self, angles: Mapping[int, float]) -> None:
        degrees = yarp.DVector(np.degrees(list(angles.values())).tolist())
        self._driver.viewIPositionDirect().setPositions(len(angles), yarp.IVector(list(angles)), degrees)

    def _limits_of(self, axis: int) -> tuple[float, float]:
        low, high = yarp.DVector(1), yarp.DVector(1)
        if not self._driver.viewIControlLimits().getLimits(axis, low, high):
            raise YarpError(f"the board {self._port} does not tell the limits of {self.names[axis]}")
        return low[0], high[0]
