"""Progress bars and summaries. Users' text is printed as it is, never as markup."""

import os
import sys
import time
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from mil_hand_detection.labelling import SelfLabeller
    from mil_hand_detection.reading import Reading

T = TypeVar("T")

REDRAW = 0.1
"""Seconds between two drawings of a bar."""


def track(items: Iterable[T], doing: str, total: int | None) -> Iterator[T]:
    """`items`, with a bar if the errors go to a terminal. The caller's thread draws it."""
    if not sys.stderr.isatty():
        yield from items
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    with Progress(*columns, console=Console(stderr=True), auto_refresh=False, redirect_stdout=False) as bar:
        task, drawn = bar.add_task(doing, total=total), 0.0
        for item in items:
            yield item
            bar.advance(task)
            if time.monotonic() > drawn + REDRAW:
                bar.refresh()
                drawn = time.monotonic()


def show(facts: Mapping[str, object], *outputs: Path | None) -> None:
    """On standard output, unless one of the command's `outputs` went there."""
    taken = any(path and path.exists() and os.path.samestat(path.stat(), os.fstat(1)) for path in outputs)
    width = max(map(len, facts))
    for name, fact in facts.items():
        print(f"{name:<{width}}  {fact}", file=sys.stderr if taken else sys.stdout)


def warn(notes: Iterable[str]) -> None:
    for note in notes:
        print(f"warning: {note}", file=sys.stderr)


def reading_facts(reading: "Reading") -> dict[str, object]:
    return {"Frames": f"{reading.frames} in {reading.seconds:.1f} s of recording, {reading.skipped} skipped as broken"}


def labeller_facts(labeller: "SelfLabeller") -> dict[str, object]:
    delay = labeller.delay
    return {
        "Self-labels": ", ".join(f"{count} {kind}" for kind, count in labeller.counts.items()),
        "Joint delay": "unknown" if delay is None else f"{delay:+.2f} s (positive: joint stamps lag the images)",
    }
