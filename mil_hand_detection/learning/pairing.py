"""Brings frames together with their labels, which may come a minute later and in a burst."""

from collections import deque
from dataclasses import dataclass
from typing import Generic, TypeVar

from mil_hand_detection.data import SECOND, Label

T = TypeVar("T")

FRAME_WAIT = 90 * SECOND
LABEL_WAIT = 10 * SECOND
"""For a label that overtakes its frame, as one from another detector may."""
MOST_BYTES = 320 * 10**6
"""Over a minute of the default features at 15 Hz."""
LEAST_BYTES = 2**14
"""What a frame counts as at least, so that the number of frames is bounded too."""
MOST_LABELS = 1024


@dataclass(eq=False)
class _Waiting(Generic[T]):
    stamp: int
    since: int
    item: T
    size: int


class Pairing(Generic[T]):
    """Holds an item for each frame, such as its picture or its bag, until the label with its stamp comes.

    Waits are measured by the frames' stamps, so they depend on neither the frame rate nor the speed of a replay.
    Past `MOST_BYTES` the frames are thinned evenly: dropping the oldest would leave none for a late label.
    """

    def __init__(self) -> None:
        self.unmatched = 0
        """Sure labels that have given up waiting for their frame."""
        self._frames: deque[_Waiting[T]] = deque()
        self._labels: deque[_Waiting[Label]] = deque()
        self._bytes = self._latest = self._now = self._answered = 0

    def add_frame(self, stamp: int, item: T, size: int = 0) -> list[tuple[T, Label]]:
        """The pair, if the label is already here. `size` is the item's, in bytes."""
        self._now += min(max(stamp - self._latest, 1), SECOND)  # A jump in time does not end anyone's wait.
        self._latest = stamp
        while self._labels and self._now - self._labels[0].since > LABEL_WAIT:
            self._drop_label()
        if early := next((label for label in self._labels if label.stamp == stamp), None):
            self._labels.remove(early)
            return [(item, early.item)]

        self._frames.append(_Waiting(stamp, self._now, item, max(size, LEAST_BYTES)))
        self._bytes += self._frames[-1].size
        while self._now - self._frames[0].since > FRAME_WAIT:
            self._take(self._frames[0])
        while self._bytes > MOST_BYTES:
            frames = list(self._frames)
            gaps = [after.since - before.since for before, after in zip(frames, frames[2:], strict=False)]
            self._take(frames[gaps.index(min(gaps)) + 1 if gaps else 0])
        return []

    def add_label(self, label: Label) -> list[tuple[T, Label]]:
        """The pair, if the frame is waiting."""
        if same := [frame for frame in self._frames if frame.stamp == label.stamp]:
            # Stamps repeat when time starts again. Labels keep their order, so this one follows the last that matched.
            frame = next((frame for frame in same if frame.since > self._answered), same[-1])
            self._answered = frame.since
            return [(self._take(frame), label)]
        self._labels.append(_Waiting(label.stamp, self._now, label, 0))
        if len(self._labels) > MOST_LABELS:
            self._drop_label()
        return []

    def _take(self, frame: _Waiting[T]) -> T:
        self._frames.remove(frame)
        self._bytes -= frame.size
        return frame.item

    def _drop_label(self) -> None:
        self.unmatched += self._labels.popleft().item.present is not None
