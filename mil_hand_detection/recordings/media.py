"""A video or a folder of images, with tables of joints and of the frames' stamps."""

import heapq
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

from mil_hand_detection.data import SECOND
from mil_hand_detection.errors import InputError
from mil_hand_detection.recordings.compressed_images import is_deep
from mil_hand_detection.recordings.image_names import natural, series, stamps_in
from mil_hand_detection.recordings.image_stream import with_pictures
from mil_hand_detection.recordings.images import EncodedImage, broken
from mil_hand_detection.recordings.joint_stream import with_joints
from mil_hand_detection.recordings.recording import Recording, Shot, Timed, UnusableJoints
from mil_hand_detection.recordings.stamps import ASSUMED_RATE, format_stamp
from mil_hand_detection.recordings.tables.joints import JointTable
from mil_hand_detection.recordings.tables.table import Table
from mil_hand_detection.recordings.topics import cameras, choose_camera

IMAGE_SUFFIXES = (".jpg", ".jpeg", ".png", ".ppm", ".pgm", ".bmp", ".tif", ".tiff", ".webp")

_SAME_CLOCK = 3600 * SECOND
"""Joints that begin further than this from the first frame are on another clock."""


@dataclass(frozen=True)
class MediaOptions:
    joints: Path | None
    joint_topics: Sequence[str]
    fps: float | None


class Media(Recording):
    """`folder`, if given, is where `joints.csv` and `frames.csv` are looked for."""

    def __init__(self, path: Path, kind: str, folder: Path | None, options: MediaOptions) -> None:
        super().__init__(path, kind)
        self._options = options
        self._joints = options.joints or _beside(folder, "joints")
        self._frames = None if options.fps else _beside(folder, "frames")
        self._listed = _listed_stamps(self._frames) if self._frames else None
        self.files = [file for file in (self._joints, self._frames) if file]
        self.joint_topics = [self._joints.name] if self._joints else []
        self.joint_hint = "give a table of them with --joints"

    @abstractmethod
    def _pictures(self) -> Iterator[tuple[int, Any]]:
        """Each picture with the stamp that it has if neither a table nor a rate is given."""

    def timed(self, joints: bool = True) -> Iterator[Timed]:
        streams = [with_pictures((shot.stamp, shot) for shot in self._shots())]
        if joints and self._joints:
            streams.insert(0, self._joint_rows(JointTable(self._joints, self._options.joint_topics)))
        return heapq.merge(*streams, key=lambda timed: timed[0])

    def _check_count(self, count: int) -> None:
        if self._listed is not None and len(self._listed) != count:
            raise InputError(f"{self._frames} has {len(self._listed)} stamps, but {self.path} has {count} frames")

    def _shots(self) -> Iterator[Shot]:
        fps = self._options.fps
        for index, (stamp, picture) in enumerate(self._pictures()):
            if self._listed is not None:
                if index == len(self._listed):
                    raise InputError(f"{self._frames} has {index} stamps, but {self.path} has more frames")
                stamp = self._listed[index]
            yield Shot(round(index * SECOND / fps) if fps else stamp, index, picture)

    def _joint_rows(self, table: JointTable) -> Iterator[Timed]:
        start = next((shot.stamp for shot in self._shots()), 0)
        stamps = self.stamps() if table.table.key == "frame" else None
        rows = with_joints(self, lambda: ((message.stamp, message) for message in table.read(stamps, start)))
        last, first = start, next(rows, None)
        if not first:
            raise UnusableJoints(f"{self._joints} has no row of joints")
        if abs(first[0] - start) > _SAME_CLOCK:
            raise InputError(
                f"the joints in {self._joints} begin at {format_stamp(first[0])} s and the frames at "
                f"{format_stamp(start)} s; count both from 0, or list the frames' stamps in frames.csv"
            )
        for last, joints in chain([first], rows):
            yield last, joints
        if table.table.text.cut:
            reach = f"{(last - start) / SECOND:.1f} s"
            self.notes["cut table"] = f"{self._joints} is cut off; read its whole rows, as far as {reach}"


class Video(Media):
    def __init__(self, path: Path, folder: Path | None, options: MediaOptions) -> None:
        from mil_hand_detection.recordings.video import VideoFile

        super().__init__(path, "video", folder, options)
        self.files.append(path)
        self._video = VideoFile(path)
        if count := self._video.frame_count:
            self.frame_count = count
            self._check_count(count)

    def _pictures(self) -> Iterator[tuple[int, Any]]:
        yield from self._video.pictures()
        self.damage = self._video.damage


class ImageFolder(Media):
    """One series of images, in the order of the numbers in their names. Dates and decimal seconds are stamps."""

    def __init__(self, path: Path, files: Sequence[Path], wanted: str | None, options: MediaOptions) -> None:
        super().__init__(path, "image folder", path, options)
        found = series(files)
        images = found.get("*") or found[self._choose_series(found, wanted)]
        if others := sorted(set(files) - set(images)):
            self.notes["series"] = f"images of another series left out: {len(others)}, such as {others[0].name}"
        images = sorted(images, key=lambda image: natural(image.name))
        stamps = stamps_in(images)
        self._dated = stamps is not None
        stamps = stamps or [round(n * SECOND / ASSUMED_RATE) for n in range(len(images))]
        self._images = sorted(zip(stamps, images, strict=True))
        self.files += files
        self.frame_count = len(images)
        self._check_count(len(images))

    def _choose_series(self, found: dict[str, list[Path]], wanted: str | None) -> str:
        deep = {name: "16UC1" for name, images in found.items() if is_deep(read_picture(images[0]).data)}
        self.image_topic = choose_camera(self.path, sorted(found), wanted, cameras(found, deep) or cameras(found))
        return self.image_topic

    def _pictures(self) -> Iterator[tuple[int, Any]]:
        return ((stamp, read_picture(image)) for stamp, image in self._images)

    def _joint_rows(self, table: JointTable) -> Iterator[Timed]:
        if table.table.key == "stamp" and not (self._dated or self._options.fps or self._listed):
            raise InputError(
                f"the images in {self.path} have no times to match {self._joints}; give --fps or frames.csv"
            )
        return super()._joint_rows(table)


def read_picture(file: Path) -> EncodedImage:
    """A file that cannot be read becomes a broken frame."""
    try:
        return EncodedImage(file.suffix[1:].lower().replace("jpg", "jpeg"), file.read_bytes())
    except (OSError, ValueError):
        return broken(f"{file.name} is missing or cannot be read")


def _beside(folder: Path | None, name: str) -> Path | None:
    files = sorted(folder.iterdir()) if folder else []
    return next((file for file in files if file.name.lower() in (f"{name}.csv", f"{name}.csv.gz")), None)


def _listed_stamps(path: Path) -> list[int]:
    table = Table(path, "stamp")
    unit = table.stamp_unit()
    return [int(table.key_of(row) * unit) for row in table.rows()]
