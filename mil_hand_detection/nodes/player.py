"""Publishes a recording as its camera and joints did, and can wait for the nodes so that they lose no frame."""

import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import Any

import numpy as np
from rclpy.duration import Duration
from rclpy.node import Node
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import CameraInfo, CompressedImage, Image, JointState
from std_msgs.msg import Header

from mil_hand_detection.data import SECOND
from mil_hand_detection.errors import InputError
from mil_hand_detection.nodes.joints import JOINT_QUEUE
from mil_hand_detection.nodes.messages import BROKEN, LABELS, PROGRESS, READY, packed, to_header, to_time
from mil_hand_detection.nodes.topics import delivers, is_topic
from mil_hand_detection.recordings import Recording, Shot

Wait = Callable[[Callable[[], Any], float], Any]
"""Spins the node until a condition holds or some seconds have passed, and returns the condition's last value."""

Track = Callable[[Iterator[Shot]], Iterable[Shot]]

AHEAD = 4
"""Frames that may be on their way through the nodes. It must not be above their `queue_size`."""
STALL = 30.0
"""Seconds after which a node that finishes nothing is no longer waited for."""
SETTLE = 0.6


def image_message(shot: Shot) -> Any:
    picture, header = shot.message, to_header(shot.stamp, shot.frame_id or "camera")
    data = packed("B", np.frombuffer(memoryview(picture.data).tobytes(), np.uint8))
    if hasattr(picture, "format"):
        return CompressedImage(header=header, format=picture.format, data=data)
    layout = {name: int(getattr(picture, name)) for name in ("width", "height", "step", "is_bigendian")}
    return Image(header=header, encoding=picture.encoding, data=data, **layout)


class Player:
    """Publishes on the recording's own topics, or else on /camera/image_raw and /joint_states."""

    def __init__(self, node: Node, wait: Wait, recording: Recording) -> None:
        self._node, self._wait, self._recording = node, wait, recording
        if not (first := next(recording.shots(), None)):
            raise InputError(f"{recording.path} has no frames")
        kind = type(image_message(first))
        usual = "/camera/image_raw" + "/compressed" * (kind is CompressedImage)
        topic = next(filter(is_topic, (f"/{recording.image_topic.lstrip('/')}", usual)))
        joint_topics = (f"/{name.lstrip('/')}" for name in chain(recording.joint_topics, ["joint_states"]))

        self._behind: dict[str, deque[int]] = {}
        """For each node that is ready, the frames that it has not finished."""
        self._last: dict[str, int] = {}
        self._progress = node.create_subscription(Header, PROGRESS, self._take_progress, 1024)
        self._clock = node.create_publisher(Clock, "/clock", 10)
        self._joints = node.create_publisher(JointState, next(filter(is_topic, joint_topics)), JOINT_QUEUE)
        self._calibration = recording.camera_info()
        beside = topic.removesuffix("/compressed").rpartition("/")[0]
        self._info = node.create_publisher(CameraInfo, f"{beside}/camera_info", 10)
        self.images = node.create_publisher(kind, topic, 10)
        self.frames = self.broken = 0

    def close(self) -> None:
        self._node.destroy_subscription(self._progress)
        for publisher in (self._clock, self._joints, self._info, self.images):
            self._node.destroy_publisher(publisher)

    def wait_for_nodes(self, count: int, seconds: float) -> bool:
        """Until the images have a subscriber, and every node of ours, `count` at least, has been ready a moment."""
        state, since = None, 0.0

        def settled() -> bool:
            nonlocal state, since
            endpoints = self._node.get_publishers_info_by_topic(PROGRESS)
            ours = {f"{end.node_namespace.rstrip('/')}/{end.node_name}" for end in endpoints}
            listeners = [publisher.get_subscription_count() for publisher in (self.images, self._joints)]
            if state != (state := (ours, set(self._behind), listeners)):
                since = time.monotonic()
            connected = listeners[0] and all(delivers(self._node, p) for p in (self.images, self._joints))
            return bool(connected and ours <= set(self._behind) and len(ours) >= count) and (
                time.monotonic() - since > SETTLE
            )

        return bool(self._wait(settled, seconds))

    def play(self, rate: float = 0.0, paced: bool = True, track: Track = iter) -> None:
        """Play the recording at `rate` times its speed; 0 is as fast as possible.

        If `paced`, it slows down for the slowest node, and returns once all have finished the last frame.
        The frames pass through `track` just before they are published: it may count, change or cut them short.
        """
        for shot in track(self._shots(rate, paced)):
            if isinstance(message := image_message(shot), self.images.msg_type):
                for frames in self._behind.values() if paced else ():
                    frames.append(shot.stamp)
                self._publish_info(message.header)
                self.images.publish(message)
                self.frames += 1
        self._catch_up(0)
        self._wait(lambda: self.images.wait_for_all_acked(Duration(nanoseconds=0)), 5.0)

    def wait_for_labels(self) -> bool:
        """After a paced replay, until each trainer that has a self-labeller has had the last frame's label."""
        labellers = [name for name in self._behind if name.endswith("/self_labeller")]
        trainers = {name.replace("/self_labeller", "/mil_trainer") for name in labellers} & set(self._behind)
        return bool(self._wait(lambda: all(self._last.get(t) == self._last.get(t + LABELS) for t in trainers), STALL))

    def _shots(self, rate: float, paced: bool) -> Iterator[Shot]:
        """Each frame when it is due. Joints and the clock are published on the way."""
        due, previous, ticked = time.monotonic(), None, 0
        for recorded, item in self._recording.timed():
            if rate and previous is not None:
                due += max(0, recorded - previous) / SECOND / rate
                if (early := due - time.monotonic()) > 0:
                    self._wait(lambda: False, early)
                elif paced:  # Time lost in waiting is not made up in a burst.
                    due = max(due, time.monotonic() - 0.1)
            previous = recorded
            if isinstance(item, Shot) or abs(recorded - ticked) > SECOND // 20:
                self._clock.publish(Clock(clock=to_time(ticked := recorded)))
            if isinstance(item, Shot):
                self._catch_up(AHEAD - 1)
                yield item
            else:
                positions = packed("d", item.positions)
                self._joints.publish(JointState(header=to_header(item.stamp, ""), name=item.names, position=positions))

    def _publish_info(self, header: Header) -> None:
        if (info := self._calibration) and self._info.get_subscription_count():
            numbers = {name: [float(value) for value in getattr(info, name)] for name in "dkrp"}
            size = {"width": info.width, "height": info.height}
            self._info.publish(CameraInfo(header=header, distortion_model=info.distortion_model, **size, **numbers))

    def _catch_up(self, allowed: int) -> None:
        def slow() -> list[str]:
            return [name for name, frames in self._behind.items() if len(frames) > allowed]

        if not self._wait(lambda: not slow(), STALL):
            for name in slow():
                self._node.get_logger().warning(f"{name} has finished no frame in {STALL:g} s; going on without it")
                del self._behind[name]

    def _take_progress(self, message: Header) -> None:
        name, stamp = message.frame_id, message.stamp.sec * SECOND + message.stamp.nanosec
        self._last[name] = stamp
        if name == BROKEN:
            self.broken += 1
            for frames in self._behind.values():
                if stamp in frames:
                    frames.remove(stamp)
        elif name.endswith(READY):
            self._behind.setdefault(name.removesuffix(READY), deque())
        elif stamp in (frames := self._behind.get(name, deque())):
            while frames.popleft() != stamp:
                pass
