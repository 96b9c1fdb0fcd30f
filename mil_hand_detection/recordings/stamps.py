"""Stamps in nanoseconds: reading, writing, and repairing those that a driver never set."""

from collections.abc import Hashable
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

from mil_hand_detection.data import SECOND

ASSUMED_RATE = 15.0
"""Frames a second of pictures that say nothing about time."""
_NUDGES = 1000
"""Most nanoseconds that are added to tell apart messages that arrive at one time."""


def header_of(message: Any) -> Any:
    """Foxglove's messages have a header's two fields, but no header."""
    if hasattr(message, "timestamp"):
        return SimpleNamespace(stamp=message.timestamp, frame_id=message.frame_id)
    return message.header


def header_stamp(message: Any) -> int:
    stamp = header_of(message).stamp
    return int(stamp.sec * SECOND + stamp.nanosec)


def format_stamp(stamp: int) -> str:
    """Seconds, exactly."""
    return "{}{}.{:09d}".format("-" * (stamp < 0), *divmod(abs(stamp), SECOND))


@dataclass
class _Clock:
    given: int = 0
    returned: int = -1
    offset: int = 0
    """From the time of arrival to the sender's clock, when that clock last ran."""


class StampRepair:
    """Replaces stamps that are zero or frozen by the time of arrival. Any other stamp is kept.

    A clock that ran and then froze is carried on, so its stream stays in step with the others.
    Streams that repeat each other's stamps, such as joints split over messages, each need a `source`.

    >>> repair = StampRepair()
    >>> [repair(stamp, arrival) for stamp, arrival in [(0, 100), (10, 110), (20, 120), (20, 130), (5, 140)]]
    [100, 10, 20, 30, 5]
    """

    MOST_SOURCES = 1024

    def __init__(self) -> None:
        self._clocks: dict[Hashable, _Clock] = {}

    def __call__(self, stamp: int, arrival: int, source: Hashable = None) -> int:
        if source not in self._clocks:
            if len(self._clocks) >= self.MOST_SOURCES:
                self._clocks.clear()
            self._clocks[source] = _Clock()
        clock = self._clocks[source]
        if stamp in (0, clock.given):
            mended = arrival + clock.offset
            if 0 <= clock.returned - mended < _NUDGES:  # Two frames must not share a stamp.
                mended = clock.returned + 1
            clock.returned = mended
        else:
            clock.offset = stamp - arrival if clock.given else 0
            clock.given = clock.returned = stamp
        return clock.returned
