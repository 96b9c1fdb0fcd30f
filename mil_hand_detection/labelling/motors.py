"""How fast the arm and the gaze moved, from joint positions however they arrive."""

from collections import deque
from fnmatch import fnmatchcase

import numpy as np
from numpy.typing import NDArray

from mil_hand_detection.data import SECOND, Joints

Doubles = NDArray[np.float64]

KEPT = 12.0
"""Seconds of positions that are remembered."""
STEP = 0.008
"""Samples closer than this many seconds are skipped, which bounds the memory."""
GAP = 0.6
"""A joint that is silent for longer than this many seconds has no known speed."""
MOST_JOINTS = 512


class JointGroup:
    """The recent positions of the joints whose names match some patterns."""

    def __init__(self, patterns: tuple[str, ...]) -> None:
        self.patterns = patterns
        self.tracks: dict[str, deque[tuple[float, float]]] = {}

    def matches(self, name: str) -> bool:
        return any(fnmatchcase(name, pattern) for pattern in self.patterns)

    def add(self, name: str, time: float, position: float) -> None:
        track = self.tracks.get(name)
        if track is None:
            track = self.tracks[name] = deque(maxlen=int(KEPT / STEP))
        if track and time < track[-1][0] - GAP:
            track.clear()
        if not track or time >= track[-1][0] + STEP:
            track.append((time, position))
        while track[0][0] < time - KEPT:
            track.popleft()

    def speed(self, times: Doubles, span: float) -> Doubles:
        """The length of the group's velocity over `span` seconds around each time; NaN where unknown."""
        squares, known = np.zeros(len(times)), np.zeros(len(times), bool)
        for track in self.tracks.values():
            stamps, positions = np.array(track).T
            positions = np.unwrap(positions)
            after = np.searchsorted(stamps, times)
            seen = np.diff(stamps, prepend=-np.inf, append=np.inf)[after] <= GAP
            step = np.interp(times + span / 2, stamps, positions) - np.interp(times - span / 2, stamps, positions)
            squares += np.where(seen, step / span, 0) ** 2
            known |= seen
        return np.where(known, np.sqrt(squares), np.nan)


class Motors:
    """Sorts joint messages into the arm and the gaze."""

    def __init__(self, arm: tuple[str, ...], gaze: tuple[str, ...]) -> None:
        self.arm, self.gaze = JointGroup(arm), JointGroup(gaze)
        self.groups: dict[str, JointGroup | None] = {}

    def add(self, joints: Joints) -> None:
        time = joints.stamp / SECOND
        for name, position in zip(joints.names, joints.positions.tolist(), strict=False):
            if name not in self.groups and len(self.groups) < MOST_JOINTS:
                self.groups[name] = next((group for group in (self.arm, self.gaze) if group.matches(name)), None)
            group = self.groups.get(name)
            if group and abs(position) < 1e9:  # also false for NaN
                group.add(name, time, position)

    @property
    def seen(self) -> str:
        return ", ".join(self.groups)
