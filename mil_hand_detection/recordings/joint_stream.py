"""The joint messages of any number of topics as one stream on the camera's clock, for recordings and the nodes."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from mil_hand_detection.data import SECOND, Joints
from mil_hand_detection.recordings.clocks import ClockOffset
from mil_hand_detection.recordings.joint_sources import JointSources
from mil_hand_detection.recordings.recording import Recording, Shot, Timed, UnusableJoints

_PREVIEW = 4 * SECOND
"""This much of a recording is read twice, so that what it shows applies from the first message."""


class JointMessage(NamedTuple):
    """`positions` is None if the message is broken."""

    topic: str
    stamp: int
    names: Sequence[str]
    positions: Any


Arrival = tuple[int, Shot | JointMessage]
"""An item with its time of arrival."""


class JointStream:
    def __init__(self) -> None:
        self.sources = JointSources()
        self.unreadable = self.readable = 0
        self._fault = ""
        self._clocks: dict[str, ClockOffset] = defaultdict(ClockOffset)
        self._frames: deque[tuple[int, int]] = deque(maxlen=1)

    def add_frame(self, stamp: int, arrival: int) -> None:
        self._frames.append((stamp, arrival))
        for clock in self._clocks.values():
            clock.add_frame(stamp, arrival)

    def add(self, message: JointMessage, arrival: int) -> Joints | None:
        """The message's joints, or None if it is of no use."""
        topic, stamp, names, positions = message
        if positions is None or not names or len(names) != len(positions):
            counts = "are broken" if positions is None else f"have {len(names)} names and {len(positions)} positions"
            self._fault = self._fault or f"messages on {topic} {counts}"
            self.unreadable += 1
            return None
        self.readable += 1
        if topic not in self._clocks and self._frames:
            self._clocks[topic].add_frame(*self._frames[0])
        stamp = self._clocks[topic](stamp, arrival)
        return self.sources(topic, Joints(stamp, tuple(names), np.array(positions, np.float64)), arrival)

    @property
    def offset(self) -> int:
        """How far the joints' clock is ahead of the camera's: the furthest, if the topics differ."""
        return max((clock.offset for clock in self._clocks.values()), key=abs, default=0)

    def problem(self) -> str | None:
        """In words, why no joints come out although messages go in."""
        if self.unreadable and not self.readable:
            return f"no joint state can be used: the {self._fault}; each name needs a position"
        return self.sources.clash

    def notes(self) -> dict[str, str]:
        """What was corrected or left out, by subject."""
        notes = {
            f"clock of {topic}": f"the stamps on {topic} are {abs(clock.offset) / SECOND:.3f} s "
            f"{'ahead of' if clock.offset > 0 else 'behind'} the camera's, so the two are matched by times of arrival"
            for topic, clock in self._clocks.items()
            if clock.offset
        }
        for topic in self.sources.resting:
            notes[f"publishers of {topic}"] = (
                f"two publishers on {topic} disagree about the joints; the one that never moves is left out"
            )
        if self.unreadable:
            notes["unreadable joints"] = f"joint messages skipped: {self.unreadable} (some {self._fault})"
        return notes


def with_joints(recording: Recording, read: Callable[[], Iterator[Arrival]]) -> Iterator[Timed]:
    """What `read` gives, with its joint messages passed through a `JointStream`. Notes go to the recording."""
    stream, start = JointStream(), None

    def passed() -> Iterator[Timed]:
        for arrival, item in read():
            if isinstance(item, Shot):
                stream.add_frame(item.stamp, arrival)
                yield arrival, item
            elif joints := stream.add(item, arrival):
                yield arrival, joints
            elif stream.sources.clash:
                break
        else:
            stream.sources.compare()
        if problem := stream.problem():
            raise UnusableJoints(f"{recording.path}: {problem}")

    for arrival, _ in passed():
        start = arrival if start is None or not stream.readable else start
        if abs(arrival - start) > _PREVIEW:
            break
    stream.sources.compare()
    stream.unreadable = 0
    yield from passed()
    recording.notes |= stream.notes()
