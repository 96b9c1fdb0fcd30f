"""Roughly where the iCub's hand is, seen from its right eye. Only babbling knows this; the learner never does."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation

from mil_hand_detection.robots.icub import FOCAL_LENGTH

Doubles = NDArray[np.float64]
Chain = tuple[tuple[tuple[float, float, float], tuple[float, float, float]], ...]

# Each joint's axis and a point on it, in metres, with all joints at zero: x backwards, y to the right, z up.
GAZE_CHAIN: Chain = (
    ((0, 1, 0), (-0.011, 0, 0.255)),  # neck pitch
    ((-1, 0, 0), (0, 0, 0.264)),  # neck roll
    ((0, 0, 1), (-0.011, 0, 0)),  # neck yaw
    ((0, 1, 0), (-0.056, 0, 0.347)),  # eyes tilt
)
RIGHT_ARM_CHAIN: Chain = (
    ((0.259, -0.966, 0), (-0.013, 0.120, 0.175)),  # shoulder pitch
    ((0.966, 0.259, 0), (-0.022, 0.106, 0.175)),  # shoulder roll
    ((0, 0, 1), (-0.011, 0.109, 0)),  # shoulder yaw
    ((0, 1, 0), (-0.026, 0, 0.016)),  # elbow
    ((0, 0, 1), (-0.011, 0.109, 0)),  # wrist pronation
    ((-1, 0, 0), (0, 0.109, -0.127)),  # wrist pitch
    ((0, -1, 0), (-0.011, 0, -0.127)),  # wrist yaw
)
EYE = (-0.056, 0.034, 0.347)
HAND = (-0.02, 0.1, -0.19)
FOREARM = (-0.011, 0.109, -0.05)
BACK_OF_HAND = (0.0, 1.0, 0.0)


@dataclass(frozen=True)
class HandView:
    """One value for each pose."""

    offset: Doubles
    """From the image's centre to the hand's: 1 is the image's edge."""
    forearm_offset: Doubles
    distance: Doubles
    """From the eye, in metres."""
    facing: Doubles
    """1 when the back of the hand faces the eye, -1 when the palm does."""


def hand_view(gaze: Doubles, arm: Doubles, side: str) -> HandView:
    """For n poses of the gaze (n x 4) and of the `side` arm (n x 7), in radians."""
    mirror = np.array([1, 1 if side == "right" else -1, 1])
    head, eye = _moved(GAZE_CHAIN, gaze, EYE)
    wrist, hand = _moved(RIGHT_ARM_CHAIN, arm, HAND)
    _, forearm = _moved(RIGHT_ARM_CHAIN[:4], arm[:, :4], FOREARM)
    ray = hand * mirror - eye
    distance = np.linalg.norm(ray, axis=1)
    facing = -np.sum(wrist.apply(BACK_OF_HAND) * mirror * ray, axis=1) / distance
    return HandView(_offset(head, ray), _offset(head, forearm * mirror - eye), distance, facing)


def _offset(head: Rotation, ray: Doubles) -> Doubles:
    behind, right, up = head.inv().apply(ray).T
    offset: Doubles = 2 * FOCAL_LENGTH * np.maximum(np.abs(right), np.abs(up) * 4 / 3) / np.maximum(-behind, 1e-3)
    return offset


def _moved(chain: Chain, angles: Doubles, point: tuple[float, float, float]) -> tuple[Rotation, Doubles]:
    """How the chain's last link turns, and where a point on it goes."""
    total, place = Rotation.identity(len(angles)), np.array(point)
    for (axis, pivot), angle in zip(chain[::-1], angles.T[::-1], strict=True):
        turn = Rotation.from_rotvec(np.outer(angle, axis))
        total, place = turn * total, turn.apply(place - pivot) + pivot
    return total, place
