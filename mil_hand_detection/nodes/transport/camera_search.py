"""Finds the camera among the topics, and the best of the forms in which it is published."""

import time
from functools import partial
from typing import Any

from rclpy.node import Node
from sensor_msgs.msg import Image

from mil_hand_detection.nodes.transport.topics import Following, full_name, is_local, published, remapped
from mil_hand_detection.recordings.topics import IMAGE_TYPES, camera_of, cameras, transports

SETTLE = 1.0
"""Seconds for which the image topics must stay the same before one is taken: discovery brings them one by one."""


class CameraSearch:
    """A topic that the user names is read as named. Otherwise raw images are read only from this host, if it can be."""

    def __init__(self, node: Node, topic: str) -> None:
        self._node = node
        self._named = bool(topic or remapped(node, "image"))
        self._camera = full_name(node, topic or "image")
        self._fixed = self._named
        self._topics: dict[str, str] = {}
        self._since = 0.0
        self._found: list[str] = []
        self._encodings: dict[str, str] = {}
        self._probes: list[Following] = []
        self.best = False
        """Whether no better form of the camera can appear than the last one found."""

    def __call__(self) -> tuple[str, Any] | None:
        """The topic to read, and the class of its messages."""
        if (topics := published(self._node, IMAGE_TYPES)) != self._topics:
            self._topics, self._since = topics, time.monotonic()
        self._found = cameras([topic for topic in topics if not topic.endswith(("/overlay", "/mask"))], self._encodings)
        if not self._fixed and time.monotonic() - self._since >= SETTLE:
            if len(self._found) == 1:  # It keeps to this camera: another must not step in while this one restarts.
                self._camera, self._fixed = camera_of(self._found[0]), True
            self._probe([] if self._fixed else self._found)
        if not any(topic in topics for topic in transports(self._camera)):
            return None
        forms = transports(self._camera, raw_first=self._named or is_local(self._node, self._camera))
        for topic in forms:
            if topic in topics and (kind := _message_class(topics[topic])):
                self.best = topic == forms[0]
                return topic, kind
        return None

    def problem(self, topic: str) -> str:
        """In words, why there is no camera. `topic` is the last that was read, if any."""
        if kind := next((self._topics[name] for name in transports(self._camera) if name in self._topics), None):
            if not _message_class(kind):
                return f"{self._camera} is published as {kind}; install the package {kind.partition('/')[0]}"
            return f"connecting to {topic or self._camera}"
        if self._fixed or topic:
            others = f"; the image topics are {', '.join(self._found)}" if self._found else ""
            return f"nothing publishes images on {topic or self._camera}{others}"
        if len(self._found) > 1:
            return f"there are several image topics; choose one with image_topic: {', '.join(self._found)}"
        if self._topics and not self._found:
            return f"waiting for a camera; to read one of these, name it with image_topic: {', '.join(self._topics)}"
        return "waiting for a camera: no image topic is published"

    def _probe(self, topics: list[str]) -> None:
        """Read one image of each raw topic: the name of a depth topic need not tell."""
        wanted = {t for t in topics if t not in self._encodings and self._topics[t] == IMAGE_TYPES[0]}
        for probe in [probe for probe in self._probes if probe.topic not in wanted]:
            probe.close()
            self._probes.remove(probe)
        for topic in wanted - {probe.topic for probe in self._probes}:
            self._probes.append(Following(self._node, Image, topic, partial(self._note_encoding, topic), 1))

    def _note_encoding(self, topic: str, message: Any) -> None:
        self._encodings[topic] = message.encoding


def _message_class(kind: str) -> Any:
    """None if its package is not installed."""
    package, _, name = kind.split("/")
    try:
        if package == "foxglove_msgs":
            from foxglove_msgs import msg
        elif package == "ffmpeg_image_transport_msgs":
            from ffmpeg_image_transport_msgs import msg
        else:
            from sensor_msgs import msg
    except ImportError:
        return None
    return getattr(msg, name, None)
