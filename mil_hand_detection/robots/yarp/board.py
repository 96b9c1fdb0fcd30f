"""Sends joint targets to a control board, and hands its joints back afterwards."""

import math
import time
from collections.abc import Callable, Mapping
from contextlib import ExitStack

import numpy as np
import yarp

from mil_hand_detection.config.robots import Limits
from mil_hand_detection.robots.constraints import ArmConstraints
from mil_hand_detection.robots.safety import LONGEST_STEP, approach
from mil_hand_detection.robots.yarp import VERSIONS
from mil_hand_detection.robots.yarp.connection import TIMEOUT, Connection, YarpError
from mil_hand_detection.robots.yarp.remote import BoardState, RemoteBoard

PERIOD = 0.01
STALE = 0.25
"""A target counts for this many seconds. Then the joint holds still, back in position mode."""
POSITION, DIRECT = yarp.VOCAB_CM_POSITION, yarp.VOCAB_CM_POSITION_DIRECT


class Board(Connection):
    """Whoever sends the targets, a joint starts from where it is and keeps the board's limits, the arm's
    constraints and `max_speed`, in degrees a second.

    Targets are streamed in position-direct mode, so the robot also stops if this process dies.
    """

    def __init__(
        self, port: str, names: tuple[str, ...], max_speed: float, report: Callable[[str | None], None]
    ) -> None:
        super().__init__(port, report)
        self.names, self._speed = names, math.radians(max_speed)
        self.limits: Limits = {}
        """In radians, once the board has told them."""
        self.taken: frozenset[int] = frozenset()
        """The axes that may be in position-direct mode through us. They outlast a connection."""
        self._targets: dict[int, tuple[float, float]] = {}  # by axis: the angle, and when it came
        self._sent: dict[int, float] = {}  # by axis, for those that are being driven

    def command(self, radians: Mapping[str, float]) -> None:
        now = time.monotonic()
        given = {axis: radians.get(name, math.nan) for axis, name in enumerate(self.names)}
        self._targets = self._targets | {axis: (angle, now) for axis, angle in given.items() if math.isfinite(angle)}

    def finished(self) -> bool:
        return super().finished() and not self.taken

    def serve(self, cleanup: ExitStack) -> None:
        self._connect(cleanup)
        mismatch = self._mismatch()
        self.limits = {} if mismatch else dict(zip(self.names, map(tuple, self._remote.limits.tolist()), strict=False))
        heard = before = time.monotonic()
        while not self.finished():
            time.sleep(PERIOD)
            now = time.monotonic()
            seconds, before = min(now - before, LONGEST_STEP), now
            if state := self._remote.state():
                problem = self._drive(state, self._fresh_targets(now), seconds)
                self.note(mismatch or problem)
                heard = now
            elif now - heard > TIMEOUT:
                raise YarpError(f"the board {self.port} is silent")

    def _connect(self, cleanup: ExitStack) -> None:
        try:
            self.require(f"{self.port}/rpc:i")
        except YarpError:
            if yarp.Network.checkNetwork(TIMEOUT) and yarp.Network.exists(f"{self.port}/nws/rpc:i"):
                raise YarpError(f"{self.port} is not driven, because it runs on YARP 4; {VERSIONS}") from None
            raise
        self._remote, self._sent = RemoteBoard(self.port, self.local, len(self.names), cleanup), {}
        self._constraints = ArmConstraints(self._remote.names)
        cleanup.callback(lambda: (state := self._remote.state()) and self._hand_back(self.taken, state))

    def _mismatch(self) -> str | None:
        pairs = enumerate(zip(self._remote.names, self.names, strict=False))
        wrong = ", ".join(f"axis {axis} is {actual}, not {ours}" for axis, (actual, ours) in pairs if actual != ours)
        return f"{self.port} is not driven, because {wrong}" if wrong else None

    def _fresh_targets(self, now: float) -> dict[int, float]:
        usable = 0 if self.closing.is_set() else len(self.limits)
        return {axis: angle for axis, (angle, when) in self._targets.items() if now - when < STALE and axis < usable}

    def _drive(self, state: BoardState, targets: Mapping[int, float], seconds: float) -> str | None:
        """One cycle; returns what hinders it. One that changes modes moves nothing, as it may have waited long."""
        if unused := self.taken - (targets.keys() & self._sent.keys()):
            return self._hand_back(unused, state)
        new = [axis for axis in targets if axis not in self._sent]
        if refused := ", ".join(self.names[axis] for axis in new if state.modes[axis] != POSITION):
            self._step(state, targets, seconds)
            return f"{self.port} is not driven, because these are not in position mode: {refused}"
        return self._take(new, state) if new else self._step(state, targets, seconds)

    def _take(self, axes: list[int], state: BoardState) -> str | None:
        self.taken = self.taken.union(axes)  # First, since a request can take effect and still seem to fail.
        if not self._remote.set_mode(axes, DIRECT):
            return f"{self.port} refuses position-direct mode"
        self._sent |= {axis: state.angles[axis] for axis in axes}
        return None

    def _hand_back(self, axes: frozenset[int], state: BoardState) -> str | None:
        """An idle or faulty joint is left so. One that reads as in position mode may have only just been taken."""
        self._sent = {axis: angle for axis, angle in self._sent.items() if axis not in axes}
        ours = [axis for axis, mode in enumerate(state.modes) if axis in axes and mode in (DIRECT, POSITION)]
        if not self._remote.set_mode(ours, POSITION):
            return f"{self.port} refuses to go back to position mode"
        self.taken -= axes
        return None

    def _step(self, state: BoardState, targets: Mapping[int, float], seconds: float) -> str | None:
        """The constraints are judged with the encoders of the joints that do not follow us."""
        if not self._sent:
            return None
        following = [axis for axis in self._sent if state.modes[axis] == DIRECT]
        pose, goal = state.angles.copy(), state.angles.copy()
        for axis in following:
            pose[axis], goal[axis] = self._sent[axis], np.clip(targets[axis], *self._remote.limits[axis])
        reached = approach(pose, goal, self._speed * seconds, self._constraints)
        self._sent = {axis: reached[axis] for axis in self._sent}
        self._remote.send(self._sent)
        if self._constraints.allowed(pose, goal) < 1:
            return f"{self.port} stops short of an unsafe target: {', '.join(self._constraints.broken(goal))}"
        return None
