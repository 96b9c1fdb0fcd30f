"""One port's folder of `yarpdatadumper`. A dumper that was killed leaves info.log empty, so data.log decides."""

import re
from collections.abc import Iterator
from decimal import Decimal
from itertools import islice, pairwise
from pathlib import Path

from mil_hand_detection.config.icub import JOINT_NAMES
from mil_hand_detection.data import SECOND
from mil_hand_detection.recordings.media import IMAGE_SUFFIXES
from mil_hand_detection.recordings.topics import is_measured

_TIME = re.compile(r"-?\d+(\.\d*)?")
_FILE = re.compile(r"frame_\d+|\S+\.[a-z]+")
_NOT_ENCODERS = re.compile(r"cartesian|gaze|analog|inertial|imu|skin|wrench|force|torque|vel|acc|rpc")


class Dump:
    def __init__(self, folder: Path, name: str) -> None:
        self.folder, self.cut = folder, False
        info = (folder / "info.log").read_text(errors="replace")
        connected = re.search(r"^\[[\d.]+\] (\S+) \[connected\]", info, re.MULTILINE)
        self.port = connected[1] if connected else "/" + re.sub(r"_([oi])$", r":\1", name)
        self._named = bool(connected)
        with (folder / "data.log").open(errors="replace") as log:
            lines = [words for line in islice(log, 20) if len(words := line.split()) > 2 and line.endswith("\n")]
        file = next((word for word in lines[0][2:4] if _FILE.fullmatch(word)), "") if lines else ""
        self.video = next(folder.glob("video.*"), folder / "video.mkv") if file.startswith("frame_") else None
        self.images = bool(self.video) or file.lower().endswith(IMAGE_SUFFIXES) or "Type: Image" in info
        self.numbers = bool(lines) and not file and not self.images
        self._times = lines[0].index(file) - 1 if file else 1 + _has_two_times(lines, info)

    @property
    def part(self) -> str:
        """The iCub's part that the port or the folder is named for, or else the port's word for its part."""
        words = self.port.strip("/").split("/")
        for word in (*words, self.folder.name):
            plain = re.sub(r"[^a-z]+", "_", re.sub(r"(?<=[a-z])(?=[A-Z])", "_", word).lower())
            if part := next((part for part in JOINT_NAMES if f"_{part}_" in f"_{plain}_"), None):
                return part
        return words[max(0, len(words) - 2)]

    @property
    def encoders(self) -> bool:
        port = self.port.lower()
        hinted = self.part in JOINT_NAMES or re.search(r"state|enc|joint|pos(?!e)", port) or not self._named
        return bool(self.numbers and hinted and is_measured(port) and not _NOT_ENCODERS.search(port))

    def lines(self) -> Iterator[tuple[int, int, list[str]]]:
        """Each whole line's time of arrival, stamp and payload. Its sequence number is of no use."""
        with (self.folder / "data.log").open(errors="replace") as log:
            for line in filter(str.strip, log):
                words = line.split()
                times, payload = words[1 : 1 + self._times], words[1 + self._times :]
                if line.endswith("\n") and payload and all(map(_TIME.fullmatch, times)):
                    sent, arrival = (max(0, int(Decimal(time) * SECOND)) for time in (times[0], times[-1]))
                    yield arrival, sent, payload
                else:
                    self.cut = True


def _has_two_times(lines: list[list[str]], info: str) -> bool:
    """`--txTime` on a port without stamps writes two as well. A time has six decimals, and is a date or grows."""
    if "tx+rx" in info or "Stamp: rx" in info or not all(re.fullmatch(r"\d+\.\d{6}", words[2]) for words in lines):
        return "tx+rx" in info
    sent, second = ([float(words[place]) for words in lines] for place in (1, 2))
    with_the_first = all(first <= 0 or 0 <= other - first < 1 for first, other in zip(sent, second, strict=True))
    return bool(lines) and (second[0] > 1e8 or (with_the_first and all(a < b for a, b in pairwise(second))))
