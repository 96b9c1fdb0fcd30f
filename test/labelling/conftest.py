from dataclasses import dataclass

import cv2
import numpy as np
import pytest

from mil_hand_detection import Config, Frame, Joints
from mil_hand_detection.labelling import SelfLabeller

START = 100.0
NAMES = ("r_shoulder_pitch", "r_elbow", "neck_yaw")
# Where the hand's centre rests, in turn. Below row 240 it is out of view.
POSES = [(200, 130), (130, 100), (220, 80), (170, 400), (260, 470), (150, 400), (150, 120), (230, 140), (180, 90)]


def texture(seed, height, width, tint=(1, 1, 1)):
    coarse = np.random.default_rng(seed).uniform(30, 255, (height // 6 + 1, width // 6 + 1, 1))
    return (cv2.resize(coarse, (width, height), interpolation=cv2.INTER_CUBIC)[..., None].clip(0, 255) * tint).astype(
        np.uint8
    )


def paste(image, patch, left, top):
    shift = np.array([[1.0, 0, left], [0, 1, top]])
    cv2.warpAffine(patch, shift, image.shape[1::-1], image, borderMode=cv2.BORDER_TRANSPARENT)


@dataclass
class Scene:
    """A drawn robot: a patterned hand on a red forearm, which moves for about 1.5 s and rests for 0.5 s."""

    rate: float = 15
    seconds: float = 24
    delay: float = 0
    """How late the joints' stamps are."""
    encoder_noise: float = 0
    rocking: float = 0
    passer_by: bool = False
    lamp: bool = False
    plain: bool = False
    second_hand: bool = False
    scale: float = 1
    poses: tuple = tuple(POSES)

    def hand(self, time):
        move, phase = divmod(max(time + 0.4 * np.sin(0.7 * time), 0), 2)
        start, end = (np.array(self.poses[int(i) % len(self.poses)], float) for i in (move, move + 1))
        s = min(phase / 1.5, 1)
        return start + (end - start) * s**3 * (10 - 15 * s + 6 * s * s)

    def present(self, time):
        """None while the hand is partly in view."""
        y = self.hand(time)[1]
        return True if y < 240 else False if y > 240 + 45 * self.scale else None

    def frames(self):
        room = np.full((280, 360, 3), 150, np.uint8) if self.plain else texture(0, 280, 360, (0.7, 0.9, 0.7))
        hand, forearm = texture(1, 90, 60), texture(2, 240, 60, (0.2, 0.2, 1))
        arm = cv2.resize(np.vstack([hand, forearm]), None, fx=self.scale, fy=self.scale)
        board = texture(3, 70, 60, (1, 0.7, 0.4))
        noise = np.random.default_rng(4).integers(0, 5, (7, 240, 320, 3), np.uint8)
        for index, time in enumerate(np.arange(0, self.seconds, 1 / self.rate)):
            x, y = self.hand(time)
            image = np.zeros((240, 320, 3), np.uint8)
            paste(image, room, -20 + self.rocking * np.sin(x / 15), -20 + self.rocking * np.cos(y / 20))
            if self.passer_by:
                paste(image, board, 20 + 30 * np.sin(time * 2.3), 20 + 30 * np.cos(time * 2.3))
            if self.second_hand:
                paste(image, arm, 10, 110)
            paste(image, arm, x - 30 * self.scale, y - 45 * self.scale)
            gain = (0.8 + 0.15 * np.sin(time * 3)) * (0.6 if time % 7 > 4 else 1) if self.lamp else 1
            yield Frame(stamp(time), cv2.addWeighted(image, gain, noise[index % 7], 1, 0), (320, 240))

    def joints(self):
        rng = np.random.default_rng(5)
        for time in np.arange(-1, self.seconds + 1, 0.02):
            positions = np.append(self.hand(time) / 150, 0) + rng.normal(0, self.encoder_noise, 3)
            yield Joints(stamp(time + self.delay), NAMES, positions)


def stamp(time):
    return round((START + time) * 1e9)


def run(frames, joints, **settings):
    """The labeller and its labels, after the frames and joints in the order of their stamps."""
    labeller, labels, joints = SelfLabeller(Config(**settings)), [], iter(joints)
    upcoming = next(joints, None)
    for frame in frames:
        while upcoming and upcoming.stamp <= frame.stamp:
            labeller.add_joints(upcoming)
            upcoming = next(joints, None)
        labels += labeller.add_frame(frame)
    return labeller, labels + labeller.flush()


@pytest.fixture
def scene():
    return Scene


@pytest.fixture
def label():
    return run
