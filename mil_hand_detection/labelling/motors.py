"""How fast the arm and the gaze moved, from joint positions however they arrive."""

from array import array
from bisect import bisect_left
from dataclasses import dataclass
from fnmatch import fnmatchcase

import numpy as np
from numpy.typing import NDArray

from mil_hand_detection.data import SECOND, Joints

Doubles = NDArray[np.float64]

KEPT = 12.0
"""Seconds of positions that are remembered."""
CLOSEST = 0.008
"""Samples closer than this many seconds are skipped, which bounds the memory."""
GAP = 0.6
"""A joint that is silent for longer than this many seconds has no known speed."""
TICK = 0.02
"""Speeds are worked out at this spacing, in seconds."""
NOISE_MARGIN = 4
"""A squared speed must exceed this many times what the encoders' noise alone would give."""
MOST_JOINTS = 512

_TAPS = np.linspace(-6, 6, 13)
_SLOPE = _TAPS * np.exp(-0.5 * (_TAPS / 2.5) ** 2)
_SLOPE /= _SLOPE @ _TAPS * TICK
"""A smoothing derivative."""


@dataclass(frozen=True)
class Speeds:
    """The lengths of the arm's and the gaze's velocity over a stretch of time. The arm's is NaN where unknown."""

    times: Doubles
    arm: Doubles
    gaze: Doubles

    def at(self, times: Doubles) -> tuple[Doubles, Doubles]:
        return np.interp(times, self.times, self.arm), np.interp(times, self.times, self.gaze)


class Joint:
    """One joint's recent positions, unwrapped."""

    def __init__(self) -> None:
        self.times, self.positions = array("d"), array("d")

    def add(self, time: float, position: float) -> None:
        if self.times and time < self.times[-1] - GAP:
            del self.times[:], self.positions[:]
        if self.times:
            if time < self.times[-1] + CLOSEST:
                return
            position = self.positions[-1] + (position - self.positions[-1] + np.pi) % (2 * np.pi) - np.pi
            if self.times[0] < time - KEPT - 1:
                old = bisect_left(self.times, time - KEPT)
                del self.times[:old], self.positions[:old]
        self.times.append(time)
        self.positions.append(position)

    def squared_speed(self, ticks: Doubles) -> Doubles:
        """At each tick but the filter's margins, less what the encoder's noise adds; NaN where unknown."""
        times, positions = np.array(self.times), np.array(self.positions)
        if len(times) < 4:
            return np.full(len(ticks) - len(_SLOPE) + 1, np.nan)
        gaps = np.concatenate([[np.inf], times[1:] - times[:-1], [np.inf]])
        known = gaps[np.searchsorted(times, ticks)] <= GAP
        speed = np.correlate(np.where(known, np.interp(ticks, times, positions), np.nan), _SLOPE)
        jitter = np.sort(np.diff(positions[-128:], 3) ** 2)
        variance = jitter[len(jitter) // 2] / (20 * 0.455)  # a third difference has 20 times the noise's variance
        return np.asarray(speed**2 - NOISE_MARGIN * variance * (_SLOPE @ _SLOPE) * min(max(gaps[-2] / TICK, 1), 2))


class Motors:
    """Sorts joint messages into the arm and the gaze by the patterns of their names."""

    def __init__(self, arm: tuple[str, ...], gaze: tuple[str, ...]) -> None:
        self.arm: list[Joint] = []
        self.gaze: list[Joint] = []
        self.seen: dict[str, Joint | None] = {}
        self._groups = (arm, self.arm), (gaze, self.gaze)

    def add(self, joints: Joints) -> None:
        time = joints.stamp / SECOND
        for name, position in zip(joints.names, joints.positions.tolist(), strict=False):
            if name not in self.seen and len(self.seen) < MOST_JOINTS:
                self.seen[name] = self._enrol(name)
            if (joint := self.seen.get(name)) and abs(position) < 1e9:  # also false for NaN
                joint.add(time, position)

    def speeds(self, start: float, end: float) -> Speeds:
        margin = len(_SLOPE) // 2
        ticks = start + TICK * np.arange(-margin, (end - start) / TICK + margin + 1)
        times = ticks[margin:-margin]
        arm, gaze = (
            np.reshape([joint.squared_speed(ticks) for joint in group], (-1, len(times)))
            for group in (self.arm, self.gaze)
        )
        arm_speed, gaze_speed = (np.sqrt(np.maximum(np.nansum(group, axis=0), 0)) for group in (arm, gaze))
        return Speeds(times, np.where(np.isnan(arm).all(axis=0), np.nan, arm_speed), gaze_speed)

    def _enrol(self, name: str) -> Joint | None:
        for patterns, group in self._groups:
            if any(fnmatchcase(name, pattern) for pattern in patterns):
                group.append(Joint())
                return group[-1]
        return None
