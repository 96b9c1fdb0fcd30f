"""What the names of image files tell: which form one series, their order, and their stamps."""

import re
import statistics
from collections import defaultdict
from collections.abc import Sequence
from decimal import Decimal
from itertools import pairwise
from pathlib import Path

from mil_hand_detection.data import SECOND
from mil_hand_detection.recordings.tables.table import epoch_unit

_NUMBER = re.compile(r"(cam(?:era)?_?\d(?=\D+\d))|\d+(?:\.\d+)?")
"""The digit in `cam0_` names a series and does not count its frames."""
_TIMES = (
    re.compile(r"(?<![\d.])(\d+)\.(\d+)(?!\.?\d)"),
    re.compile(r"(\d{9,})()"),
    re.compile(r"(?<!\d)(\d{10})[-_](\d{1,9})(?!\d)"),
)
_LAST_NUMBER = re.compile(r"(\d+)()\D*$")
_STEPS = (SECOND // 500, 60 * SECOND)
"""Numbers that are not dates are seconds only if the frames are between this far apart."""


def natural(name: str) -> str:
    """A key that puts part_2 before part_10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(24), name)


def series(files: Sequence[Path]) -> dict[str, list[Path]]:
    """The files by the pattern of their names, as `left_*.png`, where several run side by side. Else all under `*`."""
    groups: dict[str, list[Path]] = defaultdict(list)
    for file in sorted(files, key=lambda file: natural(file.name)):
        groups[_NUMBER.sub(lambda found: found[1] or "*", file.stem) + file.suffix.lower()].append(file)
    large = {name: group for name, group in groups.items() if len(group) >= max(2, len(files) / 10)}
    spans = sorted((_numbers(group[0]), _numbers(group[-1])) for group in large.values())
    one_pattern = len({Path(name).stem for name in large}) == 1
    shared_stems = len({file.stem for file in files}) < len(files)
    if any(later[0] <= earlier[1] for earlier, later in pairwise(spans)) and (shared_stems or not one_pattern):
        return large
    numbered = [file for file in files if _numbers(file)]
    return {"*": numbered if len(numbered) >= 0.8 * len(files) else list(files)}


def stamps_in(files: Sequence[Path]) -> list[int] | None:
    """The stamp of each file, if the names are dates or decimal seconds."""
    for pattern in _TIMES:
        found = [pattern.search(file.stem) for file in files]
        if not any(found):
            continue
        if pattern is _TIMES[0]:  # A whole second may be written without its point.
            found = [match or _LAST_NUMBER.search(file.stem) for match, file in zip(found, files, strict=True)]
        matches = [match for match in found if match]
        numbers = _seconds([(match[1], match[2]) for match in matches])
        if len(set(numbers)) < len(files):
            continue
        unit = epoch_unit(numbers)
        stamps = [int(number * (unit or SECOND)) for number in numbers]
        # What stands before the number, such as the hour and the minute, must not give another order.
        ordered = sorted(zip((natural(match.string[: match.start()]) for match in matches), stamps, strict=True))
        steps = [later - earlier for (_, earlier), (_, later) in pairwise(ordered)]
        spaced = bool(steps) and min(steps) > 0 and _STEPS[0] <= statistics.median(steps) <= _STEPS[1]
        if (unit and pattern is not _TIMES[2]) or (spaced and pattern is not _TIMES[1]):
            return stamps
    return None


def _seconds(parts: list[tuple[str, str]]) -> list[Decimal]:
    """`5.66700000` is 5.0667 where seconds and nanoseconds were each written as a number. The spacing tells."""
    decimal = [Decimal(f"{whole}.{part}") for whole, part in parts]
    lengths = {len(part) for _, part in parts}
    if len(lengths) < 2 or not 3 <= max(lengths) <= 9 or any(re.match(r"0\d|$", part) for _, part in parts):
        return decimal
    digits = (max(lengths) + 2) // 3 * 3
    return min(decimal, [Decimal(f"{whole}.{part.zfill(digits)}") for whole, part in parts], key=_unevenness)


def _unevenness(times: list[Decimal]) -> float:
    """Of the usual steps: a pause in the recording says nothing."""
    steps = [float(later - earlier) for earlier, later in pairwise(sorted(times))]
    usual = statistics.median(steps)
    return sum(min(abs(step / usual - 1), 1) for step in steps) if usual else float(len(steps))


def _numbers(file: Path) -> list[int]:
    return [int(found[0].partition(".")[0]) for found in _NUMBER.finditer(file.stem) if not found[1]]
