"""Reads a camera with no setting: raw, compressed or video, reliable or best effort, stamped or not."""

import math
import time
from collections import Counter, deque
from collections.abc import Callable
from typing import Any

from rclpy.node import Node

from mil_hand_detection.data import SECOND
from mil_hand_detection.nodes.transport.camera_search import CameraSearch
from mil_hand_detection.nodes.transport.topics import Drops, Following, Info, arrival
from mil_hand_detection.recordings.image_stream import ImageStream
from mil_hand_detection.recordings.stamps import StampRepair, header_stamp


class Camera:
    """Calls `callback(message, stamp)` for each image. All nodes give one image the same stamp."""

    def __init__(
        self, node: Node, topic: str, callback: Callable[[Any, int], None], depth: int, counts: Counter[str]
    ) -> None:
        self._node, self._callback, self._depth, self._counts = node, callback, depth, counts
        self._search = CameraSearch(node, topic)
        self._source: Following | None = None
        self._drops, self._pictures = Drops(counts), ImageStream()
        self._repair, self._last_real = StampRepair(), 0
        self.topic = ""
        self.last_heard = -math.inf
        self.arrivals: deque[tuple[int, int]] = deque(maxlen=64)
        """The stamps and the times of arrival of the latest frames."""

    def connect(self, subscribe: bool = True) -> None:
        """Call now and then. With `subscribe` false it only keeps `topic` up to date."""
        # All nodes must move to a better form of the camera if one appears.
        if not (self.connected and self._search.best) and (found := self._search()):
            self.topic, kind = found
            if subscribe and not (self._source and (self._source.topic, self._source.kind) == found):
                self._close()
                self._source = Following(self._node, kind, self.topic, self._receive, self._depth)
                self._node.get_logger().info(f"reading images from {self.topic}")
        if not subscribe:
            self._close()
        elif self._source:
            self._source.follow()

    @property
    def connected(self) -> bool:
        return self._source is not None and self._source.connected

    def problem(self) -> str | None:
        if self.connected:
            return f"no images are arriving on {self.topic}" if time.monotonic() - self.last_heard > 2 else None
        return self._search.problem(self.topic)

    def _close(self) -> None:
        if self._source:
            self._source.close()
            self._source, self._drops, self._pictures = None, Drops(self._counts), ImageStream()

    def _receive(self, message: Any, info: Info) -> None:
        self.last_heard = time.monotonic()
        given, sent = header_stamp(message), info["source_timestamp"]
        stamp = self._repair(given, sent)
        if stamp == given:
            self._last_real = sent
        elif sent - self._last_real > SECOND:  # A node that started since the clock stopped could not carry it on.
            stamp = sent
        self.arrivals.append((stamp, arrival(info)))
        earlier = self._pictures.flush() if self._drops.note(info) else []
        for taken, picture in earlier + self._pictures(stamp, message):
            self._callback(picture, taken)
