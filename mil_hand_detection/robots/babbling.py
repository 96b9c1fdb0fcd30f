"""Motor babbling: smooth random moves of the gaze and one arm, with the hand in view about half of the time."""

from collections.abc import Mapping

import numpy as np

from mil_hand_detection.config.robots import BabblingSettings, Limits
from mil_hand_detection.errors import InputError
from mil_hand_detection.robots.constraints import ArmConstraints
from mil_hand_detection.robots.kinematics import Doubles, hand_view

GAZE, ARM, WRIST, TORSO = [0, 1, 2, 3], [4, 5, 6, 7, 8, 9, 10], [8, 9, 10], [11]
"""Places in a pose."""

CANDIDATES = 3000
NEAREST = 0.2
"""No move ends with the hand nearer to the eye than this many metres."""
HAND_SPAN = 0.2
"""Seen from one metre, the fingers end this far from the hand's centre, in the units of `HandView.offset`."""
PEAK = 1.875
"""The top speed of a minimum-jerk move over its mean speed."""


class Babbler:
    """An endless trajectory from a given pose.

    Most moves are the arm's alone, with a pause after each, in view and out of it: from those the
    self-labeller can tell that what moves in the image is the robot. A gaze shift comes every few moves.
    Each move is a straight line in joint space to a pose that keeps the limits and the arm's constraints.
    """

    def __init__(self, settings: BabblingSettings, robot_limits: Limits, pose: Mapping[str, float]) -> None:
        self.settings = settings
        ranges = settings.ranges()
        self.names = tuple(ranges)
        ends = np.array([(ranges[name], robot_limits[name]) for name in self.names])
        self._low, self._high = ends[..., 0].max(axis=1), ends[..., 1].min(axis=1)
        if clashing := [name for name, ok in zip(self.names, self._low <= self._high, strict=True) if not ok]:
            raise InputError(f"the configured limits of {', '.join(clashing)} lie outside the robot's own")
        self._constraints = ArmConstraints(self.names)
        self._inner = self._constraints.inner_pose(self._low, self._high)
        self._random = np.random.default_rng(settings.seed)
        self._from = self._to = np.array([pose[name] for name in self.names])
        self._elapsed, self._duration, self._pause = 0.0, 0.3, 0.0
        self._show, self._moves_left, self._until_gaze = False, 0, 0
        self._excess_in_view = 0.0  # seconds with the hand in view, less those without

    def advance(self, seconds: float) -> dict[str, float]:
        """The pose this much later."""
        self._elapsed += seconds
        if self._elapsed >= self._duration + self._pause:
            self._plan()
        phase = min(self._elapsed / self._duration, 1.0)
        pose = self._from + (self._to - self._from) * phase**3 * (10 - 15 * phase + 6 * phase**2)
        return dict(zip(self.names, pose.tolist(), strict=True))

    def _plan(self) -> None:
        self._from = self._to
        self._to = self._goal(self._moving_joints())
        travel = np.degrees(np.abs(self._to - self._from).max())
        self._duration = max(PEAK * travel / self.settings.max_speed, self._random.uniform(0.7, 1.1))
        self._elapsed, self._pause = 0.0, self._random.uniform(0.25, 0.55)
        before, after = hand_view(*self._split(np.array([self._from, self._to])), self.settings.arm).offset < 1
        self._excess_in_view += (int(before) + int(after) - 1) * self._duration + (
            self._pause if after else -self._pause
        )

    def _moving_joints(self) -> list[int]:
        """Chooses the kind of the next move, and whether it should end with the hand in view."""
        gaze = GAZE + TORSO * self.settings.torso
        self._moves_left -= 1
        self._until_gaze -= 1
        switch = self._moves_left <= 0 and (self._excess_in_view >= 0) == self._show
        if switch:
            self._show, self._moves_left = not self._show, int(self._random.integers(2, 5))
        if self._until_gaze < 0:
            self._until_gaze = int(self._random.integers(2, 4))
            return gaze + ARM
        return WRIST if not switch and self._random.random() < 0.2 else ARM

    def _goal(self, joints: list[int]) -> Doubles:
        """Of many random poses, the first that has no penalty, or else the one with the least."""
        start = np.clip(self._from, self._low, self._high)
        poses = np.tile(start, (CANDIDATES, 1))
        poses[:, joints] = self._random.uniform(self._low, self._high, poses.shape)[:, joints]
        allowed = self._constraints.allowed(self._inner, poses)
        poses += (self._inner - poses) * (1 - allowed[:, None]) * self._constraints.constrained
        seen = hand_view(*self._split(poses), self.settings.arm)
        travel = np.degrees(np.abs(poses - start))
        penalties = [
            allowed < 1,
            (NEAREST - seen.distance) * 100,
            (15 - travel[:, WRIST if joints == WRIST else ARM[:4]].max(axis=1)) / 100,
            (travel.max(axis=1) - (45 if self.settings.hand == "back" else 60)) / 200,
        ]
        if self._show:
            penalties += [seen.offset - 0.8, (seen.offset - self._random.uniform(0.3, 0.8)) / 5]
        else:
            penalties += [1 + HAND_SPAN / seen.distance - seen.offset, 1.7 - seen.forearm_offset]
        if self.settings.hand == "back":
            penalties.append(((0.7 if self._show else 0.3) - seen.facing) / 2)
        goal: Doubles = poses[np.maximum(penalties, 0).sum(axis=0).argmin()]
        return goal

    @staticmethod
    def _split(poses: Doubles) -> tuple[Doubles, Doubles]:
        return poses[:, GAZE], poses[:, ARM]
