"""Labels frames by whether something in them moves in time with the arm's motors."""

from collections import deque

import numpy as np

from mil_hand_detection.config.detector import Config
from mil_hand_detection.data import SECOND, Frame, Joints, Label, Size
from mil_hand_detection.labelling import region
from mil_hand_detection.labelling.delay import REACH, DelayEstimator
from mil_hand_detection.labelling.judge import MOVING, UNSURE, WINDOW, Judge, Step, Verdict
from mil_hand_detection.labelling.motion import MotionMeter
from mil_hand_detection.labelling.motors import GAP, Motors
from mil_hand_detection.labelling.movers import find_movers
from mil_hand_detection.labelling.tracks import Tracker

HOLD = WINDOW + REACH
"""Seconds that a frame waits for the rest of its movement, and for late joints."""
BATCH = 0.5
"""Frames are labelled this many seconds at a time."""
MOST_SKIPPED = 32
"""Frames that may wait for the end of their step."""
MOST_WAITING = 400
"""Frames wait for less than HOLD if a camera's stamps would put more than this many in it."""


class SelfLabeller:
    """Feed it joints and frames as they come; it answers for each frame about three seconds later."""

    def __init__(self, config: Config) -> None:
        self.counts = {"present": 0, "absent": 0, "unsure": 0}
        self._arm_patterns = config.arm_joints
        self._motors = Motors(config.arm_joints, config.gaze_joints)
        self._delay = DelayEstimator()
        self._waiting: deque[tuple[int, Step | None]] = deque()
        self._steps: deque[Step] = deque()
        self._view: tuple[Size, MotionMeter, Tracker] | None = None
        self._judge: Judge | None = None
        self._previous = UNSURE
        self._latest = 0.0
        self._joints_met = self._arm_moved = False

    @property
    def delay(self) -> float | None:
        """Seconds by which the joints' stamps lag the images'; None until the arm has moved enough to tell."""
        return self._delay.delay

    def add_joints(self, joints: Joints) -> None:
        self._motors.add(joints)

    def add_frame(self, frame: Frame) -> list[Label]:
        """The labels, in order, of the earlier frames that can now be judged."""
        time = frame.stamp / SECOND
        unbroken = self._view and self._view[0] == frame.working_shape and 0 <= time - self._latest <= GAP
        labels = [] if unbroken else self.flush()
        self._view = self._view or (frame.working_shape, MotionMeter(frame.working_shape), Tracker())
        _, meter, tracker = self._view
        motion = meter(time, frame.image)
        step = Step(motion, find_movers(motion), tracker(motion)) if motion else None
        if step:
            self._steps.append(step)
        self._waiting.append((frame.stamp, step))
        self._latest = time
        if len(self._waiting) >= MOST_WAITING:
            return labels + self._label(time)
        return labels + self._label(time - HOLD) if time - self._waiting[0][0] / SECOND > HOLD + BATCH else labels

    def flush(self) -> list[Label]:
        """Label every waiting frame with what is known now; the next frame starts afresh."""
        labels = self._label(self._latest) if self._waiting else []
        self._steps.clear()
        self._view, self._previous = None, UNSURE
        return labels

    def problem(self) -> str | None:
        """In words, why the hand has not been seen yet."""
        seen = f"the joints seen are {', '.join(self._motors.seen)}"
        if not self._motors.seen:
            return "no joint states have arrived"
        if not self._motors.arm:
            return f"no joint matches the arm's patterns ({', '.join(self._arm_patterns)}); {seen}"
        if self.counts["present"]:
            return None
        if not any(self.counts.values()):
            return "no frame has been labelled yet"
        if not self._joints_met:
            return f"the arm's joints have no positions stamped within a second of the images; {seen}"
        if not self._arm_moved:
            return f"the arm ({', '.join(self._arm_patterns)}) has not moved; {seen}"
        return "the arm moves, but nothing in the picture moves with it: bring the hand into view"

    def _label(self, until: float) -> list[Label]:
        """Judge the steps up to `until`. A frame inside a step shares the verdict of its two ends."""
        speeds = self._motors.speeds(self._waiting[0][0] / SECOND - HOLD, until + HOLD)
        self._joints_met |= not np.isnan(speeds.arm).all()
        self._arm_moved |= bool((speeds.arm > MOVING).any())
        labels: list[Label] = []
        skipped: list[int] = []
        while self._waiting and (self._waiting[0][0] / SECOND <= until or (0 < len(skipped) < MOST_SKIPPED)):
            stamp, step = self._waiting.popleft()
            if step is None:
                skipped.append(stamp)
                continue
            self._delay.add(step.motion, speeds)
            while self._steps[0].motion.time < step.motion.time - WINDOW:
                self._steps.popleft()
            around = [other for other in self._steps if other.motion.time <= step.motion.time + WINDOW]
            now = next(index for index, other in enumerate(around) if other is step)
            verdict = self._judge_of(step)(around, now, speeds, self.delay)
            labels += _between(skipped, self._previous, verdict)
            labels.append(Label(stamp, verdict.present, verdict.region))
            self._previous, skipped = verdict, []
        labels += _between(skipped, UNSURE, UNSURE)
        for label in labels:
            self.counts[{True: "present", False: "absent", None: "unsure"}[label.present]] += 1
        return labels

    def _judge_of(self, step: Step) -> Judge:
        """What the judge has learned outlasts gaps and jumps in time, but not a new shape of picture."""
        height, width = step.motion.residual.shape
        if not self._judge or self._judge.grid != (width, height):
            self._judge = Judge((width, height))
        return self._judge


def _between(stamps: list[int], before: Verdict, after: Verdict) -> list[Label]:
    """Labels for the frames inside a step. Their regions say nothing, as no motion was measured for them."""
    present = after.present if after.present == before.present else None
    nothing = None if present is None else np.full((1, 1), region.UNKNOWN, np.uint8)
    return [Label(stamp, present, nothing) for stamp in stamps]
