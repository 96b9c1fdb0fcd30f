"""How late the joints' stamps are, from when the picture and the motors speed up and slow down."""

import numpy as np

from mil_hand_detection.labelling.motion import Motion
from mil_hand_detection.labelling.motors import Speeds

REACH = 1.2
"""The largest delay that is looked for, either way, in seconds."""
LAGS = np.linspace(-REACH, REACH, 121)
MEMORY = 120.0
"""Seconds of motion over which old evidence fades."""
BASELINE = 0.4
"""Both signals are compared with their own mean over about this many past seconds."""
CONVINCING = 0.8
"""The correlation, times the root of the seconds of motion seen, at which the estimate is trusted."""


class DelayEstimator:
    """A running cross-correlation of changes in visual speed with changes in motor speed."""

    def __init__(self) -> None:
        self.delay: float | None = None
        self._means = np.zeros((2, len(LAGS)))
        self._products = np.zeros((3, len(LAGS)))
        self._seconds = 0.0

    def add(self, step: Motion, speeds: Speeds) -> None:
        arm, gaze = speeds.at(step.time - step.duration / 2 + LAGS)
        if np.isnan(arm).any():
            return
        signals = np.sqrt([np.full(len(LAGS), (step.travel + step.camera) / step.duration), arm + gaze])
        self._means += (signals - self._means) * (1 - np.exp(-step.duration / BASELINE))
        if arm.max() < 0.1:
            return
        seen, driven = signals - self._means
        self._products *= np.exp(-step.duration / MEMORY)
        self._products += step.duration * np.array([seen * driven, seen**2, driven**2])
        self._seconds = min(self._seconds + step.duration, MEMORY)
        both, seen, driven = self._products
        if (seen * driven).all():
            correlation = both / np.sqrt(seen * driven)
            if self._seconds > 2 * REACH and correlation.max() * self._seconds**0.5 > CONVINCING:
                self.delay = round(float(LAGS[correlation.argmax()]), 2) + 0.0
