"""Tables of labels or truth, matched to a recording's frames."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from pathlib import Path
from typing import Any

import numpy as np

from mil_hand_detection.data import SECOND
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
    rows = [(row, truth) for row in table.rows() if (truth := _truth(table, row))]
    if not rows:
        raise InputError(f"{path} holds no labels: no row has 1 or 0 under present")
    stamps: dict[int, int] = {}
    starts: dict[int | None, tuple[int, int]] = {}
    for shot in recording.shots():
        stamps[shot.index] = shot.stamp
        starts.setdefault(shot.episode, (shot.index, shot.stamp))
    if not stamps:
        raise InputError(f"{recording.path} holds no whole frame")
    keys = [table.key_of(row) for row, _ in rows]
    if recording.episodes and (column := table.column("episode")) is not None:
        keys = _through_episodes(keys, [table.number(row, column) for row, _ in rows], starts, table.key)
    matches: list[tuple[int, ...]]
    if table.key == "frame":
        matches = [(int(key),) if key in stamps else () for key in keys]
    else:
        units = [stated] if (stated := table.stated_unit()) else UNITS.values()
        matches = max((_match([k * unit for k in keys], stamps) for unit in units), key=lambda m: len(set(m) - {()}))

    by_frames: dict[tuple[int, ...], list[Truth]] = defaultdict(list)
    for frames, (_, truth) in zip(matches, rows, strict=True):
        by_frames[frames].append(truth)
    stray = by_frames.pop((), [])
    if stray and not ((recording.damage or recording.partial) and by_frames):  # These lack some of their frames.
        if table.key == "frame":
            hint = f"{recording.path} has frames {min(stamps)} to {max(stamps)}"
        else:
            span = f"{format_stamp(min(stamps.values()))} to {format_stamp(max(stamps.values()))}"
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


def _through_episodes(
    keys: list[Decimal], episodes: list[Any], starts: Mapping[Any, tuple[int, int]], kind: str
) -> list[Decimal]:
    """Frames or seconds may count from the start of their episode, as a dataset's own do. Ours count on."""
    firsts = {e: Decimal(index) if kind == "frame" else Decimal(stamp) / SECOND for e, (index, stamp) in starts.items()}
    rows = list(zip(keys, map(firsts.get, episodes), strict=True))
    within = any(first is not None and key < first - Decimal("0.5") for key, first in rows)
    return [Decimal(-SECOND) if first is None else key + within * first for key, first in rows]


def _match(wanted: Sequence[Decimal], stamps: Mapping[int, int]) -> list[tuple[int, ...]]:
    """For each wanted stamp, the frames with the nearest one, if that is as near as its rounding explains."""
    frames: dict[int, list[int]] = defaultdict(list)
    for index, stamp in stamps.items():
        frames[stamp].append(index)
    known = np.array(sorted(frames), np.int64)
    given = np.array([int(min(max(stamp, Decimal(-(2**60))), Decimal(2**62))) for stamp in wanted], np.int64)

    rounding = next((step for step in (10**9, 10**8, 10**7) if not (given % step).any()), 10**6)
    spacing = float(np.median(np.diff(known))) if len(known) > 1 else math.inf
    tolerance = max(10**6, min(rounding, 0.45 * spacing))
    nearest = known[np.searchsorted(known[:-1] + np.diff(known) // 2, given)]
    near = np.abs(nearest - given) <= tolerance
    return [tuple(frames[stamp]) if close else () for stamp, close in zip(nearest.tolist(), near, strict=True)]
