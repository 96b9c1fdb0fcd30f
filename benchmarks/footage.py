"""Recordings of any length, size and rate, made from one short one."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from rosbags.rosbag2 import StoragePlugin, Writer
from rosbags.typesys import Stores, get_typestore

from mil_hand_detection.data import SECOND, Image, Joints, Size
from mil_hand_detection.errors import InputError
from mil_hand_detection.recordings import Recording, Shot
from mil_hand_detection.recordings.images import EncodedImage, RawImage, decode_message
from mil_hand_detection.recordings.recording import Timed

SMALL, MEDIUM, LARGE = SIZES = ((320, 240), (640, 480), (1920, 1080))
MOST_FRAMES = 1200
JPEG_QUALITY = 90
NOISE = 2.0
"""Grey levels added to an enlarged picture. Without a sensor's noise, its JPEG would be too quick to decode."""


@dataclass(frozen=True)
class Footage:
    """Pictures at 320x240, and the recording's items in order. A `Shot` only indexes `pictures`."""

    pictures: list[Image]
    items: list[Timed]
    period: float
    """Nanoseconds from one frame to the next."""

    @classmethod
    def read(cls, recording: Recording) -> "Footage":
        pictures: list[Image] = []
        items: list[Timed] = []
        for recorded, item in recording.timed():
            if isinstance(item, Shot):
                if len(pictures) == MOST_FRAMES:
                    break
                image = decode_message(item.message, 0, max(SMALL)).image
                item = Shot(item.stamp, len(pictures), None)
                pictures.append(np.asarray(cv2.resize(image, SMALL), np.uint8))
            items.append((recorded, item))
        stamps = [item.stamp for _, item in items if isinstance(item, Shot)]
        if len(stamps) < 2 or not recording.joint_topics:
            raise InputError(f"{recording.path} must hold frames and joint states")
        return cls(pictures, items, (stamps[-1] - stamps[0]) / (len(stamps) - 1))


class Loop(Recording):
    """The footage over and over, with time running on. `rate`, in frames a second, speeds it up or slows it down."""

    def __init__(
        self, footage: Footage, frames: int, size: Size = SMALL, rate: float | None = None, raw: bool = False
    ) -> None:
        super().__init__(Path("{}_frames_at_{}x{}".format(frames, *size)), "loop")
        self.frames = self.frame_count = frames
        self.size = size
        self.joint_topics = ["/joint_states"]
        self.image_topic = "/camera/image_raw" if raw else "/camera/image_raw/compressed"
        self._footage, self._raw = footage, raw
        self._stretch = SECOND / rate / footage.period if rate else 1.0
        noise = np.random.default_rng(0).normal(0, NOISE, (size[1] + 64, size[0], 1))
        self._noise = np.rint(noise).astype(np.int8).repeat(3, axis=2)
        used = range(0 if raw else min(frames, len(footage.pictures)))
        self._jpegs = [cv2.imencode(".jpg", self.picture(i), [cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY])[1] for i in used]

    def picture(self, index: int) -> Image:
        image = self._footage.pictures[index % len(self._footage.pictures)]
        if self.size == SMALL:
            return image
        larger = cv2.resize(image, self.size)
        if self._raw:  # Raw pictures cost the same whatever they show.
            return np.asarray(larger, np.uint8)
        noise = self._noise[index * 37 % 64 :][: self.size[1]]
        return np.asarray(cv2.add(larger, noise, dtype=cv2.CV_8U), np.uint8)

    def timed(self, joints: bool = True) -> Iterator[Timed]:
        footage, index = self._footage, 0
        origin = footage.items[0][0]
        for lap in count():
            offset = lap * len(footage.pictures) * footage.period
            for recorded, item in footage.items:
                when, stamp = (
                    1000 * SECOND + round((t - origin + offset) * self._stretch) for t in (recorded, item.stamp)
                )
                if isinstance(item, Shot):
                    if index == self.frames:
                        return
                    yield when, Shot(stamp, index, self._message(item.index))
                    index += 1
                elif joints:
                    yield when, replace(item, stamp=stamp)

    def write(self, path: Path) -> None:
        """As a rosbag2 in MCAP."""
        store = get_typestore(Stores.ROS2_JAZZY)
        types: dict[str, Any] = store.types
        image, joints = types["sensor_msgs/msg/CompressedImage"], types["sensor_msgs/msg/JointState"]
        with Writer(path, version=8, storage_plugin=StoragePlugin.MCAP) as bag:
            topics = {image: self.image_topic, joints: self.joint_topics[0]}
            links = {
                kind: bag.add_connection(topic, kind.__msgtype__, typestore=store) for kind, topic in topics.items()
            }
            for recorded, item in self.timed():
                header = types["std_msgs/msg/Header"](
                    types["builtin_interfaces/msg/Time"](*divmod(item.stamp, SECOND)), ""
                )
                if isinstance(item, Joints):
                    message = joints(header, list(item.names), item.positions, np.empty(0), np.empty(0))
                else:
                    message = image(header, item.message.format, item.message.data)
                bag.write(links[type(message)], recorded, store.serialize_cdr(message, message.__msgtype__))

    def _message(self, index: int) -> EncodedImage | RawImage:
        if self._raw:
            return RawImage(*self.size, "bgr8", 3 * self.size[0], self.picture(index).ravel())
        return EncodedImage("jpeg", self._jpegs[index].ravel())
