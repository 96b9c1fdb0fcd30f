"""ROS 2 and ROS 1 bags in one file or many."""

from collections.abc import Iterator, Sequence
from itertools import chain, pairwise
from pathlib import Path
from typing import Any

from mil_hand_detection.data import SECOND
from mil_hand_detection.errors import InputError
from mil_hand_detection.recordings import topics
from mil_hand_detection.recordings.bags.files import BagFiles
from mil_hand_detection.recordings.bags.messages import BagTopics, Message
from mil_hand_detection.recordings.image_stream import with_pictures
from mil_hand_detection.recordings.images import broken
from mil_hand_detection.recordings.joint_stream import Arrival, JointMessage, with_joints
from mil_hand_detection.recordings.recording import Recording, Shot, Timed
from mil_hand_detection.recordings.stamps import StampRepair, header_of, header_stamp

Stream = Iterator[tuple[Message, Shot | JointMessage]]


class Rosbag(Recording):
    def __init__(self, path: Path, files: Sequence[Path], image_topic: str | None, joint_topics: Sequence[str]) -> None:
        self._bag = BagFiles(path, files)
        super().__init__(path, self._bag.kind)
        self.files = [*files, files[0].with_name("metadata.yaml")]
        self._topics = BagTopics(self._bag.storages)
        self.damage = self._bag.damage()

        if not (found := [n for n in self._topics.of_type(*topics.IMAGE_TYPES) if not n.endswith("/compressedDepth")]):
            cause = "; ".join(filter(None, (self.damage, self._topics.described())))
            raise InputError(f"{path} holds no Image, CompressedImage or video messages that can be read: {cause}")
        self.image_topic = topics.choose_camera(path, found, image_topic, [] if image_topic else self._cameras(found))
        self.joint_topics = topics.choose_joints(path, self._topics.of_type(topics.JOINT_TYPE), joint_topics)
        self.joint_hint = f"{self._topics.described()}; record sensor_msgs/JointState too"
        self.frame_count = self._topics.count(self.image_topic)

    def timed(self, joints: bool = True) -> Iterator[Timed]:
        if joints and self.joint_topics:
            yield from with_pictures(with_joints(self, lambda: self._merged(self.joint_topics)))
        else:
            yield from with_pictures((message.time, shot) for message, shot in self._shots())
        self.damage = self._bag.damage()
        self.notes |= {copy: f"{copy} is left out: it repeats {kept}" for copy, kept in self._topics.copies.items()}

    def camera_info(self) -> Any | None:
        names = self._topics.of_type("sensor_msgs/msg/CameraInfo")
        wanted = topics.info_topic(self.image_topic).lstrip("/")
        return next((self._topics.first(name) for name in names if name.lstrip("/") == wanted), None)

    def robot_description(self) -> str | None:
        """Of several robots', the one in the namespace of the joints."""
        names = [n for n in self._topics.of_type("std_msgs/msg/String") if n.split("/")[-1] == "robot_description"]
        beside = [name for name in names if any(t.startswith(name.rpartition("/")[0] + "/") for t in self.joint_topics)]
        names = sorted(beside, key=len, reverse=True) or sorted(names, key=len)
        return str(message.data) if names and (message := self._topics.first(names[0])) else None

    def _cameras(self, found: list[str]) -> list[str]:
        """A twin that has lost most of its camera's frames, or was throttled, is passed over."""
        if len(found) == 1:
            return found
        counts = {name: self._topics.count(name) for name in found}
        full = [
            n for n in found if all(counts.get(t, 0) <= 2 * counts[n] for t in topics.transports(topics.camera_of(n)))
        ]
        return topics.cameras(full, {name: getattr(self._topics.first(name), "encoding", "") for name in found})

    def _merged(self, joint_topics: list[str]) -> Iterator[Arrival]:
        streams: list[Stream] = [self._shots(), *map(self._joints, joint_topics)]
        heads = {stream: head for stream in streams if (head := next(stream, None))}
        while heads:
            # By time, as some tools write one topic after another; but across a jump, by place in the file.
            by_time = len({message.run for message, _ in heads.values()}) == 1
            stream = min(heads, key=lambda s: (heads[s][0].time if by_time else 0, heads[s][0].place))
            message, item = heads[stream]
            yield message.time, item
            if head := next(stream, None):
                heads[stream] = head
            else:
                del heads[stream]

    def _shots(self) -> Iterator[tuple[Message, Shot]]:
        self.repaired_stamps = 0
        for index, (message, stamp) in enumerate(self._stamped(self.image_topic)):
            if message.content is None:
                yield message, Shot(stamp, index, broken("the message is damaged, or does not fit its type"))
            else:
                yield message, Shot(stamp, index, message.content, header_of(message.content).frame_id)

    def _joints(self, topic: str) -> Stream:
        for message, stamp in self._stamped(topic):
            state = message.content
            yield message, JointMessage(topic, stamp, *((state.name, state.position) if state else ((), None)))

    def _stamped(self, topic: str) -> Iterator[tuple[Message, int]]:
        """Each message with its repaired stamp. Whether the very first stamp is real shows in the second."""
        repair, first = StampRepair(), True
        for message, following in pairwise(chain(self._topics.messages(topic), [None])):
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
            self.repaired_stamps += stamp != given and message.content is not None
            yield message, stamp


def _stamp_and_source(message: Message) -> tuple[int, str]:
    """Joints that are split over several messages are told apart by one of their names."""
    if message.content is None:
        return 0, ""
    return header_stamp(message.content), min(getattr(message.content, "name", ()), default="")
