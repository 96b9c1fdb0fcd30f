"""Reads a recording in order, while worker threads decode and describe the next few frames."""

import os
from collections import deque
from collections.abc import Callable, Container, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

import cv2

from mil_hand_detection.data import SECOND, Bag, Frame, Joints
from mil_hand_detection.errors import InputError
from mil_hand_detection.recordings import Recording, Shot
from mil_hand_detection.recordings.images import decode_message

T = TypeVar("T")
R = TypeVar("R")

Track = Callable[[Iterable[Any], str, int | None], Iterable[Any]]
"""Shows progress: takes items, what is being done and how many there are, and gives the items back."""

MOST_THREADS = 4
"""By default. With more, they would wait for the one thread that labels."""
AHEAD = 4
"""Frames that each thread may be ahead by."""
_NEAR_JOINTS = 10_000
"""While the camera is silent, only this many joint messages are kept from each end of the gap."""


def untracked(items: Iterable[T], doing: str, total: int | None) -> Iterable[T]:
    return items


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def ordered_map(
    function: Callable[[T], R], items: Iterable[T], threads: int, ahead: int = AHEAD, serial: bool = False
) -> Iterator[R]:
    """`map` in bounded memory. One thread means the caller's own. If `serial`, one call ends before the next begins."""
    if threads == 1:
        yield from map(function, items)
        return
    pending: deque[Future[R]] = deque()
    with ThreadPoolExecutor(1 if serial else threads) as pool:
        for item in items:
            pending.append(pool.submit(function, item))
            if len(pending) > ahead * threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


@dataclass(frozen=True)
class Observation:
    """A whole frame, with the joints of its episode that were recorded since the frame before it."""

    joints: list[Joints]
    shot: Shot
    frame: Frame
    bag: Bag | None
    ended: list[Joints] | None = None
    """None unless an episode ended before this frame. Then the joints that followed that episode's last frame."""


class _Job(NamedTuple):
    """With no `shot`, the end of an episode."""

    joints: list[Joints]
    shot: Shot | None


@dataclass
class Reading:
    """One pass through a recording, and what was met on the way."""

    recording: Recording
    threads: int | None = None
    track: Track = untracked
    frames: int = field(default=0, init=False)
    """Not counting the `skipped`, which are broken."""
    seconds: float = field(default=0.0, init=False)
    skipped: int = field(default=0, init=False)
    first_fault: str | None = field(default=None, init=False)
    last_joints: list[Joints] = field(default_factory=list, init=False)
    """Those recorded after the last whole frame."""

    @property
    def workers(self) -> int:
        return self.threads or min(available_cores(), MOST_THREADS)

    def steps(
        self,
        doing: str,
        working_size: int,
        extractor: Callable[[Frame], Bag] | None = None,
        joints: bool = False,
        only: Container[int] | None = None,
    ) -> Iterator[Observation]:
        """Every whole frame, or `only` those with these indices. A broken frame is counted and skipped."""

        def prepare(job: _Job) -> tuple[_Job, Frame | InputError | None, Bag | None]:
            try:
                frame = decode_message(job.shot.message, job.shot.stamp, working_size) if job.shot else None
            except InputError as fault:
                return job, fault, None
            return job, frame, extractor(frame) if extractor and frame else None

        self.frames = self.skipped = 0
        self.seconds, self.first_fault = 0.0, None
        waiting: list[Joints] = []
        ended: list[Joints] | None = None
        whole = False
        cv2.setNumThreads(1)  # Frames are worked on side by side; OpenCV's own pool would only compete.
        for (before, shot), frame, bag in ordered_map(prepare, self._jobs(doing, joints, only), self.workers):
            waiting += before
            if not (shot and frame):
                ended, waiting = waiting if ended is None and whole else ended, []
            elif isinstance(frame, InputError):
                self.skipped += 1
                self.first_fault = self.first_fault or f"frame {shot.index}: {frame}"
            else:
                self.frames, whole = self.frames + 1, True
                yield Observation(waiting, shot, frame, bag, ended)
                waiting, ended = [], None
        self.last_joints = ended or []
        if not whole:
            cause = self.first_fault or self.recording.damage or next(iter(self.notes()), "it is empty")
            raise InputError(f"no frame of {self.recording.path} can be read: {cause}")

    def notes(self) -> list[str]:
        """What the user should know about the recording's faults."""
        recording, notes = self.recording, []
        if recording.damage:
            notes.append(f"{recording.damage}; read {self.frames} whole frames, as far as {self.seconds:.1f} s")
        if self.skipped:
            notes.append(f"broken frames skipped: {self.skipped} (the first is {self.first_fault})")
        if recording.repaired_stamps:
            notes.append(f"zero or frozen stamps replaced by the time of recording: {recording.repaired_stamps}")
        return notes + list(recording.notes.values())

    def _jobs(self, doing: str, joints: bool, only: Container[int] | None) -> Iterator[_Job]:
        ends: list[_Job] = []
        previous = None
        for before, shot in self.track(self._grouped(joints, ends), doing, self.recording.frame_count):
            self.seconds += 0 if ends or previous is None else max(0, shot.stamp - previous) / SECOND
            previous = shot.stamp
            while ends:
                yield ends.pop(0)
            if only is None or shot.index in only:
                yield _Job(before, shot)
            else:
                self.frames += 1
        yield from ends

    def _grouped(self, joints: bool, ends: list[_Job]) -> Iterator[tuple[list[Joints], Shot]]:
        """Each shot with the joints before it. The ends of episodes go to `ends`, so that progress counts frames."""
        for episode in self.recording.by_episode(joints):
            before: list[Joints] = []
            for _, item in episode:
                if isinstance(item, Joints):
                    before.append(item)
                    if len(before) > 3 * _NEAR_JOINTS:
                        del before[_NEAR_JOINTS:-_NEAR_JOINTS]
                else:
                    yield before, item
                    before = []
            ends.append(_Job(before, None))
