"""A table of joint positions: a column for each joint, or as PlotJuggler or `rostopic echo -p` exports them."""

import math
import re
from collections.abc import Iterator, Sequence
from itertools import count, islice, takewhile
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from mil_hand_detection.errors import InputError
from mil_hand_detection.recordings.clocks import APART
from mil_hand_detection.recordings.joint_stream import JointMessage
from mil_hand_detection.recordings.tables.table import BLANK, Row, Table
from mil_hand_detection.recordings.topics import choose_joints, is_position

_PLOTTED = (
    re.compile(r"(?P<topic>.*/\w*states?|.*)/(?P<joint>.+)/pos(ition)?", re.I),
    re.compile(r"(?P<topic>.*)/position/(?P<joint>.+)", re.I),
    re.compile(r"(?P<topic>.*)/(?P<joint>position(\.\d+|\[\d+\]))", re.I),
)
"""How the versions of PlotJuggler head a joint's position."""


class JointTable:
    """Positions are passed on as they are, except degrees under a heading such as `r_elbow (deg)`. Blank is unknown."""

    def __init__(self, path: Path, topics: Sequence[str] = ()) -> None:
        self.table = table = Table(path, may_be_cut=True)
        self._echoed, self._echoed_positions = (_echoed_columns(table, field) for field in ("name", "position"))
        self._topics: dict[str, dict[str, int]] = {}
        """By topic, the column of each joint."""
        for topic, name, place in [] if self._echoed else self._plotted(topics) or self._plain():
            if self._topics.setdefault(topic, {}).setdefault(name, place) != place:
                raise InputError(f"{path} has two columns for {name}; keep one")
        if not (self._topics or self._echoed):
            raise InputError(f"{path} has no joints: it needs a column for each, headed by the joint's name")

    def read(self, stamps: list[int] | None, start: int) -> Iterator[JointMessage]:
        """Give the frames' `stamps` for a table by frame. The first, `start`, decides between `rostopic`'s clocks."""
        table = self.table
        unit = 1 if stamps is not None or self._echoed else table.stamp_unit()
        header = self._header_stamps(start)
        scales = np.array([math.radians(1) if unit.startswith(("deg", "°")) else 1.0 for unit in table.units])
        columns = [(topic, tuple(places), list(places.values())) for topic, places in self._topics.items()]
        for row in table.rows(bool(self._echoed)):
            key = int((header and table.number(row, header)) or table.key_of(row) * unit)
            if stamps is not None and key >= len(stamps):
                continue
            stamp = key if stamps is None else stamps[key]
            if self._echoed:
                yield self._echoed_message(row, stamp)
            for topic, names, places in columns:
                if any(row.cells[place] for place in places):  # PlotJuggler gives other topics rows of their own.
                    yield JointMessage(topic, stamp, names, self._numbers(row, places) * scales[places])

    def _plain(self) -> list[tuple[str, str, int]]:
        table = self.table
        named = (place for place, name in enumerate(table.columns) if name not in ("stamp", "frame", "episode", ""))
        places = (p for p in named if is_position(table.columns[p]) and not table.holds_text(p))
        return [
            (table.path.name, table.headings[p], p) for p in places if not re.search(r"header[./]", table.columns[p])
        ]

    def _plotted(self, wanted: Sequence[str]) -> list[tuple[str, str, int]]:
        for pattern in _PLOTTED:
            matches = enumerate(map(pattern.fullmatch, self.table.headings))
            if found := [(match["topic"], match["joint"], place) for place, match in matches if match]:
                topics = choose_joints(self.table.path, sorted({topic for topic, _, _ in found}), wanted)
                return [column for column in found if column[0] in topics]
        return []

    def _header_stamps(self, start: int) -> int | None:
        """The column of the sender's stamps, if they are set and the frames are not on the recorder's clock."""
        column = self.table.column("field.header.stamp")
        if column is None or not (rows := list(islice(self.table.rows(bool(self._echoed)), 20))):
            return None
        sent, arrival = [int(self.table.number(row, column) or 0) for row in rows], int(self.table.key_of(rows[0]))
        runs = len(set(sent)) > 1 or len(sent) == 1
        return column if runs and abs(sent[0] - start) < abs(arrival - start) + APART else None

    def _echoed_message(self, row: Row, stamp: int) -> JointMessage:
        """The header fits the first message. A row with other joints has its names, and then as many positions."""
        names, places = [row.cells[place] for place in self._echoed], self._echoed_positions
        if not all(map(_is_name, names)) or any(_is_name(row.cells[place]) for place in places):
            names = list(takewhile(_is_name, row.cells[self._echoed[0] :]))
            places = list(range(len(row.cells))[self._echoed[0] + len(names) :][: len(names)])
        return JointMessage(self.table.path.name, stamp, names, self._numbers(row, places))

    def _numbers(self, row: Row, places: Sequence[int]) -> NDArray[np.float64]:
        try:
            return np.array([row.cells[place] for place in places], np.float64)
        except ValueError:  # The slow way, for blanks and decimal commas.
            numbers = (self.table.number(row, place) for place in places)
            return np.array([math.nan if number is None else float(number) for number in numbers])


def _echoed_columns(table: Table, field: str) -> list[int]:
    names = takewhile(table.columns.__contains__, (f"field.{field}{number}" for number in count()))
    return [table.columns.index(name) for name in names]


def _is_name(cell: str) -> bool:
    return bool(re.match(r"[^\W\d]|/", cell)) and cell.lower() not in (*BLANK, "inf")
