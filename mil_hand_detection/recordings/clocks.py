"""Puts joints on the camera's clock, where the two were stamped by different ones."""

import statistics
from bisect import bisect_left
from collections import deque

from mil_hand_detection.data import SECOND

APART = 0.8 * SECOND
"""Clocks that differ by less are taken for one: transport takes that long, and the labeller finds such a delay."""
_WINDOW = 3 * SECOND
"""A stall in transport looks like another clock too, but not for this long."""
_PLAINLY_APART = 60 * SECOND
_NEAR = SECOND // 2
"""A frame is compared only with joints that arrived within this time of it."""
_JITTER = SECOND // 20
"""Offsets are held through changes smaller than this, so that the joints keep their own spacing."""


class ClockOffset:
    """How far a joint topic's clock is ahead of the camera's, from the messages that arrive together."""

    def __init__(self) -> None:
        self.offset = 0
        self._frames: deque[tuple[int, int]] = deque(maxlen=64)
        """Each message's time of arrival, and its lead: how far its stamp is ahead of that."""
        self._joints: deque[tuple[int, int]] = deque(maxlen=2048)
        self._differences: deque[tuple[int, int]] = deque(maxlen=2048)
        self._camera_lead = 0
        self._drifting = False
        """Whether the clocks run at different speeds, as a simulator's and the wall's do."""

    def add_frame(self, stamp: int, arrival: int) -> None:
        self._camera_lead = stamp - arrival
        self._frames.append((arrival, self._camera_lead))

    def __call__(self, stamp: int, arrival: int) -> int:
        """A joint message's stamp on the camera's clock."""
        if self._joints and arrival < self._joints[-1][0] - _NEAR:  # The recorder's clock has jumped back.
            self._joints.clear()
            self._differences.clear()
            self._frames = deque((frame for frame in self._frames if frame[0] <= arrival), self._frames.maxlen)
        self._joints.append((arrival, stamp - arrival))
        while self._frames and self._frames[0][0] <= arrival:
            self._compare(*self._frames.popleft())
        return arrival + self._camera_lead if self.offset and self._drifting else stamp - self.offset

    def _compare(self, arrival: int, camera_lead: int) -> None:
        after = min(bisect_left(self._joints, (arrival,)), len(self._joints) - 1)
        time, lead = min(self._joints[max(after - 1, 0)], self._joints[after], key=lambda j: abs(j[0] - arrival))
        if abs(time - arrival) > _NEAR:
            return
        self._differences.append((arrival, lead - camera_lead))
        while self._differences[0][0] < arrival - _WINDOW:
            self._differences.popleft()
        differences = [difference for _, difference in self._differences]
        least, latest = min(map(abs, differences)), statistics.median_low(differences[-5:])
        self._drifting = abs(latest - statistics.median_low(differences[:5])) > 2 * _JITTER
        lasting = arrival - self._differences[0][0] > _WINDOW / 2 and least > APART
        if least < APART / 2:
            self.offset = 0
        elif (self.offset or lasting or least > _PLAINLY_APART) and abs(latest - self.offset) > _JITTER:
            self.offset = latest
