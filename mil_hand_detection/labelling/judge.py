"""Decides what one step shows, from the steps around it and the motors."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from mil_hand_detection.data import Image, Size
from mil_hand_detection.labelling import region
from mil_hand_detection.labelling.entrance import Entrance
from mil_hand_detection.labelling.limb import depth_from_tip, hand_length
from mil_hand_detection.labelling.motion import Motion
from mil_hand_detection.labelling.motors import Doubles, Speeds
from mil_hand_detection.labelling.movers import Mover
from mil_hand_detection.labelling.tracks import Sightings, agreement

WINDOW = 1.2
"""Seconds before and after a step that count as its movement."""
FOCUS = 0.6
"""Within the window, a step's weight falls off as a Gaussian of this many seconds."""
OWN, DETACHED, FOREIGN = 0.35, 0.55, 0.15
"""A mover is the arm above the credibility OWN, or DETACHED if it is off the doorway. Below FOREIGN it is not."""
DISSENT = 0.35
"""A mover follows the motors only as well as all but this share of its tracks do."""
STILL, MOVING = 0.02, 0.08
"""Radians a second below which the gaze is still, and above which the arm moves."""
CLEAR = 1.5
"""The arm's outline is trusted once it moves this many times further than static things seem to."""
VISIBLE = 20.0
"""An arm in view is taken to move by at least this many pixels a radian."""
DOUBT = 6.0
"""An arm that was last seen well inside the picture must move this many times more, unseen, to be absent."""
QUIET = 0.2
"""Seconds on either side of an absent step in which nothing may move where the arm comes in."""
SMALLEST = 6
"""Cells that make a hand."""
CORE = 8
"""A hand with this many cells inside its rim is marked without the rim."""
LARGEST = 2.2
"""A hand this many times its usual area has merged with something else."""


@dataclass(frozen=True)
class Step:
    motion: Motion
    movers: list[Mover]
    sightings: Sightings


@dataclass(frozen=True)
class Verdict:
    present: bool | None
    region: Image | None = None


UNSURE = Verdict(None)


class Judge:
    """Present: something keeps time with the arm. Absent: the arm moved enough to be seen, and nothing did."""

    def __init__(self, grid: Size) -> None:
        self.grid = grid
        self._entrance = Entrance(grid)
        self._areas: deque[int] = deque(maxlen=200)
        self._usual_area = 0.0
        self._well_inside = False

    def __call__(self, steps: Sequence[Step], now: int, speeds: Speeds, delay: float | None) -> Verdict:
        """The verdict on `steps[now]`."""
        motion = steps[now].motion
        times, durations = np.array([(step.motion.time, step.motion.duration) for step in steps]).T
        arm, gaze = speeds.at(times - durations / 2 + (delay or 0))
        if np.isnan(arm[now]) or (motion.blind and gaze[now] > STILL):
            return UNSURE
        weights = durations * np.exp(-0.5 * ((times - times[now]) / FOCUS) ** 2) * ~np.isnan(arm)
        own, undecided = self._sort(steps, now, np.nan_to_num(arm + gaze), weights)
        if own:
            self._well_inside = own[0].proven > self._usual_area / 3
        if arm[now] < MOVING:
            return UNSURE
        if own:
            return self._present(motion, own[0], own[1:] + undecided)
        least_travel = VISIBLE * arm[now] * motion.duration / (DOUBT if self._well_inside else 1)
        near = [
            step for index, step in enumerate(steps) if abs(index - now) < 2 or abs(times[index] - times[now]) < QUIET
        ]
        doorway = self._entrance.doorway()
        entering = any((mover.mask & doorway).any() for step in near for mover in step.movers)
        if least_travel < motion.tolerance or delay is None or undecided or entering:
            return UNSURE
        self._well_inside = False
        return Verdict(False, np.where(doorway, region.UNKNOWN, region.BACKGROUND).astype(np.uint8))

    def _sort(
        self, steps: Sequence[Step], now: int, motors: Doubles, weights: Doubles
    ) -> tuple[list[Mover], list[Mover]]:
        """The movers that are the arm, and those that may be. The rest move on their own."""
        own: list[Mover] = []
        undecided: list[Mover] = []
        if steps[now].movers:
            by_track = agreement([step.sightings for step in steps], now, motors, weights)
        for mover in steps[now].movers:
            agreements = by_track[mover.mask.ravel()[steps[now].sightings.cell]]
            agreements = agreements[~np.isnan(agreements)]
            follows = float(np.sort(agreements)[int(DISSENT * len(agreements))]) if len(agreements) >= 3 else None
            if follows is not None:
                self._entrance.record(mover, follows)
            reputation = self._entrance.reputation(mover)
            attached = (mover.mask & self._entrance.doorway()).any()
            credibility = ((reputation / 2 if follows is None else follows) + reputation) / 2
            if credibility > (OWN if attached else DETACHED):
                own.append(mover)
            elif follows is None or max(credibility, reputation) > FOREIGN:
                undecided.append(mover)
        return own, undecided

    def _present(self, motion: Motion, arm: Mover, others: list[Mover]) -> Verdict:
        cells = self._entrance.cells[arm.mask]
        if len(cells) < SMALLEST or not arm.solid or arm.travel < CLEAR * motion.tolerance:
            return UNSURE
        depth = depth_from_tip(cells, self._entrance.root(arm, motion.residual))
        hand = depth < hand_length(depth, motion.colour[arm.mask])
        area = int(hand.sum())
        self._areas.append(area)
        areas = np.sort(self._areas)  # the usual area is a median by area, so that fingertips and specks count little
        self._usual_area = float(areas[np.searchsorted(np.cumsum(areas), areas.sum() / 2)])
        peeping = hand.mean() > 0.7 and (arm.mask & self._entrance.doorway()).any() and arm.travel > motion.camera
        if (area < self._usual_area / 2.5 and not peeping) or area > LARGEST * self._usual_area:
            return UNSURE
        moved = np.any([mover.mask for mover in (arm, *others)], axis=0).astype(np.uint8)
        around = cv2.dilate(moved, np.ones((5, 5), np.uint8))
        result = np.where(around, region.UNKNOWN, region.BACKGROUND).astype(np.uint8)
        result[arm.mask] = np.where(hand, region.HAND, region.ARM)
        # Flow spills over an outline, which swells thin fingers more than the palm and would pull the point to them.
        rim = (result == region.HAND) & (cv2.erode(arm.mask.astype(np.uint8), np.ones((3, 3), np.uint8)) == 0)
        if area - rim.sum() >= CORE:
            result[rim] = region.UNKNOWN
        return Verdict(True, result)
