"""The iCub's limits on combinations of arm joints, which its control boards do not enforce.

The numbers are those of `iCubAdditionalArmConstraints` in robotology/icub-main, and are the same for both arms.
All are linear, so a straight path between two poses that keep them keeps them too.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from mil_hand_detection.errors import InputError
from mil_hand_detection.robots.kinematics import Doubles

PULLEY_RATIO = 1.71
TORSO, TENDONS, ABDUCTION, ELBOW = "arm against torso", "shoulder tendons", "shoulder abduction", "forearm against arm"
CONSTRAINTS: tuple[tuple[str, dict[str, float], float], ...] = (
    (TORSO, {"shoulder_roll": -1, "shoulder_yaw": -5 / 117}, 37 * 5 / 117 - 28),
    (TENDONS, {"shoulder_pitch": -1, "shoulder_roll": 1}, 347 / PULLEY_RATIO),
    (TENDONS, {"shoulder_pitch": -1, "shoulder_roll": 1, "shoulder_yaw": 1}, 366.57 / PULLEY_RATIO),
    (TENDONS, {"shoulder_pitch": 1, "shoulder_roll": -1, "shoulder_yaw": -1}, 112.42 / PULLEY_RATIO),
    (TENDONS, {"shoulder_roll": -1, "shoulder_yaw": -1}, 66.6),
    (TENDONS, {"shoulder_roll": 1, "shoulder_yaw": 1}, 213.3),
    (ABDUCTION, {"shoulder_roll": 1}, 100),
    (ELBOW, {"elbow": 2.5, "wrist_prosup": 1}, 90 + 2.5 * 85),
    (ELBOW, {"elbow": 2.5, "wrist_prosup": -1}, 90 + 2.5 * 85),
)
"""A name, the weights of the joints, and the most that their weighted sum may be, in degrees."""
ROUNDING = 1e-9
"""Radians that count as none."""


class ArmConstraints:
    """Those that bear on these joints. A pose is their angles in radians, in the same order."""

    def __init__(self, joints: Sequence[str]) -> None:
        self._joints = joints
        rows = [
            (name, {side + axis: weight for axis, weight in weights.items()}, most)
            for side in ("r_", "l_")
            for name, weights, most in CONSTRAINTS
            if all(side + axis in joints for axis in weights)
        ]
        self._names = np.array([name for name, _, _ in rows], str)
        weights = [[row.get(joint, 0.0) for joint in joints] for _, row, _ in rows]
        self._weights = np.reshape(weights, (len(rows), len(joints)))
        self.constrained = self._weights.any(axis=0)
        """For each joint, whether any constraint bears on it."""
        self._most = np.radians([most for _, _, most in rows])

    def broken(self, pose: Doubles) -> list[str]:
        return self._named(self._weights @ pose > self._most + ROUNDING)

    def allowed(self, start: Doubles, goals: Doubles) -> Doubles:
        """The share of the straight way to each goal that breaks no constraint, and no broken one further."""
        room = np.maximum(self._most - self._weights @ start, 0)
        needed = (goals - start) @ self._weights.T
        shares = np.divide(room, needed, out=np.ones_like(needed), where=needed > room + ROUNDING / 1000)
        return np.asarray(shares.min(axis=-1, initial=1))

    def inner_pose(self, low: Doubles, high: Doubles) -> Doubles:
        """The pose within these limits that keeps the constraints by the widest margin."""
        from scipy.optimize import linprog

        with_margin = np.column_stack([self._weights, np.ones(len(self._most))])
        bounds = [*zip(low, high, strict=True), (None, np.pi)]
        best = linprog([0] * len(low) + [-1], with_margin, self._most, bounds=bounds)
        if best.x[-1] <= ROUNDING:
            binding = best.ineqlin.marginals < 0
            joints = np.array(self._joints)[self._weights[binding].any(axis=0)]
            raise InputError(
                f"the limits of {', '.join(joints)} leave no safe pose ({', '.join(self._named(binding))}); widen them"
            )
        return np.asarray(np.clip(best.x[:-1], low, high))

    def _named(self, rows: NDArray[np.bool_]) -> list[str]:
        return list(dict.fromkeys(self._names[rows].tolist()))
