"""image + joint states -> label"""

import time
from collections.abc import Iterable
from typing import Any

from mil_hand_detection import msg
from mil_hand_detection.config.detector import Config
from mil_hand_detection.data import Label
from mil_hand_detection.errors import InputError
from mil_hand_detection.labelling import SelfLabeller
from mil_hand_detection.nodes.runtime.model_topic import ModelTopic
from mil_hand_detection.nodes.runtime.stage import Stage
from mil_hand_detection.nodes.transport.camera import Camera
from mil_hand_detection.nodes.transport.joints import JointTopics
from mil_hand_detection.nodes.transport.messages import LABEL_QUEUE, from_label
from mil_hand_detection.nodes.transport.topics import delivers
from mil_hand_detection.recordings.images import decode_message

SILENCE = 3.0
"""Seconds without an image after which the frames that still wait are labelled as they are."""


class SelfLabellerNode(Stage):
    """Says of each frame, a little later, whether it shows the hand."""

    def __init__(self) -> None:
        super().__init__("self_labeller")
        self._labeller = SelfLabeller(self.config)
        self._frame_id = ""
        self._waiting = False
        self._labels = self.create_publisher(msg.Label, "label", LABEL_QUEUE)
        self._joints = JointTopics(self, self.options.joint_topic)
        self._camera = Camera(self, self.options.image_topic, self._label, self.options.queue_size, self.counts)
        self._model = ModelTopic(self, self._follow)

    def tick(self) -> None:
        self._joints.connect()
        self._camera.connect()
        if time.monotonic() - self._camera.last_heard > SILENCE:
            self._take_joints()
            self._flush()

    def ready(self) -> bool:
        return self._camera.connected and self._joints.connected and delivers(self, self._labels)

    def problem(self) -> str | None:
        return self._joints.problem() or self._camera.problem() or self._labeller.problem()

    def figures(self) -> dict[str, object]:
        delay = "unknown" if self._labeller.delay is None else f"{self._labeller.delay:.3f}"
        return {**self._labeller.counts, "joint_delay": delay, **self._joints.figures()}

    def _follow(self, config: Config) -> None:
        self._flush()
        self._labeller = SelfLabeller(config)

    def _label(self, message: Any, stamp: int) -> None:
        self._take_joints()
        try:
            labels = self._labeller.add_frame(decode_message(message, stamp, self.config.working_size))
        except InputError as error:
            self.refuse(error)
        else:
            self._frame_id, self._waiting = message.header.frame_id, True
            self._publish(labels)
            self.counts["frames"] += 1
        self.finished(stamp)

    def _take_joints(self) -> None:
        for joints in self._joints.take(self._camera):
            self._labeller.add_joints(joints)

    def _flush(self) -> None:
        if self._waiting:
            self._waiting = False
            self._publish(self._labeller.flush())

    def _publish(self, labels: Iterable[Label]) -> None:
        for label in labels:
            self._labels.publish(from_label(label, self._frame_id))
