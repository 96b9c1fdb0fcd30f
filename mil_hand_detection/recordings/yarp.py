"""The output of `yarpdatadumper`: a folder for each port, with info.log, data.log and any images."""

import heapq
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path

import numpy as np

from mil_hand_detection.config.icub import JOINT_NAMES
from mil_hand_detection.data import SECOND, Joints
from mil_hand_detection.errors import InputError
from mil_hand_detection.recordings.media import IMAGE_SUFFIXES, read_picture
from mil_hand_detection.recordings.recording import Recording, Shot, Timed, choose, choose_camera
from mil_hand_detection.recordings.stamps import StampRepair


@dataclass(frozen=True)
class _Dump:
    folder: Path
    port: str
    images: bool
    times: int
    """Times on each line: the sender's, the dumper's, or both."""

    @classmethod
    def read(cls, folder: Path) -> "_Dump":
        info = (folder / "info.log").read_text(errors="replace")
        port = re.search(r"^\[[\d.]+\] (\S+) \[connected\]", info, re.MULTILINE)
        name = port[1] if port else f"/{folder.resolve().name}/state:o"
        return cls(folder, name, "Type: Bottle" not in info, 2 if "tx+rx" in info else 1)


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
        self._dumps = {
            (f.relative_to(path).as_posix() if f != path else f.resolve().name): _Dump.read(f) for f in folders
        }
        self.files = [file for folder in folders for file in folder.iterdir() if _is_dumped(file)]
        if not (cameras := [name for name, dump in self._dumps.items() if dump.images]):
            raise InputError(f"{path} holds no dump of images; give the folder that holds those of camera and encoders")
        by_port = {dump.port: name for name, dump in reversed(self._dumps.items())}
        ports = [dump.port for dump in self._dumps.values()]
        if image_topic and ports.count(image_topic) == 1:
            image_topic = by_port[image_topic]
        self.image_topic = choose_camera(path, cameras, image_topic)

        bottles = [name for name, dump in self._dumps.items() if not dump.images]
        encoders = [by_port[port] for port in sorted(by_port) if port.endswith("/state:o") and by_port[port] in bottles]
        wanted = [by_port.get(topic, topic) for topic in joint_topics]
        self.joint_topics = choose(path, "joint", bottles, wanted) if wanted else encoders
        self.frame_count = sum(1 for _ in self._lines(self.image_topic))

    def timed(self, joints: bool = True) -> Iterator[Timed]:
        self.repaired_stamps = self.unreadable_joints = 0
        streams = [*(self._joints(topic) for topic in self.joint_topics if joints), self._shots()]
        return heapq.merge(*streams, key=lambda timed: timed[0])

    def _shots(self) -> Iterator[Timed]:
        folder = self._dumps[self.image_topic].folder
        for index, (arrival, stamp, payload) in enumerate(self._lines(self.image_topic)):
            yield arrival, Shot(stamp, index, read_picture(folder / Path(payload[0]).name))

    def _joints(self, topic: str) -> Iterator[Timed]:
        words = self._dumps[topic].port.strip("/").split("/")
        part = next((word for word in words if word in JOINT_NAMES), words[max(0, len(words) - 2)])
        names = JOINT_NAMES.get(part, ())
        for arrival, stamp, payload in self._lines(topic):
            try:
                degrees = np.array(payload, np.float64)
            except ValueError:
                self.unreadable_joints += 1
                continue
            names += tuple(f"{part}_{axis}" for axis in range(len(names), len(degrees)))
            yield arrival, Joints(stamp, names[: len(degrees)], np.radians(degrees))

    def _lines(self, topic: str) -> Iterator[tuple[int, int, list[str]]]:
        """Each whole line's time of arrival, stamp and payload. Its sequence number is of no use."""
        dump, repair = self._dumps[topic], StampRepair()
        with (dump.folder / "data.log").open(errors="replace") as log:
            for line in filter(str.strip, log):
                words = line.split()
                times, payload = words[1 : 1 + dump.times], words[1 + dump.times :]
                if line.endswith("\n") and payload and all(re.fullmatch(r"-?\d+(\.\d*)?", time) for time in times):
                    sent, arrival = (max(0, int(Decimal(time) * SECOND)) for time in (times[0], times[-1]))
                    stamp = repair(sent, arrival)
                    self.repaired_stamps += stamp != sent
                    yield arrival, stamp, payload
                else:
                    self.damage = f"{topic}/data.log is cut off or damaged"


def _is_dumped(file: Path) -> bool:
    return file.suffix in (".log", *IMAGE_SUFFIXES)
