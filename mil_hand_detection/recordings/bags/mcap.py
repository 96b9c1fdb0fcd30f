"""MCAP files of ROS 2 or ROS 1 messages, through the `mcap` library.

The library drops a chunk that is cut off, which holds the last few seconds. Only its front is recovered here.
"""

import io
import struct
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from mcap.data_stream import ReadDataStream
from mcap.exceptions import McapError
from mcap.opcode import Opcode
from mcap.reader import SeekingReader
from mcap.records import Channel, Chunk, McapRecord, Message, Schema
from mcap.stream_reader import StreamReader, breakup_chunk
from zstandard import ZstdError

from mil_hand_detection.recordings.bags.storage import MAX_BLOCK, Record, Storage, Topic, unpack

MAGIC = b"\x89MCAP0\r\n"
_DAMAGE = (McapError, ZstdError, struct.error, ValueError, RuntimeError, OSError, OverflowError, MemoryError)


class Mcap(Storage):
    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._chunk = lru_cache(maxsize=4)(self._read_chunk)  # The readers of several topics share the work.
        with suppress(*_DAMAGE), path.open("rb") as file:
            if (summary := SeekingReader(file, record_size_limit=MAX_BLOCK).get_summary()) and summary.statistics:
                self._name_topics(summary.schemas, summary.channels, summary.statistics.channel_message_counts)
        if not self.topics or not all(topic.type for topic in self.topics.values()):
            self._scan_topics()

    def records(self, ids: set[int]) -> Iterator[Record]:
        for place, record in self._all_records():
            if isinstance(record, Message) and record.channel_id in ids:
                yield Record(place, record.log_time, record.data)

    def _scan_topics(self) -> None:
        schemas, channels, counts = {}, {}, Counter[int]()
        for _, record in self._all_records():
            if isinstance(record, Message):
                counts[record.channel_id] += 1
            elif isinstance(record, Channel):
                channels[record.id] = record
            elif isinstance(record, Schema):
                schemas[record.id] = record
        self._name_topics(schemas, channels, counts)

    def _name_topics(
        self, schemas: Mapping[int, Schema], channels: Mapping[int, Channel], counts: Mapping[int, int]
    ) -> None:
        for key, channel in channels.items():
            schema = schemas.get(channel.schema_id)
            kind, text = (schema.name, schema.data.decode(errors="replace")) if schema else ("", "")
            self.topics[key] = Topic(channel.topic, kind, channel.message_encoding, counts.get(key, 0), text)

    def _all_records(self) -> Iterator[tuple[tuple[int, int], McapRecord]]:
        """Each record, inside a chunk or not, with its place in the file."""
        with self.path.open("rb") as file:
            offset = len(MAGIC)
            try:
                for record in StreamReader(file, emit_chunks=True, record_size_limit=MAX_BLOCK).records:
                    yield from self._chunk(offset) if isinstance(record, Chunk) else [((offset, 0), record)]
                    offset = file.tell()
            except _DAMAGE:
                self.damaged = True
                yield from self._chunk(offset)

    def _read_chunk(self, offset: int) -> list[tuple[tuple[int, int], McapRecord]]:
        """The whole records of the chunk at `offset`. A corrupt chunk has none."""
        records: list[McapRecord] = []
        try:
            with self.path.open("rb") as file:
                file.seek(offset)
                opcode, length = struct.unpack("<BQ", file.read(9))
                if opcode != Opcode.CHUNK:
                    return []
                chunk = Chunk.read(ReadDataStream(file))
            if offset + 9 + length <= self.path.stat().st_size:
                records = breakup_chunk(chunk, validate_crc=True)
            else:
                front = io.BytesIO(unpack(chunk.data, chunk.compression))
                records.extend(StreamReader(front, skip_magic=True, record_size_limit=MAX_BLOCK).records)
        except _DAMAGE:
            self.damaged = True
        return [((offset, number), record) for number, record in enumerate(records)]
