"""When babbling may move the robot, and when it must stop. Times are seconds on any one clock."""

import math
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from mil_hand_detection.config.robots import BabblingSettings
from mil_hand_detection.errors import InputError
from mil_hand_detection.robots.babbling import Babbler
from mil_hand_detection.robots.constraints import ArmConstraints
from mil_hand_detection.robots.kinematics import Doubles

LONGEST_STEP = 0.05
"""After a stall the motion goes on from where it was, as if at most this many seconds had passed."""


class GuardedBabbler:
    """Gives no targets until it is started. Once it has stopped, for any reason, only `start` moves it again."""

    def __init__(self, settings: BabblingSettings) -> None:
        self.settings = settings
        self.names = tuple(settings.ranges())
        self.lower: dict[str, float] = {}
        self.upper: dict[str, float] = {}
        """The robot's own limits, as far as it has told them."""
        self.stopped: str | None = "not enabled"
        """Why it is not moving; None while it is."""
        self._measured: dict[str, float] = {}
        self._heard: dict[str, float] = {}
        self._babbler: Babbler | None = None
        self._last_step = 0.0
        self._starts = 0

    def measure(self, positions: Mapping[str, float], now: float) -> None:
        for name in self.names:
            if math.isfinite(positions.get(name, math.nan)):
                self._measured[name], self._heard[name] = positions[name], now

    def start(self, now: float) -> None:
        """From the measured pose. Raises InputError if the robot is not ready."""
        if self._babbler:
            return
        if silence := self._silence(now):
            raise InputError(silence)
        if unknown := [name for name in self.names if name not in self.lower or name not in self.upper]:
            raise InputError(
                f"the robot has not told the limits of {', '.join(unknown)}; "
                "start the bridge with --drive or drive:=true, and see whether it refuses a board"
            )
        limits = {name: (self.lower[name], self.upper[name]) for name in self.names}
        settings = replace(self.settings, seed=(self.settings.seed + self._starts) % 2**31)
        self._babbler = Babbler(settings, limits, self._measured)
        self.stopped, self._last_step = None, now
        self._starts += 1

    def stop(self, reason: str) -> None:
        self._babbler, self.stopped = None, reason

    def step(self, now: float) -> dict[str, float] | None:
        """The targets to send now, if any."""
        if not self._babbler:
            return None
        passed, self._last_step = max(now - self._last_step, 0), now
        if (stall := passed - LONGEST_STEP) > 0:  # Nothing moved meanwhile, and it was we who did not listen.
            self._heard = {name: min(heard + stall, now) for name, heard in self._heard.items()}
        targets = self._babbler.advance(min(passed, LONGEST_STEP))
        if fault := self._silence(now) or self._lag(targets):
            self.stop(fault)
            return None
        return targets

    def _silence(self, now: float) -> str | None:
        timeout = self.settings.encoder_timeout
        silent = [name for name in self.names if abs(now - self._heard.get(name, -math.inf)) > timeout]
        return f"the encoders of {', '.join(silent)} are silent" if silent else None

    def _lag(self, targets: Mapping[str, float]) -> str | None:
        for name, target in targets.items():
            if (lag := math.degrees(abs(target - self._measured[name]))) > self.settings.max_lag:
                return f"{name} is {lag:.0f} degrees off its target: it is blocked, or not being driven"
        return None


def approach(pose: Doubles, goal: Doubles, longest: float, constraints: ArmConstraints) -> Doubles:
    """A step straight towards the goal, of at most `longest` for each joint. It ends where a constraint would break."""
    step = (goal - pose) * min(longest / (np.abs(goal - pose).max() or 1), 1)
    return pose + step * constraints.allowed(pose, pose + step)
