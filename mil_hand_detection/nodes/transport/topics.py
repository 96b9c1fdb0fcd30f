"""Finds topics, follows their publishers' reliability, and counts what a subscription drops."""

from collections import Counter
from typing import Any

from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy

from mil_hand_detection.nodes.transport.names import checked_name

Info = dict[str, Any]
_FAST_DDS = b"\x01\x0f"


def full_name(node: Node, topic: str) -> str:
    return str(node.resolve_topic_name(checked_name(topic, "topic")))


def remapped(node: Node, topic: str) -> str | None:
    """What the user has remapped the topic to, if anything."""
    name = full_name(node, topic)
    return None if name == node.resolve_topic_name(topic, only_expand=True) else name


def published(node: Node, types: Any) -> dict[str, str]:
    """The topics of these types that have a publisher, each with its type."""
    topics = ((topic, kind) for topic, kinds in node.get_topic_names_and_types() for kind in kinds if kind in types)
    return {topic: kind for topic, kind in sorted(topics) if node.count_publishers(topic)}


def publishing_nodes(node: Node, topic: str) -> set[str]:
    """The full names of the nodes that publish on the topic, as far as this one has discovered them."""
    return {f"{end.node_namespace.rstrip('/')}/{end.node_name}" for end in node.get_publishers_info_by_topic(topic)}


def is_local(node: Node, topic: str) -> bool:
    """Whether the topic's publishers are known to be on this host. Only Fast DDS tells, in the start of their ids."""
    own = (node.get_namespace(), node.get_name())
    ours = (
        end
        for end in node.get_publishers_info_by_topic("/parameter_events")
        if (end.node_namespace, end.node_name) == own
    )
    here = {bytes(end.endpoint_gid[:4]) for end in ours if bytes(end.endpoint_gid[:2]) == _FAST_DDS}
    return all(bytes(end.endpoint_gid[:4]) in here for end in node.get_publishers_info_by_topic(topic))


def arrival(info: Info) -> int:
    """When a message reached this host, by its clock; or when it was sent, if the middleware does not say."""
    return int(info.get("received_timestamp") or info["source_timestamp"])


def delivers(node: Node, publisher: Any) -> bool:
    """Whether the publisher is connected to all who subscribe to its topic."""
    return bool(publisher.get_subscription_count() >= node.count_subscribers(publisher.topic_name))


class Drops:
    """Counts the messages that a subscription's queue or the network lost, from their sequence numbers.

    Some middleware, such as Cyclone DDS, gives none. The count is then unknown, and is taken out of `counts`.
    """

    def __init__(self, counts: Counter[str]) -> None:
        self._counts = counts
        self._last: int | None = None

    def note(self, info: Info) -> bool:
        """Whether any are known to have been lost just before this message."""
        number = info.get("publication_sequence_number")
        lost = max(0, number - self._last - 1) if number and self._last else 0
        if number:
            self._counts["dropped"] += lost
        else:
            del self._counts["dropped"]
        self._last = number
        return bool(lost)


class Following:
    """A subscription that is reliable while all of the topic's publishers are, and best effort otherwise."""

    def __init__(self, node: Node, kind: Any, topic: str, callback: Any, depth: int, group: Any = None) -> None:
        self._node, self.kind, self.topic, self._callback, self._depth = node, kind, topic, callback, depth
        self._group = group
        self.subscription: Any = None
        self.follow()

    def follow(self) -> None:
        offered = {other.qos_profile.reliability for other in self._node.get_publishers_info_by_topic(self.topic)}
        wanted = (
            ReliabilityPolicy.RELIABLE if offered == {ReliabilityPolicy.RELIABLE} else ReliabilityPolicy.BEST_EFFORT
        )
        if self.subscription is None or (offered and self.subscription.qos_profile.reliability != wanted):
            self.close()
            qos = QoSProfile(depth=self._depth, reliability=wanted)
            self.subscription = self._node.create_subscription(
                self.kind, self.topic, self._callback, qos, callback_group=self._group
            )

    @property
    def connected(self) -> bool:
        return bool(self.subscription.get_publisher_count())

    def close(self) -> None:
        if self.subscription is not None:
            self._node.destroy_subscription(self.subscription)
            self.subscription = None
