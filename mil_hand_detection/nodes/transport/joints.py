"""Reads joint states from any number of topics."""

from collections.abc import Iterator
from typing import Any

from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.node import Node
from sensor_msgs.msg import JointState

from mil_hand_detection.data import SECOND, Joints
from mil_hand_detection.nodes.transport.camera import Camera
from mil_hand_detection.nodes.transport.topics import Following, arrival, full_name, published, remapped
from mil_hand_detection.recordings.joint_stream import JointMessage, JointStream
from mil_hand_detection.recordings.stamps import StampRepair, header_stamp
from mil_hand_detection.recordings.topics import JOINT_TYPE, is_measured

JOINT_QUEUE = 2000


class _Polled(ReentrantCallbackGroup):
    """The executor leaves these subscriptions alone: waking it for each joint state would cost more than a frame."""

    def can_execute(self, entity: Any) -> bool:
        return False


class JointTopics:
    """The joint states of any number of topics, which wait in their queues until they are taken."""

    def __init__(self, node: Node, topics: tuple[str, ...]) -> None:
        self._node, self._group, self._repair = node, _Polled(), StampRepair()
        self._wanted = [full_name(node, topic) for topic in topics]
        if own := remapped(node, "joint_states"):
            self._wanted.append(own)
        self._sources: dict[str, Following] = {}
        self.found: list[str] = []
        self._stream = JointStream()
        self._said: set[str] = set()

    def connect(self) -> None:
        for subject, note in self._stream.notes().items():
            if subject not in self._said:
                self._said.add(subject)
                self._node.get_logger().warning(note)
        self.found = list(published(self._node, [JOINT_TYPE]))
        for topic in self.found:
            if topic in self._sources:
                self._sources[topic].follow()
            elif topic in self._wanted or (is_measured(topic) and not self._wanted):
                self._sources[topic] = Following(
                    self._node, JointState, topic, lambda _: None, JOINT_QUEUE, self._group
                )
                self._node.get_logger().info(f"reading joints from {topic}")

    @property
    def connected(self) -> bool:
        return all(source.connected for topic, source in self._sources.items() if topic in self.found)

    def problem(self) -> str | None:
        if missing := [topic for topic in self._wanted if topic not in self.found]:
            return f"nothing publishes {', '.join(missing)}; the joint topics are {', '.join(self.found) or 'none'}"
        return self._stream.problem()

    def figures(self) -> dict[str, object]:
        return {"clock_offset": f"{self._stream.offset / SECOND:.3f}", "unreadable_joints": self._stream.unreadable}

    def take(self, camera: Camera) -> Iterator[Joints]:
        """All that have arrived, on the camera's clock."""
        while camera.arrivals:
            self._stream.add_frame(*camera.arrivals.popleft())
        for topic, source in self._sources.items():
            for _ in range(JOINT_QUEUE):
                with (handle := source.subscription.handle):
                    if not (taken := handle.take_message(JointState, False)):
                        break
                state, arrived = taken[0], arrival(taken[1])
                stamp = self._repair(header_stamp(state), arrived, (topic, min(state.name, default="")))
                message = JointMessage(topic, stamp, state.name, state.position)
                if joints := self._stream.add(message, arrived):
                    yield joints
