"""A bag's topics, and their messages as `rosbags` deserialises them."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import Any

from rosbags.serde import SerdeError
from rosbags.typesys import Stores, TypesysError, get_types_from_msg, get_typestore

from mil_hand_detection.data import SECOND
from mil_hand_detection.recordings.bags.storage import ZSTD_MAGIC, Storage, Topic, unpack

_FOXGLOVE = "builtin_interfaces/Time timestamp\nstring frame_id\nuint8[] data\nstring format"
_DEFINITIONS = {
    "foxglove_msgs/msg/CompressedImage": _FOXGLOVE,
    "foxglove_msgs/msg/CompressedVideo": _FOXGLOVE,
    "ffmpeg_image_transport_msgs/msg/FFMPEGPacket": "std_msgs/Header header\nint32 width\nint32 height\n"
    "string encoding\nuint64 pts\nuint8 flags\nbool is_bigendian\nuint8[] data",
}
"""Of the types outside ROS's own, for bags that do not define them."""
_UNREADABLE = (SerdeError, AssertionError, IndexError, ValueError, KeyError)


@dataclass(slots=True)
class Message:
    """`run` counts the times that the recorder's clock has jumped back. `content` is None if unreadable."""

    place: tuple[int, ...]
    run: int
    time: int
    content: Any


class BagTopics:
    def __init__(self, storages: list[Storage]) -> None:
        self._storages = storages
        self._topics = {topic.name: topic for file in storages for topic in file.topics.values() if topic.count}
        self._parts: dict[str, list[int]] = {}
        self.copies: dict[str, str] = {}
        """The files that were left out of some topic, each with the one that it repeats."""

    def of_type(self, *types: str) -> list[str]:
        readable = (topic for topic in self._topics.values() if topic.encoding in ("cdr", "ros1"))
        return sorted(topic.name for topic in readable if _type(topic) in types)

    def described(self) -> str:
        """Every topic with its type, and the encodings that cannot be read."""
        listed = ", ".join(f"{name} ({topic.type})" for name, topic in sorted(self._topics.items())) or "empty"
        others = sorted({topic.encoding for topic in self._topics.values()} - {"cdr", "ros1"})
        unreadable = f"only ROS messages can be read, not {' or '.join(others)}, and " if others else ""
        return f"{unreadable}its topics are {listed}"

    def count(self, name: str) -> int:
        counts = self._counts(name)
        return sum(counts[number] for number in self._files(name))

    def first(self, name: str) -> Any:
        return next((message.content for message in self.messages(name) if message.content), None)

    def messages(self, name: str, files: list[int] | None = None) -> Iterator[Message]:
        run = last = 0
        for number in files or self._files(name):
            storage, missing = self._storages[number], self._counts(name)[number]
            topics = {key: topic for key, topic in storage.topics.items() if topic.name == name}
            topic = topics[min(topics)]
            read = _reader(_type(topic), topic.encoding == "ros1", topic.definition)
            for place, time, data in storage.records(set(topics)):
                run, last, missing = run + (time < last - SECOND // 2), time, missing - 1
                yield Message((number, *place), run, time, read(data))
            storage.damaged |= missing > 0

    def _counts(self, name: str) -> Counter[int]:
        files = enumerate(self._storages)
        return +Counter({n: sum(t.count for t in file.topics.values() if t.name == name) for n, file in files})

    def _files(self, name: str) -> list[int]:
        """Those that hold the topic. Of files that begin with the same message, as a backup does, the fullest."""
        if name not in self._parts:
            counts = self._counts(name)
            originals: dict[Any, int] = {}
            for number in sorted(counts, key=lambda n: (-counts[n], len(self._storages[n].path.name))):
                first = next(self.messages(name, [number]), None) if len(counts) > 1 else None
                original = originals.setdefault(_identity(first) if first else number, number)
                if original != number and counts[number] > 1:  # Each part of a split bag repeats a latched message.
                    self.copies[self._storages[number].path.name] = self._storages[original].path.name
            self._parts[name] = sorted(originals.values())
        return self._parts[name]


def _type(topic: Topic) -> str:
    return topic.type.replace("/msg/", "/").replace("/", "/msg/")


def _identity(message: Message) -> tuple[int, int]:
    values = getattr(message.content, "data", getattr(message.content, "position", ""))
    return message.time, hash(values if isinstance(values, str) else values.tobytes())


@cache
def _reader(kind: str, ros1: bool, definition: str) -> Callable[[bytes | memoryview], Any]:
    store = get_typestore(Stores.ROS1_NOETIC if ros1 else Stores.ROS2_JAZZY)
    for text in filter(None, (definition, _DEFINITIONS[kind]) if kind in _DEFINITIONS else ()):
        with suppress(TypesysError):
            store.register({name: t for name, t in get_types_from_msg(text, kind).items() if name not in store.types})

    def read(data: bytes | memoryview) -> Any:
        with suppress(*_UNREADABLE):
            if not ros1:
                return store.deserialize_cdr(unpack(data, "zstd") if data[:4] == ZSTD_MAGIC else data, kind)
            return store.deserialize_ros1(data, kind)
        with suppress(*_UNREADABLE):  # RealSense Viewer writes a float after the last field of an Image.
            return store.deserialize_ros1(data[:-4], kind) if ros1 else None
        return None

    return read
