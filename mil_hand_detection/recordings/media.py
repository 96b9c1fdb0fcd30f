"""A video or a folder of images, with tables of joints and of the frames' stamps."""

import heapq
import re
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import chain
from pathlib import Path
from typing import Any

from mil_hand_detection.data import SECOND, Joints
from mil_hand_detection.errors import InputError
from mil_hand_detection.recordings.images import EncodedImage
from mil_hand_detection.recordings.recording import Recording, Shot, Timed
from mil_hand_detection.recordings.stamps import format_stamp
from mil_hand_detection.recordings.tables.joints import JointTable
from mil_hand_detection.recordings.tables.table import Table, epoch_unit

IMAGE_SUFFIXES = (".jpg", ".jpeg", ".png", ".ppm", ".pgm", ".bmp", ".tif", ".tiff", ".webp")
ASSUMED_RATE = 15.0
"""Frames a second of a folder of images that says nothing about time."""

_SAME_CLOCK = 3600 * SECOND
"""Joints that begin further than this from the first frame are on another clock."""


class Media(Recording):
    """`folder`, if given, is where `joints.csv` and `frames.csv` are looked for."""

    def __init__(self, path: Path, kind: str, folder: Path | None, joints: Path | None, fps: float | None) -> None:
        super().__init__(path, kind)
        self._fps = fps
        self._joints = joints or _beside(folder, "joints")
        self._frames = None if fps else _beside(folder, "frames")
        self._listed = _listed_stamps(self._frames) if self._frames else None
        self.files = [file for file in (self._joints, self._frames) if file]
        self.joint_topics = [self._joints.name] if self._joints else []

    @abstractmethod
    def _pictures(self) -> Iterator[tuple[int, Any]]:
        """Each picture with the stamp that it has if neither a table nor a rate is given."""

    def timed(self, joints: bool = True) -> Iterator[Timed]:
        streams: list[Iterator[Shot | Joints]] = [self._shots()]
        if joints and self._joints:
            streams.insert(0, self._joint_rows(JointTable(self._joints)))
        return ((item.stamp, item) for item in heapq.merge(*streams, key=lambda item: item.stamp))

    def _check_count(self, count: int) -> None:
        if self._listed is not None and len(self._listed) != count:
            raise InputError(f"{self._frames} has {len(self._listed)} stamps, but {self.path} has {count} frames")

    def _shots(self) -> Iterator[Shot]:
        for index, (stamp, picture) in enumerate(self._pictures()):
            if self._listed is not None:
                if index == len(self._listed):
                    raise InputError(f"{self._frames} has {index} stamps, but {self.path} has more frames")
                stamp = self._listed[index]
            yield Shot(round(index * SECOND / self._fps) if self._fps else stamp, index, picture)

    def _joint_rows(self, table: JointTable) -> Iterator[Joints]:
        rows = table.read(self.stamps)
        first, shot = next(rows, None), next(self._shots(), None)
        if first and shot and abs(first.stamp - shot.stamp) > _SAME_CLOCK:
            raise InputError(
                f"the joints in {self._joints} begin at {format_stamp(first.stamp)} s and the frames at "
                f"{format_stamp(shot.stamp)} s; count both from 0, or list the frames' stamps in frames.csv"
            )
        return chain([first] if first else [], rows)


class ImageFolder(Media):
    """Images in the order of the numbers in their names. Names that are dates, as numbers, are stamps."""

    def __init__(self, path: Path, images: Sequence[Path], joints: Path | None, fps: float | None) -> None:
        super().__init__(path, "image folder", path, joints, fps)
        numbers = [Decimal(found[0]) for image in images if (found := re.search(r"\d{9,}(\.\d+)?", image.stem))]
        unit = epoch_unit(numbers) if len(set(numbers)) == len(images) else None
        self._dated = unit is not None
        stamps = (
            [int(n * unit) for n in numbers] if unit else [round(n * SECOND / ASSUMED_RATE) for n in range(len(images))]
        )
        self._images = sorted(zip(stamps, images, strict=True))
        self.files += images
        self.frame_count = len(images)
        self._check_count(len(images))

    def _pictures(self) -> Iterator[tuple[int, Any]]:
        return ((stamp, read_picture(image)) for stamp, image in self._images)

    def _joint_rows(self, table: JointTable) -> Iterator[Joints]:
        if table.table.key == "stamp" and not (self._dated or self._fps or self._listed):
            raise InputError(
                f"the images in {self.path} have no times to match {self._joints}; give --fps or frames.csv"
            )
        return super()._joint_rows(table)


def read_picture(file: Path) -> EncodedImage:
    """A file that cannot be read becomes a broken frame."""
    try:
        return EncodedImage(file.suffix[1:].lower().replace("jpg", "jpeg"), file.read_bytes())
    except (OSError, ValueError):
        return EncodedImage("", b"")


def _beside(folder: Path | None, name: str) -> Path | None:
    files = sorted(folder.iterdir()) if folder else []
    return next((file for file in files if file.name.lower() in (f"{name}.csv", f"{name}.csv.gz")), None)


def _listed_stamps(path: Path) -> list[int]:
    table = Table(path, "stamp")
    unit = table.stamp_unit()
    return [int(table.key_of(row) * unit) for row in table.rows()]
