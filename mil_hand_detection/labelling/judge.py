"""Decides what one step shows, from the steps around it and the motors."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from mil_hand_detection.data import Image, Size
from mil_hand_detection.labelling import region
from mil_hand_detection.labelling.entrance import Entrance
from mil_hand_detection.labelling.limb import depth_from_tip, hand_length
from mil_hand_detection.labelling.motion import Motion
from mil_hand_detection.labelling.motors import Speeds
from mil_hand_detection.labelling.movers import Mover, find_movers
from mil_hand_detection.labelling.tracks import Sightings, agreement

WINDOW = 1.2
"""Seconds before and after a step that count as its movement."""
FOCUS = 0.6
"""Within the window, a step's weight falls off as a Gaussian of this many seconds."""
OWN, FOREIGN = 0.5, 0.15
"""A mover is the arm above the first credibility, and something else below the second."""
REST, MOVING = 0.05, 0.08
"""Radians a second below which motors rest, and above which the arm moves."""
VISIBLE = 15.0
"""An arm in view is taken to move by at least this many pixels a radian."""
FEWEST_CELLS = 10
"""Proven cells that make a hand."""


@dataclass(frozen=True)
class Step:
    motion: Motion
    sightings: Sightings


@dataclass(frozen=True)
class Verdict:
    present: bool | None
    region: Image | None = None


UNSURE = Verdict(None)


class Judge:
    """Present: something keeps time with the arm. Absent: the arm moved enough to be seen, and nothing did."""

    def __init__(self, grid: Size) -> None:
        self._entrance = Entrance(grid)
        self._usual_area = 0.0
        self._arm_tracks = np.empty(0, np.int64)

    def __call__(self, steps: Sequence[Step], now: int, speeds: Speeds, delay: float | None) -> Verdict:
        motion, sightings = steps[now].motion, steps[now].sightings
        times, durations = np.array([(s.motion.time, s.motion.duration) for s in steps]).T
        arm, gaze = speeds.at(times - durations / 2 + (delay or 0))
        if np.isnan(arm[now]):
            return UNSURE
        own, undecided = [], []
        if movers := find_movers(motion):
            weights = durations * np.exp(-0.5 * ((times - times[now]) / FOCUS) ** 2) * ~np.isnan(arm)
            serials = np.array([s.sightings.serial for s in steps])
            track_speeds = np.array([s.sightings.speed for s in steps])
            agreements = agreement(serials, track_speeds, np.nan_to_num(arm + gaze), weights, now)
            for mover in movers:
                credibility = self._credibility(mover, agreements[mover.mask.ravel()[sightings.cell]])
                if credibility > OWN:
                    own.append(mover)
                elif not (credibility < FOREIGN and delay is not None):
                    undecided.append(mover)
        if own:
            on_arm = own[0].mask.ravel()[sightings.cell] & (sightings.serial >= 0)
            self._arm_tracks = sightings.serial[on_arm]
            clear = own[0].proven >= FEWEST_CELLS and own[0].travel > 2 * motion.tolerance
            if clear and arm[now] > MOVING:
                return self._present(motion, own[0], own[1:] + undecided)
            return UNSURE
        lingering = np.isin(self._arm_tracks, sightings.serial).sum() > len(self._arm_tracks) / 2
        would_show = arm[now] > MOVING and VISIBLE * arm[now] * motion.duration > motion.tolerance
        if would_show and delay is not None and not undecided and not lingering:
            return Verdict(False, np.full(motion.residual.shape, region.BACKGROUND, np.uint8))
        return UNSURE

    def _credibility(self, mover: Mover, agreements: np.ndarray) -> float:
        agreements = agreements[~np.isnan(agreements)]
        if len(agreements) < 3:
            return float("nan")
        own = float(np.median(agreements))
        return (own + self._entrance.reputation(mover, own)) / 2

    def _present(self, motion: Motion, arm: Mover, others: list[Mover]) -> Verdict:
        cells = self._entrance.cells[arm.mask]
        if len(cells) < FEWEST_CELLS:
            return UNSURE
        depth = depth_from_tip(cells, self._entrance.root(arm, motion.residual))
        hand = depth < hand_length(depth, motion.colour[arm.mask])
        area = float(hand.sum())
        self._usual_area = self._usual_area * 1.05 ** np.sign(area - self._usual_area) if self._usual_area else area
        if not 0.3 < area / self._usual_area < 2.2:
            return UNSURE
        moved = np.any([mover.mask for mover in (arm, *others)], axis=0).astype(np.uint8)
        result = np.where(cv2.dilate(moved, np.ones((5, 5), np.uint8)), region.UNKNOWN, region.BACKGROUND).astype(
            np.uint8
        )
        result[arm.mask] = np.where(hand, region.HAND, region.ARM)
        return Verdict(True, result)
