"""Detections against truth. Rates are in per cent, and None where the truth cannot tell them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import roc_curve

from mil_hand_detection.data import Detection
from mil_hand_detection.recordings.tables.labels import PLACE_COLUMNS, Truth

Doubles = NDArray[np.float64]
Flags = NDArray[np.bool_]
Figures = dict[str, float | None]


@dataclass(frozen=True)
class Comparison:
    """A row for each frame whose truth is known. Points, centres and boxes are NaN where there is none."""

    frames: NDArray[np.int64]
    scores: Doubles
    said: Flags
    points: Doubles
    hand: Flags
    centres: Doubles
    boxes: Doubles

    @classmethod
    def of(cls, detections: Iterable[tuple[int, Detection]], truth: Mapping[int, Truth]) -> "Comparison":
        """`detections` and `truth` meet by the frame's index."""
        rows = [
            (index, found.score, found.present, *(found.point or (np.nan, np.nan)), known.present, *known.place)
            for index, found in detections
            if (known := truth.get(index))
        ]
        table = np.array(rows, np.float64).reshape(-1, 6 + len(PLACE_COLUMNS))
        index, score, said, point, hand, centre, box = np.split(table, [1, 2, 3, 5, 6, 8], axis=1)
        return cls(index[:, 0].astype(np.int64), score[:, 0], said[:, 0] > 0, point, hand[:, 0] > 0, centre, box)

    @property
    def found(self) -> Flags:
        return self.hand & self.said

    @property
    def off_hand(self) -> Doubles:
        """Pixels by which the point lies outside the hand's box; NaN without either."""
        beyond = np.maximum(np.maximum(self.boxes[:, :2] - self.points, self.points - self.boxes[:, 2:]), 0)
        return np.asarray(np.hypot(*beyond.T))

    def roc(self) -> tuple[Doubles, Doubles] | None:
        """The rates of false alarms and of hits, from 0 to 1, as the threshold falls."""
        if self.hand.all() or not self.hand.any():
            return None
        false_alarms, hits, _ = roc_curve(self.hand, self.scores)
        return false_alarms, hits

    def figures(self) -> Figures:
        """
        eer: where misses and false alarms are equally frequent, as a threshold moves over the scores.
        error: the mean of those two rates for `present`, which is the detector's own threshold.
        found, false_alarms: frames reported present, of those with the hand and of those without.
        on_hand: points in the hand's box, of the found frames.
        pixels, pixels_deviation: the distance from the hand's centre, of the points that are not outside its box.
        """
        found, false_alarms = _share(self.said[self.hand]), _share(self.said[~self.hand])
        eer = None
        if curve := self.roc():
            eer = 100 * float(np.interp(1, curve[0] + curve[1], curve[0]))
        off_hand = self.off_hand[self.found]
        distances = np.hypot(*(self.points - self.centres)[self.found][~(off_hand > 0)].T)
        distances = distances[~np.isnan(distances)]
        return {
            "eer": eer,
            "error": None if found is None or false_alarms is None else (100 - found + false_alarms) / 2,
            "found": found,
            "false_alarms": false_alarms,
            "on_hand": _share(off_hand[~np.isnan(off_hand)] == 0),
            "pixels": float(distances.mean()) if len(distances) else None,
            "pixels_deviation": float(distances.std()) if len(distances) else None,
        }


def label_figures(made: Mapping[int, bool | None], given: Mapping[int, Truth]) -> Figures:
    """labelled: frames that the robot was sure of. wrong: those of them that contradict a given label."""
    sure = {index: present for index, present in made.items() if present is not None}
    return {
        "labelled": _share([present is not None for present in made.values()]),
        "wrong": _share([present != given[index].present for index, present in sure.items() if index in given]),
    }


def _share(flags: Flags | Sequence[bool]) -> float | None:
    return 100 * float(np.mean(flags)) if len(flags) else None
