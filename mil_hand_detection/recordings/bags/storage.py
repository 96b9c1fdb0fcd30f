"""What the three kinds of bag file share.

They are read from front to back, not through their index: a recorder that loses power writes none,
and an index sorts by time, which would shuffle the runs before and after a simulator's reset.
"""

import bz2
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import lz4.frame

if sys.version_info >= (3, 14):
    from compression import zstd as zstd
else:
    from backports import zstd as zstd

ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
MAX_BLOCK = 2**30
"""Most bytes in a message or a chunk, once unpacked."""

_DECOMPRESSORS: dict[str, Callable[[], Any]] = {
    "zstd": zstd.ZstdDecompressor,
    "lz4": lz4.frame.LZ4FrameDecompressor,
    "bz2": bz2.BZ2Decompressor,
}


@dataclass
class Topic:
    """`encoding` is `cdr`, `ros1`, or one that cannot be read. `definition` is the text of the type, if known."""

    name: str
    type: str
    encoding: str
    count: int = 0
    definition: str = ""


class Record(NamedTuple):
    """A serialised message. `place` grows through the file; `time` is when it was recorded."""

    place: tuple[int, ...]
    time: int
    data: bytes | memoryview


class Storage(ABC):
    """One file of a bag."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.topics: dict[int, Topic] = {}
        self.damaged = False

    @abstractmethod
    def records(self, ids: set[int]) -> Iterator[Record]:
        """Every whole message with these keys of `topics`, in the file's order."""


def unpack(data: bytes | memoryview, compression: str) -> bytes | memoryview:
    """As much as can be unpacked: the front of a chunk that is cut short, nothing of a corrupt one."""
    if compression in ("", "none"):
        return data
    try:
        return bytes(_DECOMPRESSORS[compression]().decompress(data, MAX_BLOCK))
    except (KeyError, zstd.ZstdError, RuntimeError, OSError, EOFError):
        return b""
