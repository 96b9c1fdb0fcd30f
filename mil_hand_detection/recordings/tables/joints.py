"""A table of joint positions: `stamp` or `frame`, then a column for each joint."""

import math
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from mil_hand_detection.data import Joints
from mil_hand_detection.errors import InputError
from mil_hand_detection.recordings.tables.table import Table


class JointTable:
    """Positions are radians or metres, or degrees under a heading such as `r_elbow (deg)`. Blank is unknown."""

    def __init__(self, path: Path) -> None:
        self.table = table = Table(path)
        named = (place for place, name in enumerate(table.columns) if name not in ("stamp", "frame", ""))
        self._columns = [place for place in named if not table.holds_text(place)]
        self._names = tuple(table.headings[place] for place in self._columns)
        if not self._names:
            raise InputError(f"{path} has no joints: it needs a column for each, headed by the joint's name")
        if twice := [name for name in self._names if self._names.count(name) > 1]:
            raise InputError(f"{path} has two columns for {twice[0]}; keep one")
        self._scale = [math.radians(1) if table.units[place].startswith("deg") else 1.0 for place in self._columns]

    def read(self, frame_stamps: Callable[[], list[int]]) -> Iterator[Joints]:
        table = self.table
        stamps = frame_stamps() if table.key == "frame" else None
        unit = table.stamp_unit() if stamps is None else 1
        for row in table.rows():
            key = int(table.key_of(row) * unit)
            if stamps is not None and key >= len(stamps):
                continue
            cells = [row.cells[place] for place in self._columns]
            try:
                positions = np.array(cells, np.float64)
            except ValueError:  # The slow way, for blanks and decimal commas.
                numbers = (table.number(row, place) for place in self._columns)
                positions = np.array([math.nan if number is None else float(number) for number in numbers])
            yield Joints(key if stamps is None else stamps[key], self._names, positions * self._scale)
