"""Reads a camera with no setting: raw or compressed, reliable or best effort, stamped or not."""

import math
import time
from collections import Counter
from collections.abc import Callable
from typing import Any

from rclpy.node import Node
from sensor_msgs.msg import CompressedImage, Image

from mil_hand_detection.data import SECOND
from mil_hand_detection.nodes.transport.topics import Drops, Following, Info, full_name, published, remapped
from mil_hand_detection.recordings.stamps import StampRepair, header_stamp

_IMAGES = {"sensor_msgs/msg/Image": Image, "sensor_msgs/msg/CompressedImage": CompressedImage}
SETTLE = 1.0
"""Seconds for which a camera must be the only one before it is taken: discovery brings them one by one."""


class Camera:
    """Calls `callback(message, stamp)` for each image. All nodes give one image the same stamp."""

    def __init__(
        self, node: Node, topic: str, callback: Callable[[Any, int], None], depth: int, counts: Counter[str]
    ) -> None:
        self._node, self._callback, self._depth, self._drops = node, callback, depth, Drops(counts)
        self._wanted = full_name(node, topic or "image")
        self._named = bool(topic or remapped(node, "image"))
        self._found: list[str] = []
        self._found_since = 0.0
        self._source: Following | None = None
        self._repair, self._last_real = StampRepair(), 0
        self.topic = ""
        self.last_heard = -math.inf
        self.unstamped = False
        """Whether frames are stamped with the time of their publication, for want of their own."""
        self.offset = 0
        """From the time of publication to the camera's clock. It ignores jitter."""

    def connect(self, subscribe: bool = True) -> None:
        """Call now and then. With `subscribe` false it only keeps `topic` up to date."""
        if not self.connected or self.topic != self._wanted:  # All nodes must move to the raw topic if it appears.
            self._search(subscribe)
        if self._source and subscribe:
            self._source.follow()
        elif self._source:
            self._source.close()
            self._source = None

    @property
    def connected(self) -> bool:
        return self._source is not None and self._source.connected

    def problem(self) -> str | None:
        if self.connected:
            return f"no images are arriving on {self.topic}" if time.monotonic() - self.last_heard > 2 else None
        if self._named or self.topic:
            others = f"; the image topics are {', '.join(self._found)}" if self._found else ""
            return f"nothing publishes images on {self.topic or self._wanted}{others}"
        if len(self._found) > 1:
            return f"there are several image topics; choose one with image_topic: {', '.join(self._found)}"
        return "waiting for a camera: no image topic is published"

    def _search(self, subscribe: bool) -> None:
        topics = published(self._node, _IMAGES)
        usable = [topic for topic in topics if not topic.endswith(("/overlay", "/compressedDepth"))]
        found = [topic for topic in usable if topic.removesuffix("/compressed") not in set(usable) - {topic}]
        if found != self._found:
            self._found, self._found_since = found, time.monotonic()
        choice = next((name for name in (self._wanted, f"{self._wanted}/compressed") if name in topics), None)
        if not choice and not self._named and len(found) == 1 and time.monotonic() - self._found_since >= SETTLE:
            # It keeps to this camera from now on: another one must not step in while this one restarts.
            choice, self._wanted, self._named = found[0], found[0].removesuffix("/compressed"), True
        if not choice:
            return
        self.topic, kind = choice, _IMAGES[topics[choice]]
        if subscribe and not (self._source and (self._source.topic, self._source.kind) == (choice, kind)):
            if self._source:
                self._source.close()
            self._source = Following(self._node, kind, choice, self._receive, self._depth)
            self._node.get_logger().info(f"reading images from {choice}")

    def _receive(self, message: Any, info: Info) -> None:
        self.last_heard = time.monotonic()
        self._drops.note(info)
        given, sent = header_stamp(message), info["source_timestamp"]
        stamp = self._repair(given, sent)
        if stamp == given:
            self._last_real = sent
        # A clock that has stopped for long is not carried on: a node that started since could not do the same.
        self.unstamped = stamp != given and (stamp == sent or sent - self._last_real > SECOND)
        if self.unstamped:
            stamp, self.offset = sent, 0
        elif abs(stamp - sent - self.offset) > SECOND // 2:
            self.offset = stamp - sent
        self._callback(message, stamp)
