"""Gazebo's server inside this process, advanced one step at a time, so that stamps are exact."""

import os
import signal
import tempfile
from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from mil_hand_detection.config.robots import STEP, WorldSettings
from mil_hand_detection.data import SECOND, Image, Joints
from mil_hand_detection.errors import InputError
from mil_hand_detection.robots.gazebo import missing
from mil_hand_detection.robots.gazebo.model import JOINTS, joint_limits, read_urdf, to_sdf
from mil_hand_detection.robots.gazebo.world import write_world

HANGING = {"neck_pitch": -12, "r_shoulder_roll": 15, "r_elbow": 16, "l_shoulder_roll": 15, "l_elbow": 16}
READY = {"shoulder_pitch": -20, "shoulder_roll": 30, "elbow": 35}
"""The first pose in degrees: one arm is ready to move and the other hangs. Both hands are out of view."""
TOP_SPEED = 3.0
"""Of the motors, in radians a second."""
SERVO_TIME = 0.025
"""Seconds by which the motors trail their targets, which smooths the steps between them."""
TICK = 2 * STEP
"""Nanoseconds between two readings of the encoders."""
EYE_TOPIC, TRUTH_TOPIC = "/eye", "/truth/labels_map"
BLUR = 0.55
"""Of the lens, in pixels. It also does the work of anti-aliasing, at a small part of the cost."""


@dataclass(frozen=True)
class StampedImage:
    stamp: int
    image: Image


class Simulator:
    """One world. Its pictures come a step or a few after their stamp, since rendering has its own thread."""

    def __init__(self, settings: WorldSettings) -> None:
        if reason := missing():
            raise InputError(reason)
        # Gazebo's own topics stay on this host and apart from those of other simulators.
        os.environ.setdefault("GZ_IP", "127.0.0.1")
        os.environ.setdefault("GZ_PARTITION", f"mil_hand_{os.getpid()}")
        from gz.sim import TestFixture
        from gz.transport import Node

        self.settings = settings
        self.time = 0
        self._folder = tempfile.TemporaryDirectory(prefix="mil_hand_world_")
        self.urdf = read_urdf()
        model, self.limits = to_sdf(self.urdf, settings.arm, Path(self._folder.name)), joint_limits(self.urdf)
        pose = HANGING | {f"{settings.arm[0]}_{axis}": angle for axis, angle in READY.items()}
        self._targets = np.radians([pose.get(name, 0) for name in JOINTS])
        self._positions = self._targets.copy()
        self._motors: list[Any] = []
        self._noise = np.random.default_rng(settings.seed)
        self._arrived: dict[str, deque[Any]] = {EYE_TOPIC: deque(), TRUTH_TOPIC: deque()}
        self._rendered = False
        self._transport = Node()
        self._subscribe(EYE_TOPIC)
        handlers = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}
        self._fixture = TestFixture(str(write_world(settings, model, Path(self._folder.name))))
        self._fixture.on_pre_update(self._drive)
        self._fixture.on_post_update(self._measure)
        self._fixture.finalize()
        for number, handler in handlers.items():  # The server took them for itself.
            signal.signal(number, handler)

    def command(self, targets: Mapping[str, float]) -> None:
        """Joints that the robot lacks, and targets that are no numbers, are passed over."""
        for name, target in targets.items():
            if name in self.limits and np.isfinite(target):
                self._targets[JOINTS.index(name)] = np.clip(target, *self.limits[name])

    def tick(self) -> Joints:
        self._fixture.server().run(True, TICK // STEP, False)
        self.time += TICK
        if self.time > 2 * SECOND and not self._rendered:
            raise InputError("Gazebo renders nothing; it needs EGL (on Debian and Ubuntu: libegl1, libgl1-mesa-dri)")
        return Joints(self.time, JOINTS, self._positions)

    def segment(self, wanted: bool) -> None:
        """The segmentation camera costs half as much again, and renders only while it is wanted."""
        if wanted and TRUTH_TOPIC not in self._transport.subscribed_topics():
            self._subscribe(TRUTH_TOPIC)
        elif not wanted and TRUTH_TOPIC in self._transport.subscribed_topics():
            self._transport.unsubscribe(TRUTH_TOPIC)

    def images(self) -> list[StampedImage]:
        """The eye's new BGR images."""
        return [
            StampedImage(picture.stamp, self._with_blur_and_noise(picture.image)) for picture in self._take(EYE_TOPIC)
        ]

    def segmentations(self) -> list[StampedImage]:
        """The segmentation camera's new images of labels."""
        return [StampedImage(p.stamp, p.image[..., 0]) for p in self._take(TRUTH_TOPIC)]

    def close(self) -> None:
        for topic in self._transport.subscribed_topics():
            self._transport.unsubscribe(topic)
        del self._fixture
        self._folder.cleanup()

    def _subscribe(self, topic: str) -> None:
        from gz.msgs.image_pb2 import Image as Message

        self._transport.subscribe(Message, topic, self._arrived[topic].append)

    def _take(self, topic: str) -> list[StampedImage]:
        pictures = []
        while self._arrived[topic]:
            message, self._rendered = self._arrived[topic].popleft(), True
            image = np.frombuffer(message.data, np.uint8).reshape(message.height, message.width, 3)
            pictures.append(StampedImage(message.header.stamp.sec * SECOND + message.header.stamp.nsec, image))
        return pictures

    def _with_blur_and_noise(self, rgb: Image) -> Image:
        noise = self._noise.standard_normal(rgb.shape, np.float32)
        blurred = cv2.GaussianBlur(cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR), (3, 3), BLUR)
        return np.asarray(cv2.addWeighted(blurred, 1, noise, self.settings.noise, 0, dtype=cv2.CV_8U), np.uint8)

    def _drive(self, _: object, entities: Any) -> None:
        if not self._motors:
            from gz.sim import Joint, Model, World, world_entity

            model = Model(World(world_entity(entities)).model_by_name(entities, "icub"))
            self._motors = [Joint(model.joint_by_name(entities, name)) for name in JOINTS]
            for motor, position in zip(self._motors, self._positions.tolist(), strict=True):
                motor.enable_position_check(entities, True)
                motor.reset_position(entities, [position])
        speeds = np.clip((self._targets - self._positions) / SERVO_TIME, -TOP_SPEED, TOP_SPEED)
        for motor, speed in zip(self._motors, speeds.tolist(), strict=True):
            motor.set_velocity(entities, [speed])

    def _measure(self, _: object, entities: Any) -> None:
        self._positions = np.array([motor.position(entities)[0] for motor in self._motors])
