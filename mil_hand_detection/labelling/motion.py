"""What moved between two frames, once the camera's own motion is taken out."""

from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from mil_hand_detection.data import Floats, Image, Size, working_shape

Vectors = NDArray[np.complex64]
"""Points or displacements as x + iy."""

SIDE = 160
"""Flow is measured on a grey picture with this longer side. Lengths here are its pixels."""
CELL = 4
"""Results are averaged over cells of this many pixels."""
FEWEST_CELLS = 8
FIT = 0.4
"""A flow vector this close to the camera's motion belongs to the background."""
NOISE, PARALLAX = 0.35, 0.15
"""Static things seem to move by up to NOISE, plus this share of the background's motion."""
CLEAR_GAIN = 2.0
"""Grey levels by which a cell's own flow must beat the camera's motion to prove that it moved."""
PLAIN, FEWEST_FOLLOWERS = 2, 0.35
"""The camera's motion cannot be told if the median Laplacian, or the share of cells that follow it, is less."""
MOST_MOVING = 0.45
"""If a larger share of the picture seems to move, the step shows a cut or a jolt, not an arm."""
DARK = 4
"""A picture whose mean grey level is less shows nothing."""

SHORTEST, LONGEST = 0.055, 0.26
"""A step lasts at least SHORTEST seconds, and ends with the first frame after LONGEST."""
STRIDE = 1.2
"""Between those bounds, a step lasts until what was moving should have gone this far."""


@dataclass(frozen=True)
class Motion:
    """One step, from an earlier frame to the frame at `time`. Maps hold one value a cell."""

    time: float
    duration: float
    flow: Vectors
    """From each cell back to where it was."""
    residual: Floats
    """How far each cell moved against the background."""
    proven: NDArray[np.bool_]
    """Cells whose grey levels confirm that they moved; flow alone spreads into plain areas."""
    colour: Image
    camera: float
    """How far the background moved."""
    blind: bool
    """The background gave nothing to measure, so the camera is taken to have been still."""

    @property
    def tolerance(self) -> float:
        return NOISE + PARALLAX * self.camera

    @property
    def travel(self) -> float:
        """How far the things that moved against the background went; 0 if there are none."""
        return float(np.mean(self.residual[self.proven])) if np.count_nonzero(self.proven) >= 4 else 0.0


def grid_shape(size: Size) -> Size:
    width, height = working_shape(size, SIDE // CELL)
    return max(width, FEWEST_CELLS), max(height, FEWEST_CELLS)


class MotionMeter:
    """Measures dense flow in pictures of one size, over steps that are long when motion is slow."""

    def __init__(self, size: Size) -> None:
        self.grid = grid_shape(size)
        self._shape = self.grid[0] * CELL, self.grid[1] * CELL
        self._pixels = np.dstack(np.meshgrid(*(np.arange(n, dtype=np.float32) for n in self._shape)))
        self._cells = self._pooled(self._pixels)
        self._flow = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST)
        self._flow.setFinestScale(0)
        self._flow.setGradientDescentIterations(8)
        self._start: tuple[float, Any] | None = None
        self._last: Motion | None = None

    def __call__(self, time: float, image: Image) -> Motion | None:
        """The step that ends with this frame, if one does."""
        if self._start and time - self._start[0] < SHORTEST:
            return None
        grey = cv2.resize(cv2.cvtColor(image, cv2.COLOR_BGR2GRAY), self._shape, interpolation=cv2.INTER_AREA)
        if cv2.mean(grey)[0] < DARK:
            return None
        if self._start:
            since, before = self._start
            if not self._due(time - since, grey, before):
                return None
            self._last = self._measure(time, time - since, grey, before, image)
        self._start = time, grey
        return self._last

    def _due(self, duration: float, grey: Any, before: Any) -> bool:
        if duration >= LONGEST or self._last is None:
            return True
        distance = max(self._last.travel, self._last.camera / 2) * duration / self._last.duration
        sudden = np.count_nonzero(cv2.absdiff(grey, before) > 40) > grey.size / 100
        return bool(distance >= STRIDE or sudden)

    def _measure(self, time: float, duration: float, grey: Any, before: Any, image: Image) -> Motion | None:
        origins = self._flow.calc(grey, before, None) + self._pixels  # type: ignore[call-overload]
        cell_origins = self._pooled(origins)
        fitted = self._camera_motion(grey, cell_origins)
        camera = np.eye(3) if fitted is None else fitted
        background = cv2.perspectiveTransform(self._cells, camera)
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        by_camera = cv2.warpPerspective(before, camera, self._shape, flags=flags, borderMode=cv2.BORDER_REPLICATE)
        by_flow = cv2.remap(before, origins, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        exposure = _median((grey[::8, ::8] + 1.0) / (by_camera[::8, ::8] + 1.0))
        gain = self._mismatch(grey, by_camera, exposure) - 1.5 * self._mismatch(grey, by_flow, exposure)
        known = cv2.inRange(background, (0, 0), self._shape) > 0
        shift = _median(np.abs(_vectors(background - self._cells)[::3, ::3]))
        residual = np.abs(_vectors(cell_origins - background))
        proven = known & (gain > CLEAR_GAIN) & (residual > NOISE + PARALLAX * shift)
        if proven.mean() > MOST_MOVING:
            return None
        colour = self._pooled(cv2.resize(image, self._shape)).astype(np.uint8)
        return Motion(
            time, duration, _vectors(cell_origins - self._cells), residual, proven, colour, shift, fitted is None
        )

    def _camera_motion(self, grey: Any, origins: Floats) -> Any:
        """The homography that most of the picture follows; None if the picture is too plain to tell."""
        half = cv2.resize(grey, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        if _median(np.abs(cv2.Laplacian(half, cv2.CV_16S))[::2, ::2]) < PLAIN:
            return None
        here, there = (points[1::3, 1::3].reshape(-1, 2) for points in (self._cells, origins))
        camera, followers = cv2.findHomography(here, there, cv2.RANSAC, FIT, maxIters=60)
        return camera if camera is not None and followers.mean() > FEWEST_FOLLOWERS else None

    def _pooled(self, values: Any) -> Floats:
        return np.asarray(cv2.resize(values, self.grid, interpolation=cv2.INTER_AREA), np.float32)

    def _mismatch(self, picture: Any, guess: Any, exposure: float) -> Floats:
        return self._pooled(np.abs(cv2.addWeighted(picture, 1, guess, -exposure, 0, dtype=cv2.CV_32F)))


def _vectors(pairs: Any) -> Vectors:
    return np.asarray(pairs.view(np.complex64)[..., 0])


def _median(values: Any) -> float:
    return float(np.partition(values, values.size // 2, axis=None)[values.size // 2])
