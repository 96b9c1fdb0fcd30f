"""`python -m benchmarks [SECTION...]` prints Markdown tables."""

import os
import sys
import tempfile
import time
import traceback
from enum import Enum
from pathlib import Path
from typing import Annotated

import typer

from benchmarks import commands, core, interfaces, live
from benchmarks.bench import Bench
from benchmarks.footage import Footage
from benchmarks.tables import machine
from mil_hand_detection.errors import InputError
from mil_hand_detection.evaluation.demo import SAMPLE
from mil_hand_detection.recordings import open_recording

SECTIONS = {
    "core": core.section,
    "commands": commands.section,
    "interfaces": interfaces.section,
    "live": live.section,
    "long": commands.long_section,
}
Section = Enum("Section", {name: name for name in SECTIONS})  # type: ignore[misc]


def main(
    sections: Annotated[list[Section] | None, typer.Argument(help="By default, all.")] = None,
    recording: Annotated[Path, typer.Option(help="Footage, with joints that the defaults match.")] = SAMPLE / "train",
    length: Annotated[float, typer.Option(min=0.01, help="Scales the commands, live and long sections.")] = 1.0,
) -> None:
    """Time every feature through every interface, on two cores. Stop other work first."""
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    try:
        footage = Footage.read(open_recording(recording))
    except InputError as error:
        sys.exit(f"error: {error}")
    print(machine(), flush=True)
    failed = []
    with tempfile.TemporaryDirectory(prefix="mil_hand_bench_") as folder:
        bench = Bench(footage, Path(folder), length)
        for name in [section.value for section in sections or Section]:
            start = time.monotonic()
            try:
                for table in SECTIONS[name](bench):
                    print(f"\n{table}", flush=True)
            except Exception:  # The other sections are still worth having.
                traceback.print_exc()
                failed.append(name)
            print(f"{name}: {time.monotonic() - start:.0f} s", file=sys.stderr)
    if failed:
        sys.exit(f"error: these sections failed: {', '.join(failed)}")


if __name__ == "__main__":
    typer.run(main)
