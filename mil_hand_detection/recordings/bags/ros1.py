"""ROS 1 bags (format 2.0), whole or cut off.

`rosbags` refuses a bag that has no index, as a `.bag.active` has none, and so loses every frame of it.
"""

import io
import struct
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import BinaryIO

from mil_hand_detection.data import SECOND
from mil_hand_detection.recordings.bags.storage import MAX_BLOCK, Record, Storage, Topic, unpack

MAGIC = b"#ROSBAG V2.0\n"
_MESSAGE, _CHUNK, _CHUNK_INFO, _CONNECTION = b"\x02", b"\x05", b"\x06", b"\x07"
_ABOUT = (b"topic", b"type", b"message_definition")

Fields = dict[bytes, bytes]
Entry = tuple[Fields, bytes]
"""A record's header and content."""


class Ros1Bag(Storage):
    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._chunk = lru_cache(maxsize=4)(self._read_chunk)  # The readers of several topics share the work.
        with path.open("rb") as file:
            file.seek(len(MAGIC))
            header: Fields = next((fields for fields, _, _ in _walk(file)), {})
        index = _number(header, b"index_pos")
        if not 0 < index <= path.stat().st_size or self._find_topics(index) != _number(header, b"chunk_count"):
            self.damaged = True
            self._find_topics(len(MAGIC))

    def records(self, ids: set[int]) -> Iterator[Record]:
        for offset, entries in self._blocks(len(MAGIC)):
            for number, (fields, content) in enumerate(entries):
                if fields[b"op"] == _MESSAGE and _number(fields, b"conn") in ids:
                    nanoseconds, seconds = divmod(_number(fields, b"time"), 2**32)
                    yield Record((offset, number), seconds * SECOND + nanoseconds, content)

    def _find_topics(self, start: int) -> int:
        """Read from `start` on, and count the chunks that the index describes."""
        counted: Counter[int] = Counter()
        stated: Counter[int] = Counter()
        chunks = 0
        for fields, content in (entry for _, entries in self._blocks(start) for entry in entries):
            if fields[b"op"] == _MESSAGE:
                counted[_number(fields, b"conn")] += 1
            elif fields[b"op"] == _CONNECTION:
                about = _fields(content) | fields
                name, kind, text = (about.get(key, b"").decode(errors="replace") for key in _ABOUT)
                self.topics[_number(fields, b"conn")] = Topic(name, kind, "ros1", definition=text)
            elif fields[b"op"] == _CHUNK_INFO and len(content) % 8 == 0:
                stated.update(dict(struct.iter_unpack("<II", content)))
                chunks += 1
        for key, topic in self.topics.items():
            topic.count = (counted or stated)[key]
        return chunks

    def _blocks(self, start: int) -> Iterator[tuple[int, list[Entry]]]:
        """The offset and the records of each chunk, and of each record outside one."""
        with self.path.open("rb") as file:
            file.seek(start)
            for fields, offset, length in _walk(file):
                if fields[b"op"] == _CHUNK:
                    compression = fields.get(b"compression", b"").decode(errors="replace")
                    # The chunk that was being written still has length 0, and runs to the end of the file.
                    yield offset, self._chunk(offset, length or MAX_BLOCK, compression, _number(fields, b"size"))
                    if not length:
                        return
                elif fields[b"op"] in (_CONNECTION, _CHUNK_INFO) and len(content := file.read(length)) == length:
                    yield offset, [(fields, content)]
            self.damaged |= file.tell() != self.path.stat().st_size

    def _read_chunk(self, offset: int, length: int, compression: str, size: int) -> list[Entry]:
        with self.path.open("rb") as file:
            file.seek(offset)
            content = unpack(file.read(min(length, self.path.stat().st_size)), compression)
        self.damaged |= len(content) != size
        inner = io.BytesIO(content)
        return [(fields, body) for fields, _, length in _walk(inner) if len(body := inner.read(length)) == length]


def _walk(file: BinaryIO) -> Iterator[tuple[Fields, int, int]]:
    """Each record's header, and its content's offset and length, with the file placed at that content."""
    while 0 < (size := int.from_bytes(file.read(4), "little")) < 2**20:
        header = file.read(size + 4)
        fields, length = _fields(header[:size]), int.from_bytes(header[size:], "little")
        if len(header) < size + 4 or b"op" not in fields or length > MAX_BLOCK:
            return
        offset = file.tell()
        yield fields, offset, length
        file.seek(offset + length)


def _fields(header: bytes) -> Fields:
    fields, offset = {}, 0
    while offset < len(header):
        end = offset + 4 + int.from_bytes(header[offset : offset + 4], "little")
        name, _, value = header[offset + 4 : end].partition(b"=")
        fields[name], offset = value, end
    return fields


def _number(fields: Fields, name: bytes) -> int:
    return int.from_bytes(fields.get(name, b""), "little")
