"""MCAP files (https://mcap.dev/spec) of ROS 2 or ROS 1 messages, whole or cut off."""

import io
import struct
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import BinaryIO

from mil_hand_detection.recordings.storage import MAX_BLOCK, Record, Storage, Topic, unpack

MAGIC = b"\x89MCAP0\r\n"
_FOOTER, _SCHEMA, _CHANNEL, _MESSAGE, _CHUNK, _STATISTICS = 2, 3, 4, 5, 6, 11
_PREFIX = struct.Struct("<BQ")
_MESSAGE_HEAD = struct.Struct("<H4xQ8x")

Entry = tuple[int, bytes]
"""A record's kind and content."""


class Mcap(Storage):
    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._chunk = lru_cache(maxsize=4)(self._read_chunk)  # The readers of several topics share the work.
        with path.open("rb") as file:
            file.seek(max(0, path.stat().st_size - 37))
            footer = file.read()
            self.damaged = len(footer) < 37 or footer[0] != _FOOTER or not footer.endswith(MAGIC)
        summary = 0 if self.damaged else int.from_bytes(footer[9:17], "little")
        if not (0 < summary < path.stat().st_size and self._find_topics(summary)):
            self._find_topics(len(MAGIC))

    def records(self, ids: set[int]) -> Iterator[Record]:
        for offset, entries in self._blocks(len(MAGIC)):
            for number, (kind, content) in enumerate(entries):
                if kind == _MESSAGE and len(content) >= _MESSAGE_HEAD.size:
                    channel, time = _MESSAGE_HEAD.unpack_from(content)
                    if channel in ids:
                        yield Record((offset, number), time, memoryview(content)[_MESSAGE_HEAD.size :])

    def _find_topics(self, start: int) -> bool:
        """Read from `start` on, and say whether that told every topic's type and count."""
        schemas: dict[int, str] = {}
        counted: Counter[int] = Counter()
        stated: dict[int, int] = {}
        for kind, content in (entry for _, entries in self._blocks(start) for entry in entries):
            with suppress(struct.error):
                (key,) = struct.unpack_from("<H", content)
                if kind == _MESSAGE:
                    counted[key] += 1
                elif kind == _SCHEMA:
                    schemas[key] = _text(content, 2)[0]
                elif kind == _CHANNEL:
                    name, end = _text(content, 4)
                    schema = schemas.get(int.from_bytes(content[2:4], "little"), "")
                    self.topics[key] = Topic(name, schema, _text(content, end)[0] == "ros1")
                elif kind == _STATISTICS:
                    stated = dict(
                        struct.iter_unpack("<HQ", content[46 : 46 + int.from_bytes(content[42:46], "little")])
                    )
        for key, topic in self.topics.items():
            topic.count = (counted or stated).get(key, 0)
        return bool(stated) and all(key in self.topics and self.topics[key].type for key in stated)

    def _blocks(self, start: int) -> Iterator[tuple[int, list[Entry]]]:
        """The offset and the records of each chunk, and of each record outside one."""
        with self.path.open("rb") as file:
            file.seek(start)
            for kind, offset, length in _walk(file):
                if kind == _FOOTER:
                    return
                if kind == _CHUNK:
                    yield offset, self._chunk(offset, length)
                elif kind in (_SCHEMA, _CHANNEL, _MESSAGE, _STATISTICS) and len(body := file.read(length)) == length:
                    yield offset, [(kind, body)]
        self.damaged = True

    def _read_chunk(self, offset: int, length: int) -> list[Entry]:
        with self.path.open("rb") as file:
            file.seek(offset)
            chunk = file.read(length)
        try:
            size, checksum = struct.unpack_from("<QI", chunk, 16)
            compression, end = _text(chunk, 28)
        except struct.error:
            self.damaged = True
            return []
        content = unpack(memoryview(chunk)[end + 8 :], compression)
        if len(content) != size:
            self.damaged = True
        elif checksum and zlib.crc32(content) != checksum:
            self.damaged = True
            return []
        inner = io.BytesIO(content)
        return [(kind, body) for kind, _, length in _walk(inner) if len(body := inner.read(length)) == length]


def _walk(file: BinaryIO) -> Iterator[tuple[int, int, int]]:
    """Each record's kind, offset and length, with the file placed at its content."""
    while len(prefix := file.read(_PREFIX.size)) == _PREFIX.size:
        kind, length = _PREFIX.unpack(prefix)
        if kind == 0 or length > MAX_BLOCK:
            return
        offset = file.tell()
        yield kind, offset, length
        file.seek(offset + length)


def _text(content: bytes, offset: int) -> tuple[str, int]:
    """The string at `offset`, and where it ends."""
    end = offset + 4 + struct.unpack_from("<I", content, offset)[0]
    return content[offset + 4 : end].decode(errors="replace"), end
