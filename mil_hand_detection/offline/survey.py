"""What a recording holds, found by reading all of it."""

import math
from dataclasses import dataclass

from mil_hand_detection.data import Joints, Size
from mil_hand_detection.reading import Reading, Track
from mil_hand_detection.recordings.recording import Recording
from mil_hand_detection.recordings.stamps import format_stamp

MOVES = 0.02
"""A joint moves if its positions span more than this, in their own unit."""
_GLANCE = 64
"""Frames are decoded at this small size, only to tell that they are whole."""


@dataclass(frozen=True)
class Survey:
    reading: Reading
    notes: list[str]
    rate: float | None
    sizes: list[Size]
    first_stamp: str
    last_stamp: str
    moving: list[str]
    still: list[str]


def survey(recording: Recording, track: Track) -> Survey:
    reading = Reading(recording, track=track)
    sizes: dict[Size, None] = {}
    ranges: dict[str, tuple[float, float]] = {}
    first, last, steps = None, 0, 0

    def note(messages: list[Joints]) -> None:
        for joints in messages:
            for name, position in zip(joints.names, joints.positions.tolist(), strict=True):
                low, high = ranges.get(name, (math.inf, -math.inf))
                ranges[name] = min(low, position), max(high, position)  # In this order, NaN is passed over.

    fault = recording.joint_fault()
    for step in reading.steps("Reading", _GLANCE, joints=not fault):
        note([*(step.ended or []), *step.joints])
        steps += step.ended is None and first is not None
        sizes[step.frame.size] = None
        first, last = step.frame.stamp if first is None else first, step.frame.stamp
    note(reading.last_joints)
    moving = [name for name, (low, high) in ranges.items() if high - low > MOVES]
    still = [name for name in ranges if name not in moving]
    rate = (steps + reading.skipped) / reading.seconds if reading.seconds else None
    return Survey(
        reading,
        [*reading.notes(), *([fault] if fault else [])],
        rate,
        list(sizes),
        format_stamp(first or 0),
        format_stamp(last),
        moving,
        still,
    )
