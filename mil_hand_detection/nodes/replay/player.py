"""Publishes a recording as its camera and joints did, and can wait for the nodes so that they lose no frame."""

import time
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import Any

import numpy as np
from rclpy.duration import Duration
from rclpy.node import Node
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import CameraInfo, CompressedImage, Image, JointState, RegionOfInterest
from std_msgs.msg import Header

from mil_hand_detection.data import SECOND
from mil_hand_detection.errors import InputError
from mil_hand_detection.nodes.replay.pace import Pace, Wait
from mil_hand_detection.nodes.transport.joints import JOINT_QUEUE
from mil_hand_detection.nodes.transport.messages import packed, to_header, to_time
from mil_hand_detection.nodes.transport.names import is_name
from mil_hand_detection.nodes.transport.topics import delivers
from mil_hand_detection.recordings import Recording, Shot
from mil_hand_detection.recordings.camera_model import calibration
from mil_hand_detection.recordings.recording import Timed
from mil_hand_detection.recordings.stamps import header_stamp
from mil_hand_detection.recordings.topics import camera_of, info_topic

Track = Callable[[Iterator[Shot]], Iterable[Shot]]

SETTLE = 0.6
"""Seconds for which discovery must have brought nothing new before the first frame."""


def _header(stamp: int, frame_id: str) -> Header:
    """A video starts at zero, which in ROS means no stamp at all."""
    return to_header(stamp or 1, frame_id)


def _message(shot: Shot) -> Any:
    picture, header = shot.message, _header(shot.stamp, shot.frame_id or "camera")
    data = packed("B", np.frombuffer(memoryview(picture.data).tobytes(), np.uint8))
    if hasattr(picture, "format"):
        return CompressedImage(header=header, format=picture.format, data=data)
    layout = {name: int(getattr(picture, name)) for name in ("width", "height", "step", "is_bigendian")}
    return Image(header=header, encoding=picture.encoding, data=data, **layout)


class Player:
    """Publishes on the recording's own topics, or else on /camera/image_raw and /joint_states."""

    def __init__(self, node: Node, wait: Wait, recording: Recording) -> None:
        self._node, self._wait, self._recording = node, wait, recording
        if not (first := next((shot for shot in recording.shots() if len(shot.message.data)), None)):
            raise InputError(f"{recording.path} has no frames")
        kind = type(_message(first))
        usual = "/camera/image_raw" + "/compressed" * (kind is CompressedImage)
        own = camera_of(recording.image_topic) if kind is Image else recording.image_topic
        topic = next(filter(is_name, (f"/{own.lstrip('/')}", usual)))
        joint_topics = (f"/{name.lstrip('/')}" for name in chain(recording.joint_topics, ["joint_states"]))

        self.pace = Pace(node, wait)
        self._clock = node.create_publisher(Clock, "/clock", 10)
        self._joints = node.create_publisher(JointState, next(filter(is_name, joint_topics)), JOINT_QUEUE)
        self._calibration = recording.camera_info()
        self._joint_fault = recording.joint_fault()
        if self._joint_fault:
            node.get_logger().warning(f"the joints are not published: {self._joint_fault}")
        self._info = node.create_publisher(CameraInfo, info_topic(topic), 10)
        self.images = node.create_publisher(kind, topic, 10)
        self.frames = 0

    def close(self) -> None:
        self.pace.close()
        for publisher in (self._clock, self._joints, self._info, self.images):
            self._node.destroy_publisher(publisher)

    def wait_for_nodes(self, count: int, seconds: float) -> bool:
        """Until the images have a subscriber, and every node of ours, `count` at least, has been ready a moment."""
        state, since = None, 0.0

        def settled() -> bool:
            nonlocal state, since
            ours, ready = self.pace.nodes(), self.pace.all_ready()
            listeners = [publisher.get_subscription_count() for publisher in (self.images, self._joints)]
            if state != (state := (ours, ready, listeners)):
                since = time.monotonic()
            connected = listeners[0] > 0 and delivers(self._node, self.images) and delivers(self._node, self._joints)
            return connected and ready and len(ours) >= count and time.monotonic() - since > SETTLE

        return bool(self._wait(settled, seconds))

    def play(self, rate: float = 0.0, paced: bool = True, track: Track = iter) -> None:
        """Play the recording at `rate` times its speed; 0 is as fast as possible.

        If `paced`, it slows down for the slowest node, and returns once all have finished the last frame.
        The frames pass through `track` just before they are published: it may count, change or cut them short.
        """
        for shot in track(self._shots(rate, paced)):
            if isinstance(message := _message(shot), self.images.msg_type):
                if paced:
                    self.pace.expect(header_stamp(message))
                self._publish_info(message.header)
                self.images.publish(message)
                self.frames += 1
        self.pace.catch_up(0)

    def wait_for_delivery(self) -> None:
        """Until the reliable subscribers have the last image, which would be lost if this process ended first."""
        self.images.wait_for_all_acked(Duration(seconds=5))

    def _shots(self, rate: float, paced: bool) -> Iterator[Shot]:
        """Each frame when it is due, with no wait between episodes. Joints and the clock are published on the way."""
        for episode in self._recording.by_episode(joints=not self._joint_fault):
            yield from self._episode(episode, rate, paced)

    def _episode(self, items: Iterator[Timed], rate: float, paced: bool) -> Iterator[Shot]:
        due, previous, ticked = time.monotonic(), None, 0
        for recorded, item in items:
            if rate and previous is not None:
                due += max(0, recorded - previous) / SECOND / rate
                if (early := due - time.monotonic()) > 0:
                    self._wait(lambda: False, early)
                elif paced:  # Time lost in waiting is not made up in a burst.
                    due = max(due, time.monotonic() - 0.1)
            previous = recorded
            if isinstance(item, Shot) or abs(recorded - ticked) > SECOND // 20:
                self._clock.publish(Clock(clock=to_time((ticked := recorded) or 1)))
            if isinstance(item, Shot):
                self.pace.catch_up()
                yield item
            else:
                positions = packed("d", item.positions)
                self._joints.publish(JointState(header=_header(item.stamp, ""), name=item.names, position=positions))

    def _publish_info(self, header: Header) -> None:
        if (info := self._calibration) and self._info.get_subscription_count():
            fields = {
                name: getattr(info, name) for name in ("width", "height", "distortion_model", "binning_x", "binning_y")
            }
            roi = RegionOfInterest(
                **{name: getattr(info.roi, name) for name in RegionOfInterest.get_fields_and_field_types()}
            )
            numbers = {name: calibration(info, name) for name in "dkrp"}
            self._info.publish(CameraInfo(header=header, roi=roi, **fields, **numbers))
