"""Opens the files of a bag by what they hold, so that `metadata.yaml` may be missing or stale."""

import re
import shutil
import tempfile
import weakref
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from mil_hand_detection.errors import InputError
from mil_hand_detection.recordings.bags import mcap, ros1, sqlite
from mil_hand_detection.recordings.bags.storage import ZSTD_MAGIC, Storage, zstd

BAG_NAME = re.compile(r"[^.].*\.(mcap|db3|bag)(\.zstd|\.active)?", re.IGNORECASE)

_KINDS = {
    mcap.MAGIC: ("MCAP bag", mcap.Mcap),
    sqlite.MAGIC: ("sqlite3 bag", sqlite.Sqlite),
    ros1.MAGIC: ("ROS 1 bag", ros1.Ros1Bag),
}


class BagFiles:
    def __init__(self, path: Path, files: Sequence[Path]) -> None:
        self.kind = ""
        self.storages: list[Storage] = []
        self._lost = _missing(path)
        names = {file.name for file in files}
        for file in files:
            if file.suffix == ".zstd" and file.stem in names:  # The recorder stopped while it was compressing.
                continue
            plain = self._unpacked(file) if _head(file).startswith(ZSTD_MAGIC) else file
            head = _head(plain)
            if known := [kind for magic, kind in _KINDS.items() if head.startswith(magic)]:
                self.kind, storage = known[0]
                self.storages.append(storage(plain))
            else:
                self._lost.append(file.name)
        if not self.storages:
            raise InputError(f"{files[0]} is empty, or is not an MCAP, sqlite3 or ROS 1 bag")

    def damage(self) -> str | None:
        names = [storage.path.name for storage in self.storages if storage.damaged]
        faults = [f"{name} is cut off or damaged" for name in names]
        return "; ".join(faults + [f"{name} is missing or unreadable" for name in self._lost]) or None

    def _unpacked(self, file: Path) -> Path:
        """A temporary copy of as much of a compressed file as can be unpacked."""
        folder = tempfile.mkdtemp(prefix="mil-hand-")
        weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
        target = Path(folder, file.stem)
        with zstd.open(file) as packed, target.open("wb") as plain, suppress(zstd.ZstdError, EOFError):
            while block := packed.read1(2**22):
                plain.write(block)
        return target


def is_bag(file: Path) -> bool:
    return file.is_file() and _head(file).startswith(tuple(_KINDS))


def _head(file: Path) -> bytes:
    with file.open("rb") as stream:
        return stream.read(16)


def _missing(folder: Path) -> list[str]:
    """The files that a folder's metadata lists and the folder lacks."""
    with suppress(OSError, YAMLError, KeyError, TypeError):
        metadata = YAML(typ="safe").load((folder / "metadata.yaml").read_bytes())["rosbag2_bagfile_information"]
        names = [Path(name).name for name in metadata["relative_file_paths"]]
        if any((folder / name).exists() for name in names):  # If none does, the files were renamed.
            return [name for name in names if not (folder / name).exists()]
    return []
