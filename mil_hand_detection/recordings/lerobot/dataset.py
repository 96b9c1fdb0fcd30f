"""A dataset as a recording."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow
import pyarrow.parquet as parquet

from mil_hand_detection.data import SECOND, Joints
from mil_hand_detection.errors import InputError
from mil_hand_detection.recordings.image_stream import ImageStream
from mil_hand_detection.recordings.images import EncodedImage, broken
from mil_hand_detection.recordings.lerobot import columns
from mil_hand_detection.recordings.lerobot.layout import Episode, chosen_numbers, listed, read_episodes, read_info
from mil_hand_detection.recordings.media import read_picture
from mil_hand_detection.recordings.recording import EPISODE_GAP, Episodic, Shot, Timed
from mil_hand_detection.recordings.topics import choose, choose_camera, is_position
from mil_hand_detection.recordings.video import VideoFile

_UNREADABLE = (pyarrow.ArrowException, OSError, ValueError, KeyError, TypeError, IndexError, AttributeError)


class Dataset(Episodic):
    """A topic is a column. The episodes follow each other on one clock, which starts at 0."""

    def __init__(self, path: Path, image_topic: str | None, joint_topics: Sequence[str], episodes: str | None) -> None:
        super().__init__(path, "LeRobot dataset")
        try:
            info = read_info(path)
            self._fps, features = float(info["fps"]), info["features"]
            if not (images := columns.image_columns(features)):
                raise InputError(f"{path} has no camera; its columns are {', '.join(features)}")
            self.image_topic = choose_camera(path, images, image_topic, columns.camera_columns(features))
            numbers = columns.number_columns(features)
            self.joint_topics = choose(path, "joint", numbers, joint_topics) or columns.joint_columns(features)
            self._names = columns.joint_names(features, self.joint_topics)
            every = read_episodes(path, info, self.image_topic)
        except InputError:
            raise
        except _UNREADABLE as error:
            cause = f"{error} is missing" if isinstance(error, KeyError) else error
            raise InputError(f"{path / 'meta'} does not describe a LeRobot dataset: {cause}") from error
        self.joint_hint = f"choose their column with --joint-topic: {', '.join(numbers) or 'it has none'}"
        self._episodes = self._present(every, episodes)
        self.episodes = [episode.number for episode in self._episodes]
        self.partial = len(self._episodes) < len(every)
        self.frame_count = sum(episode.length for episode in self._episodes)
        self.files = [*path.glob("meta/**/*.*"), *{file for episode in every for file in _files(episode)}]

    def by_episode(self, joints: bool = True) -> Iterator[Iterator[Timed]]:
        earliest = index = 0  # These matter only where meta gives an episode too short a length.

        def items(episode: Episode) -> Iterator[Timed]:
            nonlocal earliest, index
            try:
                placed = replace(episode, stamp=max(episode.stamp, earliest), index=max(episode.index, index))
                for stamp, item in self._items(placed, joints):
                    earliest, index = stamp + EPISODE_GAP, item.index + 1 if isinstance(item, Shot) else index
                    yield stamp, item
            except _UNREADABLE as error:
                self.partial, pointers = True, [file for file in _files(episode) if _is_pointer(file)]
                cause = f"{pointers[0]} is only a pointer; run `git lfs pull`" if pointers else error
                self.notes[f"episode {episode.number}"] = f"episode {episode.number} is skipped: {cause}"

        return map(items, self._episodes)

    def _present(self, every: list[Episode], wanted: str | None) -> list[Episode]:
        known = [episode.number for episode in every]
        numbers = set(chosen_numbers(wanted, known) if wanted else known)
        chosen = [episode for episode in every if episode.number in numbers]
        missing = {episode.number: file for episode in chosen for file in _files(episode) if not file.is_file()}
        lack = f"such as {next(iter(missing.values()))}" if missing else "meta lists none"
        if len(missing) == len(chosen):
            raise InputError(f"the episodes of {self.path} are missing: {lack}")
        if missing:
            self.notes["missing"] = f"episodes skipped, as files are missing: {listed(list(missing))} ({lack})"
        return [episode for episode in chosen if episode.number not in missing]

    def _items(self, episode: Episode, joints: bool) -> Iterator[Timed]:
        names = self._names if joints else {}
        wanted = ["timestamp", *names, *([] if episode.video else [self.image_topic])]
        only = None if episode.since is None else [("episode_index", "=", episode.number)]
        table = parquet.read_table(episode.data, columns=wanted, filters=only, use_threads=False)
        times = self._times(np.ravel(table["timestamp"].to_pylist()))
        every_name = [name for column in names.values() for name in column]
        kept = list(map(is_position, every_name))
        joint_names = tuple(compress(every_name, kept))
        pictures = self._filmed(episode, episode.video, times) if episode.video else self._stored(table)
        for row, (time, picture) in enumerate(zip(times.tolist(), pictures, strict=False)):
            stamp = episode.stamp + round((time - times[0]) * 1e6) * 1000
            if names:
                values = columns.flattened([table[column][row].as_py() for column in names])
                if len(values) != len(kept) and None not in values:
                    raise ValueError(
                        f"{', '.join(names)} has {len(values)} values, but meta/info.json says {len(kept)}"
                    )
                if len(values) == len(kept):
                    yield stamp, Joints(stamp, joint_names, np.array(values, np.float64)[kept])
            yield stamp, Shot(stamp, episode.index + row, picture, episode=episode.number)

    def _times(self, given: Any) -> Any:
        """The rows' seconds, or their numbers over the rate where a converter has written anything else."""
        steps = np.diff(given := given.astype(np.float64)) * self._fps
        sound = len(steps) and steps.min() > 0.01 and 0.5 < np.median(steps) < 2 and 0 <= given[0] < 1e4
        return given if sound else np.arange(len(given)) / self._fps

    def _filmed(self, episode: Episode, path: Path, times: Any) -> Iterator[Any]:
        """For each row its own frame if the video has one for each, and else the frame at the row's time."""
        video, since = VideoFile(path), episode.since or 0.0
        frames = video.pictures(since + times[0] if episode.since and len(times) else 0.0)
        if episode.since is None and video.frame_count == len(times):
            times = np.arange(len(times)) * float(video.period)
        margin, frame = float(video.period) / 2, next(frames, None)
        for time in since + times:
            while frame and frame[0] / SECOND < time - margin:
                frame = next(frames, None)
            if not frame:
                self.damage = f"the video of episode {episode.number} ends before its rows do"
                return
            yield frame[1] if frame[0] / SECOND < time + 2 * margin else broken(f"{path.name} lacks the frame")

    def _stored(self, table: Any) -> Iterator[Any]:
        stream = ImageStream()
        for cell in table[self.image_topic]:
            image = cell.as_py() or {}
            file = EncodedImage("", image["bytes"]) if image.get("bytes") else read_picture(self.path / image["path"])
            yield stream(0, file)[0][1]


def _files(episode: Episode) -> list[Path]:
    return [episode.data, episode.video] if episode.video else [episode.data]


def _is_pointer(file: Path) -> bool:
    return file.is_file() and file.stat().st_size < 1024 and file.read_bytes().startswith(b"version https://git-lfs")
