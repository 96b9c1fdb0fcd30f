"""Sends joint targets to a control board through remote_controlboard. Angles are degrees inside this module."""

import math
import time
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from typing import Any

import yarp

from mil_hand_detection.config.robots import Limits
from mil_hand_detection.robots.safety import LONGEST_STEP, approach
from mil_hand_detection.robots.yarp.link import PATIENCE, Link, LinkError

PERIOD = 0.01
STALE = 0.25
"""A target counts for this many seconds. Then the joint holds still, back in position mode."""


class Board(Link):
    """Whoever sends the targets, a joint starts from where it is and keeps to the board's limits and `max_speed`.

    Targets are streamed in position-direct mode, so the robot also stops if this process dies.
    """

    def __init__(
        self, port: str, names: tuple[str, ...], max_speed: float, report: Callable[[str | None], None]
    ) -> None:
        super().__init__(port, report)
        self.names, self.max_speed = names, max_speed
        self.limits: Limits = {}
        """In radians, once the board has told them."""
        self._targets: dict[int, tuple[float, float]] = {}  # by axis: the angle, and when it came
        self._sent: dict[int, float] = {}  # by axis, for those that we have taken over

    def command(self, radians: Mapping[str, float]) -> None:
        now = time.monotonic()
        given = {axis: radians.get(name, math.nan) for axis, name in enumerate(self.names)}
        self._targets = self._targets | {a: (math.degrees(x), now) for a, x in given.items() if math.isfinite(x)}

    def serve(self, cleanup: ExitStack) -> None:
        self.require(f"{self.port}/rpc:i")
        options = yarp.Property()
        for key, value in {"device": "remote_controlboard", "remote": self.port, "local": self.local}.items():
            options.put(key, value)
        driver = yarp.PolyDriver(options)
        cleanup.callback(driver.close)
        if not driver.isValid():
            raise LinkError(f"cannot open remote_controlboard on {self.port}")
        self._modes, encoders, motors = driver.viewIControlMode(), driver.viewIEncoders(), driver.viewIPositionDirect()
        measured = yarp.DVector(encoders.getAxes())
        limits = [self._limits_of(driver, axis) for axis in range(min(len(measured), len(self.names)))]
        self.limits = {n: (math.radians(a), math.radians(b)) for n, (a, b) in zip(self.names, limits, strict=False)}
        cleanup.callback(lambda: self._release(list(self._sent)))
        heard = before = time.monotonic()
        while not self.closing.wait(PERIOD):
            now = time.monotonic()
            reach, before = self.max_speed * min(now - before, LONGEST_STEP), now
            fresh = {a: x for a, (x, when) in self._targets.items() if now - when < STALE and a < len(limits)}
            if encoders.getEncoders(measured):
                heard = now
            elif now - heard > PATIENCE:
                raise LinkError(f"the board {self.port} is silent")
            else:
                fresh = {}
            self._release([axis for axis in self._sent if axis not in fresh])
            self._take([axis for axis in fresh if axis not in self._sent], measured)
            self._sent = {a: approach(sent, fresh[a], limits[a], reach) for a, sent in self._sent.items()}
            if self._sent:
                motors.setPositions(len(self._sent), yarp.IVector([*self._sent]), yarp.DVector([*self._sent.values()]))

    def _limits_of(self, driver: Any, axis: int) -> tuple[float, float]:
        low, high = yarp.DVector(1), yarp.DVector(1)
        if not driver.viewIControlLimits().getLimits(axis, low, high):
            raise LinkError(f"the board {self.port} does not tell the limits of {self.names[axis]}")
        return low[0], high[0]

    def _take(self, axes: list[int], measured: Any) -> None:
        """Only joints that hold their position are taken: not idle or faulty ones, nor another controller's."""
        if refused := [self.names[a] for a in axes if self._modes.getControlMode(a) != yarp.VOCAB_CM_POSITION]:
            self.note(f"{self.port} is not driven, because these are not in position mode: {', '.join(refused)}")
        elif not axes or self._set_mode(axes, yarp.VOCAB_CM_POSITION_DIRECT):
            self._sent |= {axis: measured[axis] for axis in axes}
            self.note(None)

    def _release(self, axes: list[int]) -> None:
        """A joint that has since gone idle or faulty is left so."""
        for axis in axes:
            del self._sent[axis]
        ours = [axis for axis in axes if self._modes.getControlMode(axis) == yarp.VOCAB_CM_POSITION_DIRECT]
        self._set_mode(ours, yarp.VOCAB_CM_POSITION)

    def _set_mode(self, axes: list[int], mode: int) -> bool:
        return not axes or self._modes.setControlModes(len(axes), yarp.IVector(axes), yarp.IVector([mode] * len(axes)))
