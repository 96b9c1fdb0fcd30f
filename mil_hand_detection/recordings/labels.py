"""Tables of labels or truth, matched to a recording's frames."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from pathlib import Path

import numpy as np

from mil_hand_detection.errors import InputError
from mil_hand_detection.recordings.recording import Recording
from mil_hand_detection.recordings.stamps import format_stamp
from mil_hand_detection.recordings.tables.table import BLANK, UNITS, Row, Table

PLACE_COLUMNS = ("x", "y", "left", "top", "right", "bottom")

_PRESENCE = {
    **dict.fromkeys(("1", "1.0", "1,0", "1.00", "1,00", "true", "t", "yes", "y", "present"), True),
    **dict.fromkeys(("0", "0.0", "0,0", "0.00", "0,00", "false", "f", "no", "n", "absent"), False),
    **dict.fromkeys((*BLANK, "unsure", "unknown"), None),
}


@dataclass(frozen=True)
class Truth:
    """What a row says of its frame. `place` holds PLACE_COLUMNS, with NaN for those not given."""

    present: bool
    place: tuple[float, ...] = field(compare=False)
    line: int = field(compare=False)


def read_labels(path: Path, recording: Recording) -> dict[int, Truth]:
    """The rows that are not unsure, by the index of their frame. A row that matches no frame is an error."""
    table = Table(path, "present")
    rows = [(table.key_of(row), truth) for row in table.rows() if (truth := _truth(table, row))]
    if not rows:
        raise InputError(f"{path} holds no labels: no row has 1 or 0 under present")
    if not (stamps := recording.stamps()):
        raise InputError(f"{recording.path} holds no whole frame")
    keys = [key for key, _ in rows]
    matches: list[tuple[int, ...]]
    if table.key == "frame":
        matches = [(int(key),) if key < len(stamps) else () for key in keys]
    else:
        units = [stated] if (stated := table.stated_unit()) else UNITS.values()
        matches = max((_match([k * unit for k in keys], stamps) for unit in units), key=lambda m: len(set(m) - {()}))

    by_frames: dict[tuple[int, ...], list[Truth]] = defaultdict(list)
    for frames, (_, truth) in zip(matches, rows, strict=True):
        by_frames[frames].append(truth)
    stray = by_frames.pop((), [])
    if stray and not (recording.damage and by_frames):  # A damaged recording has lost some of its frames.
        if table.key == "frame":
            hint = f"{recording.path} has frames 0 to {len(stamps) - 1}"
        else:
            span = f"{format_stamp(min(stamps))} to {format_stamp(max(stamps))}"
            hint = f"the table's stamps run from {min(keys)} to {max(keys)}, those of {recording.path} from {span}"
        count = f"{len(stray)} of {len(rows)} labels match no frame"
        raise InputError(f"{path}: {count}, the first on line {stray[0].line}; {hint}")

    labels: dict[int, Truth] = {}
    for frames, truths in by_frames.items():
        if len(truths) == len(frames):  # Time that jumps back gives several frames one stamp.
            labels.update(zip(frames, truths, strict=True))
        elif other := next((truth for truth in truths if truth != truths[0]), None):
            raise InputError(
                f"{path}: lines {truths[0].line} and {other.line} disagree about frame {frames[0]}; "
                "remove one, or if a spreadsheet has rounded the stamps, use a frame column"
            )
        else:
            labels.update(dict.fromkeys(frames, truths[0]))
    if 2 * len(labels) < len(rows) - len(stray):
        raise InputError(f"{path}: {len(rows)} labels fall on only {len(labels)} frames; have the stamps lost digits?")
    return labels


def _truth(table: Table, row: Row) -> Truth | None:
    word = row.cells[table.column("present") or 0]
    if word.lower() not in _PRESENCE:
        raise table.error(row, f"present must be 1, 0, true, false, yes, no or blank, not {word!r:.40}")
    if (present := _PRESENCE[word.lower()]) is None:
        return None
    columns = (table.column(name) for name in PLACE_COLUMNS)
    values = (None if column is None else table.number(row, column) for column in columns)
    return Truth(present, tuple(math.nan if value is None else float(value) for value in values), row.line)


def _match(wanted: Sequence[Decimal], stamps: Sequence[int]) -> list[tuple[int, ...]]:
    """For each wanted stamp, the frames with the nearest one, if that is as near as its rounding explains."""
    frames: dict[int, list[int]] = defaultdict(list)
    for index, stamp in enumerate(stamps):
        frames[stamp].append(index)
    known = np.array(sorted(frames), np.int64)
    given = np.array([int(min(max(stamp, Decimal(-(2**60))), Decimal(2**62))) for stamp in wanted], np.int64)

    rounding = next((step for step in (10**9, 10**8, 10**7) if not (given % step).any()), 10**6)
    spacing = float(np.median(np.diff(known))) if len(known) > 1 else math.inf
    tolerance = max(10**6, min(rounding, 0.45 * spacing))
    nearest = known[np.searchsorted(known[:-1] + np.diff(known) // 2, given)]
    near = np.abs(nearest - given) <= tolerance
    return [tuple(frames[stamp]) if close else () for stamp, close in zip(nearest.tolist(), near, strict=True)]
