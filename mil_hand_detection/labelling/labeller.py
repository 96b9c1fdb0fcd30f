"""Labels frames by whether something in them moves while the arm does."""

from collections import deque

import cv2
import numpy as np

from mil_hand_detection.config import Config
from mil_hand_detection.data import SECOND, Frame, Image, Joints, Label
from mil_hand_detection.labelling.motors import Motors


class SelfLabeller:
    """Feed it joints and frames as they come; it answers for each frame a little later."""

    def __init__(self, config: Config) -> None:
        self.motors = Motors(config.arm_joints, config.gaze_joints)
        self.counts = {"present": 0, "absent": 0, "unsure": 0}
        self.delay: float | None = None
        self._waiting: deque[tuple[int, float]] = deque()
        self._previous: Image | None = None

    def add_joints(self, joints: Joints) -> None:
        self.motors.add(joints)

    def add_frame(self, frame: Frame) -> list[Label]:
        grey = cv2.resize(cv2.cvtColor(frame.image, cv2.COLOR_BGR2GRAY), (80, 60), interpolation=cv2.INTER_AREA)
        changed = 0.0 if self._previous is None else float((cv2.absdiff(grey, self._previous) > 10).mean())
        self._previous = grey.astype(np.uint8)
        self._waiting.append((frame.stamp, changed))
        return self._label(10) if len(self._waiting) >= 20 else []

    def flush(self) -> list[Label]:
        return self._label(len(self._waiting))

    def problem(self) -> str | None:
        if not self.motors.groups:
            return "no joint states have arrived"
        if not self.motors.arm.tracks:
            return f"no joint matches {', '.join(self.motors.arm.patterns)}; the joints seen are {self.motors.seen}"
        if not self.counts["present"] + self.counts["absent"]:
            return f"the arm has not moved; the joints seen are {self.motors.seen}"
        return None

    def _label(self, count: int) -> list[Label]:
        frames = [self._waiting.popleft() for _ in range(count)]
        times = np.array([stamp / SECOND for stamp, _ in frames])
        sure = (self.motors.arm.speed(times, 0.2) > 0.2) & ~(self.motors.gaze.speed(times, 0.2) > 0.01)
        labels = [Label(s, changed > 0.005 if ok else None) for (s, changed), ok in zip(frames, sure, strict=True)]
        for label in labels:
            self.counts[{True: "present", False: "absent", None: "unsure"}[label.present]] += 1
        return labels
