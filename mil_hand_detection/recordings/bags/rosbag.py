"""ROS 2 and ROS 1 bags in one file or many, read without ROS."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from itertools import chain, pairwise
from pathlib import Path
from typing import Any

import numpy as np
from rosbags.serde import SerdeError
from rosbags.typesys import Stores, get_typestore
from rosbags.typesys.store import Typestore

from mil_hand_detection.data import SECOND, Joints
from mil_hand_detection.errors import InputError
from mil_hand_detection.recordings.bags.files import BagFiles
from mil_hand_detection.recordings.bags.storage import ZSTD_MAGIC, unpack
from mil_hand_detection.recordings.images import EncodedImage
from mil_hand_detection.recordings.recording import Recording, Shot, Timed, choose, choose_camera, is_measured
from mil_hand_detection.recordings.stamps import StampRepair, header_stamp

_IMAGES = ("sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage")
_JOINTS, _CAMERA_INFO = "sensor_msgs/msg/JointState", "sensor_msgs/msg/CameraInfo"


@dataclass(slots=True)
class _Message:
    """`run` counts the times that the recorder's clock has jumped back. `content` is None if unreadable."""

    place: tuple[int, ...]
    run: int
    time: int
    content: Any
    repaired: bool = False


class Rosbag(Recording):
    def __init__(self, path: Path, files: Sequence[Path], image_topic: str | None, joint_topics: Sequence[str]) -> None:
        self._bag = BagFiles(path, files)
        super().__init__(path, self._bag.kind)
        self.files = [*files, files[0].with_name("metadata.yaml")]
        self._types: dict[str, str] = {}
        counts: Counter[str] = Counter()
        for topic in (topic for file in self._bag.storages for topic in file.topics.values() if topic.count):
            self._types[topic.name] = topic.type.replace("/msg/", "/").replace("/", "/msg/")
            counts[topic.name] += topic.count
        self.damage = self._bag.damage()

        if not (cameras := [name for name in self._topics(*_IMAGES) if not name.endswith("/compressedDepth")]):
            cause = self.damage or f"its topics are {', '.join(sorted(self._types)) or 'empty'}"
            raise InputError(f"{path} holds no Image or CompressedImage messages: {cause}")
        self.image_topic = choose_camera(path, cameras, image_topic)
        self.joint_topics = choose(path, "joint", self._topics(_JOINTS), joint_topics)
        if not joint_topics:
            self.joint_topics = list(filter(is_measured, self.joint_topics))
        self.frame_count = counts[self.image_topic]

    def timed(self, joints: bool = True) -> Iterator[Timed]:
        self.repaired_stamps = self.unreadable_joints = 0
        streams = [self._shots(), *(self._joints(topic) for topic in self.joint_topics if joints)]
        heads = {stream: head for stream in streams if (head := next(stream, None))}
        camera = None
        while heads:
            # By time, as some tools write one topic after another; but across a jump, by place in the file.
            by_time = len({message.run for message, _ in heads.values()}) == 1
            stream = min(heads, key=lambda s: (heads[s][0].time if by_time else 0, heads[s][0].place))
            message, item = heads[stream]
            camera = heads.get(streams[0], camera)
            yield message.time, _on_cameras_clock(message, item, *camera) if camera else item
            if head := next(stream, None):
                heads[stream] = head
            else:
                del heads[stream]
        self.damage = self._bag.damage()

    def camera_info(self) -> Any | None:
        beside = self.image_topic.removesuffix("/compressed").rpartition("/")[0]
        topics = [name for name in self._topics(_CAMERA_INFO) if name.rpartition("/")[0] == beside]
        return next((message.content for topic in topics for message in self._messages(topic)), None)

    def _topics(self, *types: str) -> list[str]:
        return sorted(name for name, kind in self._types.items() if kind in types)

    def _shots(self) -> Iterator[tuple[_Message, Shot | Joints]]:
        for index, (message, stamp) in enumerate(self._stamped(self.image_topic)):
            if message.content is None:
                yield message, Shot(stamp, index, EncodedImage("", b""))
            else:
                yield message, Shot(stamp, index, message.content, message.content.header.frame_id)

    def _joints(self, topic: str) -> Iterator[tuple[_Message, Shot | Joints]]:
        for message, stamp in self._stamped(topic):
            if (state := message.content) is not None and len(state.name) == len(state.position):
                yield message, Joints(stamp, tuple(state.name), np.array(state.position, np.float64))
            else:
                self.unreadable_joints += 1

    def _stamped(self, topic: str) -> Iterator[tuple[_Message, int]]:
        """Each message with its repaired stamp. Whether the very first stamp is real shows in the second."""
        repair, first = StampRepair(), True
        for message, following in pairwise(chain(self._messages(topic), [None])):
            assert message is not None
            given, source = _stamp_and_source(message)
            stamp = repair(given, message.time, source)
            if first and following is not None:
                second, second_source = _stamp_and_source(following)
                if given == 0 < second < SECOND:  # A simulator's clock starts at zero.
                    stamp = 0
                elif (second, second_source) == (given, source):
                    stamp = message.time
            first = False
            message.repaired = stamp != given and message.content is not None
            self.repaired_stamps += message.repaired
            yield message, stamp

    def _messages(self, name: str) -> Iterator[_Message]:
        run = last = 0
        for number, storage in enumerate(self._bag.storages):
            if not (ids := {key for key, topic in storage.topics.items() if topic.name == name}):
                continue
            ros1, missing = storage.topics[min(ids)].ros1, sum(storage.topics[key].count for key in ids)
            read = _store(ros1).deserialize_ros1 if ros1 else _store(ros1).deserialize_cdr
            for place, time, data in storage.records(ids):
                run, last = run + (time < last - SECOND // 2), time
                content = None
                with suppress(SerdeError, AssertionError, IndexError, ValueError):
                    packed = not ros1 and data[:4] == ZSTD_MAGIC
                    content = read(unpack(data, "zstd") if packed else data, self._types[name])
                missing -= 1
                yield _Message((number, *place), run, time, content)
            storage.damaged |= missing > 0


def _on_cameras_clock(message: _Message, item: Shot | Joints, picture: _Message, shot: Shot | Joints) -> Shot | Joints:
    """If only one of camera and joints has stamps, the recorder's clock is all that the two have in common."""
    stamp = shot.stamp + message.time - picture.time
    if (message.repaired or picture.repaired) and abs(item.stamp - stamp) > SECOND and message.run == picture.run:
        return replace(item, stamp=stamp)
    return item


def _stamp_and_source(message: _Message) -> tuple[int, str]:
    """Joints that are split over several messages are told apart by one of their names."""
    if message.content is None:
        return 0, ""
    return header_stamp(message.content), min(getattr(message.content, "name", ()), default="")


@cache
def _store(ros1: bool) -> Typestore:
    return get_typestore(Stores.ROS1_NOETIC if ros1 else Stores.ROS2_JAZZY)
