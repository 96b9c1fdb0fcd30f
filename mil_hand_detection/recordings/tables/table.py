"""CSV tables as people and spreadsheets save them."""

import csv
import re
import statistics
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import islice, pairwise
from pathlib import Path

from mil_hand_detection.errors import InputError
from mil_hand_detection.recordings.tables.text import TableText

UNITS = {"s": 10**9, "ms": 10**6, "us": 10**3, "ns": 1}
"""Nanoseconds in each."""

_TITLE_LINES = 50
_ALIASES = {
    **dict.fromkeys(("time", "__time", "timestamp", "time_stamp", "t"), "stamp"),
    "frame_index": "frame",
    "episode_index": "episode",
}
_HEADING = re.compile(
    r"[#%\s]*(.*?)(?:\s*[(\[]\s*([^\W\d]\w*|°)\s*[)\]]|(?:(?<=stamp)|(?<=time))[_ ](s|ms|us|ns))?", re.I | re.S
)
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,3})?")
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}([,.' \xa0\u202f])\d{3}(\1\d{3})*((?!\1)[.,]\d+)?")
BLANK = ("", "nan", "na", "n/a", "#n/a", "null", "none", "-", "?")


@dataclass(frozen=True)
class Row:
    line: int
    cells: list[str]


class Table:
    """Finds the header, below any title, and with it the separator. Rows are read as they are needed.

    `headings` are as written but for their `units`, as in `stamp (ms)`; `columns` are in lower case.
    """

    def __init__(self, path: Path, also: str | None = None, may_be_cut: bool = False) -> None:
        """The header is the first line that names `stamp` or `frame`, and `also` if that is given."""
        self.path, self.text = path, TableText(path, may_be_cut)
        for number, line in enumerate(islice(self.text.lines(), _TITLE_LINES), 1):
            for separator in [*sorted(",;\t|", key=line.count, reverse=True), " "]:
                self._header_line, self._separator = number, separator
                self._header = self._split(line)
                found = [match for cell in self._header if (match := _HEADING.fullmatch(cell))]
                self.headings = [match[1] for match in found]
                self.units = [(match[2] or match[3] or "").lower() for match in found]
                self.columns = [_ALIASES.get(name.lower(), name.lower()) for name in self.headings]
                key = next((name for name in ("stamp", "frame") if name in self.columns), None)
                if key and (also is None or also in self.columns) and not self._is_title(line):
                    self.key = key
                    return
        wanted = "stamp or frame" + (f", and {also}" if also else "")
        raise InputError(f"{path} has no header row that names the columns {wanted}; it must be CSV, saved as UTF-8")

    def column(self, name: str) -> int | None:
        places = [place for place, column in enumerate(self.columns) if column == name]
        if len(places) > 1:
            exact = [place for place in places if self.headings[place].lower() == name]
            if len(exact) != 1:
                raise InputError(f"{self.path} has {len(places)} columns for {name}; keep one")
            return exact[0]
        return places[0] if places else None

    def rows(self, ragged: bool = False) -> Iterator[Row]:
        """The rows that hold anything, each as wide as the header, or wider if they may be `ragged`."""
        width = len(self.columns)
        reader = csv.reader(
            islice(self.text.lines(), self._header_line, None), delimiter=self._separator, skipinitialspace=True
        )
        try:
            for cells in reader:
                row = Row(self._header_line + reader.line_num, [cell.strip() for cell in cells])
                if not any(row.cells) or row.cells[0].startswith("# ") or row.cells == self._header:
                    continue
                if any(row.cells[width:]) and not ragged:
                    raise self.error(
                        row, f"{len(cells)} values under {width} headings; a decimal comma needs semicolons"
                    )
                yield Row(row.line, row.cells[: None if ragged else width] + [""] * (width - len(cells)))
        except csv.Error as error:
            raise InputError(f"{self.path}, line {self._header_line + reader.line_num}: {error}") from error

    def number(self, row: Row, column: int) -> Decimal | None:
        """Exact, so that nanoseconds survive. None if the cell is blank."""
        text = row.cells[column].lstrip("'").replace("\u2212", "-")
        if _NUMBER.fullmatch(text):
            return Decimal(text)
        if text.lower() in BLANK:
            return None
        if grouped := _GROUPED.fullmatch(text):
            if grouped[1] != "," or grouped[2] or grouped[3]:
                text = text.replace(grouped[1], "")
            elif self._separator == ",":
                raise self.error(row, f"the comma in {text} may mark decimals or thousands; write it without one")
        if not _NUMBER.fullmatch(text := text.replace(",", ".")):
            raise self.error(
                row, f"{[*self.headings[column:], 'a value'][0]} must be a number, not {row.cells[column]!r:.40}"
            )
        return Decimal(text)

    def holds_text(self, column: int) -> bool:
        """Whether a column begins with words and no numbers, as one of remarks does."""
        cells = [cell for row in islice(self.rows(), 50) if (cell := row.cells[column]).lower() not in BLANK]
        return bool(cells) and all(cell[0].isalpha() for cell in cells)

    def key_of(self, row: Row) -> Decimal:
        """The row's stamp, in the table's unit, or its frame."""
        column = self.column(self.key) or 0
        value = self.number(row, column)
        if value is None:
            raise self.error(row, f"the {self.key} is missing")
        if self.key == "frame" and (value < 0 or value != int(value) or value.as_tuple().exponent == -3):
            raise self.error(row, f"a frame is a whole number from 0 with no separators, not {row.cells[column]}")
        return value

    def stated_unit(self) -> int | None:
        return UNITS.get(self.units[self.column("stamp") or 0])

    def stamp_unit(self) -> int:
        """Nanoseconds in one unit of the stamps of a stream, from the heading, the date or the rate."""
        if stated := self.stated_unit():
            return stated
        stamps = [self.key_of(row) for row in islice(self.rows(), 50)]
        step = statistics.median([abs(b - a) for a, b in pairwise(stamps) if a != b] or [Decimal(0)])
        if step < 10**5 and (dated := epoch_unit(stamps)):
            return dated
        if 2 <= step < 10**5:
            raise InputError(f"{self.path}: stamps {step} apart have no clear unit; head them stamp_s or stamp_ms")
        return UNITS["s"] if step < 2 else UNITS["ns"]

    def error(self, row: Row, text: str) -> InputError:
        return InputError(f"{self.path}, line {row.line}: {text}")

    def _is_title(self, line: str) -> bool:
        """A sentence may hold the word `time` or `frame`. Under a real header, spaces separate numbers too."""
        if self._separator != " ":
            return False
        below = next((row for row in islice(self.text.lines(), self._header_line, None) if row.strip()), "").split()
        return any(mark in line for mark in ",;\t") or not below or not _NUMBER.fullmatch(below[0].replace(",", "."))

    def _split(self, line: str) -> list[str]:
        return [
            cell.strip()
            for cell in next(
                csv.reader([line[:100_000].replace("\0", "?")], delimiter=self._separator, skipinitialspace=True), []
            )
        ]


def epoch_unit(stamps: Sequence[Decimal]) -> int | None:
    """The unit in which the stamps are all dates of this century, if there is one."""
    return next((u for u in UNITS.values() if stamps and all(9 * 10**17 < s * u < 5 * 10**18 for s in stamps)), None)
