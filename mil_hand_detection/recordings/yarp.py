"""The output of `yarpdatadumper`: a folder for each port, with info.log, data.log and any images or video."""

import heapq
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from mil_hand_detection.config.icub import JOINT_NAMES
from mil_hand_detection.errors import InputError
from mil_hand_detection.recordings.bayer import as_mosaic, is_mosaic
from mil_hand_detection.recordings.image_stream import with_pictures
from mil_hand_detection.recordings.images import decode_full
from mil_hand_detection.recordings.joint_stream import Arrival, JointMessage, with_joints
from mil_hand_detection.recordings.media import IMAGE_SUFFIXES, read_picture
from mil_hand_detection.recordings.recording import Recording, Shot, Timed
from mil_hand_detection.recordings.stamps import StampRepair
from mil_hand_detection.recordings.topics import choose, choose_camera
from mil_hand_detection.recordings.yarp_dumps import Dump


def dump_folders(path: Path) -> list[Path]:
    """Dumpers are usually named after their port, which puts them a few folders down."""
    logs = (log for depth in range(5) for log in path.glob("*/" * depth + "data.log"))
    return sorted(log.parent for log in logs if log.with_name("info.log").exists())


class YarpDump(Recording):
    """A topic is a dump's folder or its port. Encoders are degrees without names, in the iCub's order."""

    def __init__(
        self, path: Path, folders: Sequence[Path], image_topic: str | None, joint_topics: Sequence[str]
    ) -> None:
        super().__init__(path, "yarpdatadumper folder")
        names = {(f.relative_to(path).as_posix() if f != path else f.resolve().name): f for f in folders}
        self._dumps = dumps = {name: Dump(folder, name) for name, folder in names.items()}
        self.files = [file for folder in folders for file in folder.iterdir() if _is_dumped(file)]
        if not (cameras := [name for name, dump in dumps.items() if dump.images]):
            raise InputError(f"{path} holds no dump of images; give the folder that holds those of camera and encoders")
        by_port = {dump.port: name for name, dump in reversed(dumps.items())}
        if image_topic and [dump.port for dump in dumps.values()].count(image_topic) == 1:
            image_topic = by_port[image_topic]
        self.image_topic = choose_camera(path, cameras, image_topic)

        bottles = [name for name, dump in dumps.items() if dump.numbers]
        encoders = [by_port[port] for port in sorted(by_port) if dumps[by_port[port]].encoders]
        stated = {dumps[name].part for name in encoders if dumps[name].port.endswith("/state:o")}
        encoders = [n for n in encoders if dumps[n].port.endswith("/state:o") or dumps[n].part not in stated]
        self.joint_topics = choose(path, "joint", bottles, [by_port.get(t, t) for t in joint_topics]) or encoders
        if bottles:
            self.joint_hint = f"choose the encoders with --joint-topic: {', '.join(bottles)}"
        self.frame_count = sum(1 for _ in self._lines(self.image_topic))

    def timed(self, joints: bool = True) -> Iterator[Timed]:
        return with_pictures(with_joints(self, self._merged) if joints and self.joint_topics else self._shots())

    def _merged(self) -> Iterator[Arrival]:
        return heapq.merge(self._shots(), *map(self._joints, self.joint_topics), key=_joints_first)

    def _shots(self) -> Iterator[tuple[int, Shot]]:
        self.repaired_stamps = 0
        dump, frames, mosaic = self._dumps[self.image_topic], None, None
        if dump.video:
            from mil_hand_detection.recordings.video import VideoFile

            frames = (picture for _, picture in VideoFile(dump.video).pictures())
        for index, (arrival, stamp, payload) in enumerate(self._lines(self.image_topic)):
            picture: Any = next(frames, None) if frames else read_picture(dump.folder / Path(payload[0]).name)
            if not picture:
                self.damage = f"the video in {self.image_topic} is cut off"
                return
            with suppress(InputError):  # A broken frame is counted where it is decoded for use.
                mosaic = is_mosaic(decode_full(picture)) if mosaic is None else mosaic
                if mosaic:
                    self.notes["bayer"] = f"{self.image_topic} is raw Bayer, and is read in the iCub's order, GRBG"
                    picture = as_mosaic(decode_full(picture))
            yield arrival, Shot(stamp, index, picture)

    def _joints(self, topic: str) -> Iterator[Arrival]:
        part = self._dumps[topic].part
        names = JOINT_NAMES.get(part, ())
        for arrival, stamp, payload in self._lines(topic):
            angles = None
            with suppress(ValueError):  # On stateExt:o, the positions are the first of several lists.
                angles = np.radians(np.array(" ".join(payload).lstrip("(").partition(")")[0].split(), np.float64))
            count = 0 if angles is None else len(angles)
            names += tuple(f"{part}_{axis}" for axis in range(len(names), count))
            yield arrival, JointMessage(topic, stamp, names[:count], angles)

    def _lines(self, topic: str) -> Iterator[tuple[int, int, list[str]]]:
        dump, repair = self._dumps[topic], StampRepair()
        for arrival, sent, payload in dump.lines():
            stamp = repair(sent, arrival)
            self.repaired_stamps += stamp != sent
            yield arrival, stamp, payload
        if dump.cut:
            self.damage = f"{topic}/data.log is cut off or damaged"


def _joints_first(arrival: Arrival) -> tuple[int, bool]:
    return arrival[0], isinstance(arrival[1], Shot)


def _is_dumped(file: Path) -> bool:
    return file.suffix in (".log", *IMAGE_SUFFIXES) or file.stem == "video"
