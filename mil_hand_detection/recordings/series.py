"""Several recordings as one, each an episode or a run of episodes."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path

from mil_hand_detection.errors import InputError
from mil_hand_detection.recordings.recording import EPISODE_GAP, Episodic, Recording, Shot, Timed
from mil_hand_detection.recordings.tables.labels import Truth, read_labels


class Series(Episodic):
    """Frames and episodes are numbered on through the recordings, and stamps are moved so that time goes on.

    `first_frames` gives the number of each recording's frame 0, where labels need it beforehand.
    """

    def __init__(self, recordings: Sequence[Recording], first_frames: Sequence[int] = ()) -> None:
        super().__init__(recordings[0].path, "series of recordings")
        self._recordings, self._first_frames = recordings, first_frames
        self.files = [file for recording in recordings for file in recording.files]
        self.joint_topics = [topic for recording in recordings for topic in recording.joint_topics]
        self.episodes = list(range(sum(len(recording.episodes) or 1 for recording in recordings)))
        counts = [recording.frame_count or 0 for recording in recordings]
        self.frame_count = sum(counts) if all(counts) else None

    def require_joints(self) -> None:
        for recording in self._recordings:
            recording.require_joints()

    def by_episode(self, joints: bool = True) -> Iterator[Iterator[Timed]]:
        numbers, frames = count(), 0
        latest: int | None = None

        def moved(items: Iterator[Timed], episode: int, first_frame: int) -> Iterator[Timed]:
            nonlocal frames, latest
            shift = None
            for time, item in items:
                if shift is None:  # Twice the gap, as the first item need not have the earliest stamp.
                    shift = 0 if latest is None else max(0, latest + 2 * EPISODE_GAP - item.stamp)
                item = replace(item, stamp=item.stamp + shift)
                latest = max(item.stamp, latest or 0)
                if isinstance(item, Shot):
                    item = replace(item, index=first_frame + item.index, episode=episode)
                    frames = item.index + 1
                yield time + shift, item

        for place, recording in enumerate(self._recordings):
            first_frame = self._first_frames[place] if self._first_frames else frames
            for items in recording.by_episode(joints):
                yield moved(items, next(numbers), first_frame)
            self.notes |= {f"{place} {key}": f"{recording.path}: {note}" for key, note in recording.notes.items()}
        self.repaired_stamps = sum(recording.repaired_stamps for recording in self._recordings)
        self.damage = "; ".join(f"{r.path}: {r.damage}" for r in self._recordings if r.damage) or None


def joined(recordings: Sequence[Recording], tables: Sequence[Path]) -> tuple[Recording, dict[int, Truth] | None]:
    """The recordings as one, and its labels if each has a table of them."""
    if tables and len(tables) != len(recordings):
        raise InputError(f"give --labels once for each recording, in their order: {len(recordings)}, not {len(tables)}")
    labels: dict[int, Truth] = {}
    first_frames: list[int] = []
    for place, table in enumerate(tables):
        first = first_frames[-1] + max(shot.index for shot in recordings[place - 1].shots()) + 1 if place else 0
        first_frames.append(first)
        labels |= {first + index: truth for index, truth in read_labels(table, recordings[place]).items()}
    return Series(recordings, first_frames) if len(recordings) > 1 else recordings[0], labels or None
