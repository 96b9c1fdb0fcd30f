"""One pass of training through a recording, and whether its model may be saved."""

import math
import time
from collections.abc import Callable, Iterator, Mapping

from mil_hand_detection.data import Label
from mil_hand_detection.errors import InputError
from mil_hand_detection.offline.loops import after_joints
from mil_hand_detection.pipeline import HandDetector
from mil_hand_detection.reading import Reading
from mil_hand_detection.recordings.tables.labels import Truth


def train(detector: HandDetector, reading: Reading, labels: Mapping[int, Truth] | None = None) -> None:
    """One pass in recorded order, self-labelled unless `labels` gives the frames' own. Learning nothing is an error."""
    training = Training(detector, reading, labels)
    for _ in training.run():
        pass
    if refusal := training.refusal():
        raise InputError(refusal)


class Training:
    """A pass that can pause, stop early, and go on after the `done` frames that an earlier one learned from."""

    def __init__(
        self, detector: HandDetector, reading: Reading, labels: Mapping[int, Truth] | None = None, done: int = 0
    ) -> None:
        if labels is None:
            reading.recording.require_joints()
        elif not detector.trainer.trained and len(classes := {truth.present for truth in labels.values()}) < 2:
            raise InputError(f"nothing can be learned: every label says {'present' if True in classes else 'absent'}")
        self.detector, self.reading, self.labels = detector, reading, labels
        self.complete = False
        """Whether it has reached the end of the recording."""
        self._first, self._fed = done, 0
        self._learned_before = 0 if done else detector.trainer.learned
        self._labelled_before = sum(detector.labeller.counts.values())

    @property
    def done(self) -> int:
        """Frames from the start that need not be learned again. Those that still wait for a label are not done."""
        labelled = sum(self.detector.labeller.counts.values()) - self._labelled_before
        return self._first + (labelled if self.labels is None else self._fed)

    def refusal(self) -> str | None:
        """In words, why the model must not be saved. Every save asks: at the end, on a signal and for a checkpoint."""
        trainer = self.detector.trainer
        if trainer.trained and trainer.learned > self._learned_before:
            return None
        counts = f"{trainer.positives} frames show the hand and {trainer.negatives} do not"
        cause = (self.labels is None and self.detector.labeller.problem()) or f"{counts}; more of both kinds are needed"
        return "; ".join([f"nothing was learned: {cause}", *self.reading.notes()])

    def run(self, stopped: Callable[[], object] = bool, period: float = math.inf) -> Iterator[None]:
        """Learn to the end, or until `stopped`. Every `period` seconds it pauses with the model at rest."""
        frames = self._frames(stopped)
        while True:
            with self.detector.threads(self.reading.workers):
                due = time.monotonic() + period
                if not any(time.monotonic() >= due for _ in frames):
                    return
            yield

    def _frames(self, stopped: Callable[[], object]) -> Iterator[None]:
        """Gives the detector a frame at each step."""
        detector, labels, seen = self.detector, self.labels, 0
        steps = self.reading.steps("Learning", detector.config.working_size, joints=labels is None, only=labels)
        for step in after_joints(steps, self.reading, detector.add_joints):
            if step is None:
                if self._fed:
                    detector.finish()
            elif stopped():
                return detector.finish()
            elif (seen := seen + 1) > self._first:
                given = None if labels is None else Label(step.frame.stamp, labels[step.shot.index].present)
                detector.learn(step.frame, label=given)
                self._fed += 1
                yield
        self.complete = True
