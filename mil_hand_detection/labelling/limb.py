"""Splits a region that moved with the arm into hand and forearm. Lengths are in cells."""

import numpy as np
from numpy.typing import NDArray

from mil_hand_detection.data import Image

Cells = NDArray[np.complex128]
"""Cells as column + i row."""

SLENDERNESS = 1.5
"""A hand is expected to be about this many times as long as it is wide."""
WRIST_RANGE = 0.8, 2.3
"""The wrist is looked for between these numbers of widths from the tip."""
EXPECTATION = 0.3
"""The weight of SLENDERNESS against a change of colour."""
BAND = 4
"""Colours are compared over this length on either side of a possible wrist."""


def depth_from_tip(cells: Cells, root: complex) -> NDArray[np.intp]:
    """How far each cell lies from the end of the limb that is furthest from `root`."""
    far = np.argsort(-np.abs(cells - root), kind="stable")[: max(3, len(cells) // 10)]
    along = ((cells - root) * np.exp(-1j * np.angle(cells[far].mean() - root))).real
    return np.asarray(np.maximum(np.sort(along)[-3] - along, 0), np.intp)


def hand_length(depth: NDArray[np.intp], colours: Image) -> int:
    """The depth of the wrist: where the limb changes colour, at a length that suits its width."""
    area = np.concatenate([[0], np.cumsum(np.bincount(depth))])
    lengths, whole = np.arange(len(area)), len(area) - 1
    slender = np.flatnonzero((lengths**2 > 1.3 * area) & (lengths >= 6))
    end = slender[0] if len(slender) else whole
    width = area[end] / end
    wrists = lengths[max(3, int(width * WRIST_RANGE[0])) : min(int(width * WRIST_RANGE[1]) + 1, whole)]
    if whole < 1.2 * width or not len(wrists):
        return whole
    light = np.log(colours + 8.0)
    brightness = light.mean(axis=1, keepdims=True)
    tints = np.hstack([light - brightness, 0.15 * brightness])  # shading changes brightness, so it counts for little
    sums = np.vstack([np.zeros(4), np.cumsum(tints[np.argsort(depth, kind="stable")], axis=0)])[area]

    def mean(start: NDArray[np.intp], stop: NDArray[np.intp]) -> NDArray[np.float64]:
        return np.asarray((sums[stop] - sums[start]) / np.maximum(area[stop] - area[start], 1)[:, None])

    change = mean(np.maximum(wrists - BAND, 0), wrists) - mean(wrists, np.minimum(wrists + BAND, whole))
    merit = np.linalg.norm(change, axis=1) - EXPECTATION * np.log(wrists / (SLENDERNESS * width)) ** 2
    return int(wrists[merit.argmax()])
