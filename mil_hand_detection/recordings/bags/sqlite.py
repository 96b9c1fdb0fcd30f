"""rosbag2's sqlite3 files, through SQLite, or page by page where SQLite and `rosbags` refuse one that is cut off."""

import sqlite3
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from mil_hand_detection.recordings.bags.sqlite_pages import table_rows
from mil_hand_detection.recordings.bags.storage import Record, Storage, Topic

MAGIC = b"SQLite format 3\0"
_DAMAGE = (sqlite3.DatabaseError, UnicodeDecodeError)


class Sqlite(Storage):
    def __init__(self, path: Path) -> None:
        super().__init__(path)
        try:
            rows = self._query("SELECT id, name, type FROM topics")
            self.topics = {key: Topic(str(name), str(kind), "cdr") for key, name, kind in rows}
            counts = dict(self._query("SELECT topic_id, count(*) FROM messages GROUP BY topic_id"))
            self.damaged = not counts.keys() <= self.topics.keys()
        except _DAMAGE:
            self.damaged = True
            counts = self._salvage_topics()
        definitions = {}
        with suppress(*_DAMAGE):  # Before Iron, bags had none.
            definitions = dict(self._query("SELECT topic_type, encoded_message_definition FROM message_definitions"))
        for key, topic in self.topics.items():
            topic.count, topic.definition = counts.get(key, 0), str(definitions.get(topic.type, ""))

    def records(self, ids: set[int]) -> Iterator[Record]:
        last = -1
        if not self.damaged:
            query = (
                f"SELECT id, timestamp, data FROM messages WHERE topic_id IN ({','.join('?' * len(ids))}) ORDER BY id"
            )
            try:
                for last, time, data in self._query(query, *ids):
                    if isinstance(time, int) and isinstance(data, bytes):
                        yield Record((last,), time, data)
                return
            except _DAMAGE:
                self.damaged = True
        for key, row in table_rows(self.path):
            match row:
                case [None, int(topic), int(time), bytes(data)] if topic in ids and key > last:
                    yield Record((key,), time, data)

    def _query(self, query: str, *values: int) -> Iterator[Any]:
        # A recorder that was killed leaves its last messages in a write-ahead log, which `immutable` would ignore.
        mode = "mode=ro" if Path(f"{self.path}-wal").exists() else "immutable=1"
        uri = f"{self.path.resolve().as_uri()}?{mode}"
        with closing(sqlite3.connect(uri, uri=True, check_same_thread=False)) as database:
            yield from database.execute(query, values)

    def _salvage_topics(self) -> Counter[int]:
        """Tell the rows of `topics` and `messages` by their shape, and count the messages."""
        counts: Counter[int] = Counter()
        for key, row in table_rows(self.path):
            match row:
                case [None, str(name), str(kind), "cdr", *_]:
                    self.topics[key] = Topic(name, kind, "cdr")
                case [None, int(topic), int(), bytes()]:
                    counts[topic] += 1
        return counts
