"""Whole `mil-hand` commands at 320x240: against SIFT, on one core and two, and on a long recording."""

import statistics
from collections.abc import Iterator
from pathlib import Path

from benchmarks.bench import Bench
from benchmarks.tables import ms, table, target
from benchmarks.timing import mil_hand, sift, spread_pictures
from mil_hand_detection.config.detector import Config

FRAMES = 2000
LONG_FRAMES = (3500, 35_000)
"""The paper's long training sequence, and ten times that."""
MOST_MEMORY = 400e6


def section(bench: Bench) -> Iterator[str]:
    frames = bench.scaled(FRAMES)
    bench.model(Config().features)  # The first start downloads the weights.
    bag, pictures = bench.bag(frames), spread_pictures(bench.loop(frames))
    commands = {
        "train --preset paper": (0.65, ["train", bag, "--preset", "paper", "--model"]),
        "train": (0.7, ["train", bag, "--model"]),
        "detect": (0.5, ["detect", bag, "--model", bench.folder / "train on 1", "--csv"]),
    }
    rows = []
    for name, (limit, arguments) in commands.items():
        outputs = {cores: bench.folder / f"{name} on {cores}" for cores in (1, 2)}
        before = sift(pictures)
        one = mil_hand(*arguments, outputs[1], "--threads", 1)
        baseline = (before + sift(pictures)) / 2
        two = mil_hand(*arguments, outputs[2], "--threads", 2, cores=2)
        share, gain = one.cpu / frames / baseline, one.wall / two.wall
        same = outputs[1].read_bytes() == outputs[2].read_bytes()
        rows.append(
            [
                f"`mil-hand {name}`",
                ms(one.cpu / frames),
                ms(baseline),
                f"{share:.2f} ({target(f'≤ {limit}', share <= limit)})",
                f"{gain:.2f}x ({target('≥ 1.6', gain >= 1.6)})",
                "same" if same else "**differs**",
            ]
        )
    columns = ["Command", "A frame, one thread", "SIFT", "Ours / SIFT", "Two cores / one", "Output on two"]
    yield table(f"Commands on {frames:,} frames, self-labelled, start-up and reading included", columns, rows)

    seconds = statistics.median(mil_hand("--help").wall for _ in range(7))
    yield f"`mil-hand --help` takes {seconds:.2f} s ({target('≤ 0.3', seconds <= 0.3)})."


def long_section(bench: Bench) -> Iterator[str]:
    start_up = bench.start_up(bench.model(Config().features)).cpu
    lengths = [bench.scaled(frames) for frames in LONG_FRAMES]

    def train(frames: int, model: Path) -> tuple[float, float, float]:
        used = mil_hand("train", bench.bag(frames), "--model", model, cores=2)
        return (used.cpu - start_up) / frames, used.peak_bytes, model.stat().st_size

    short, long = (train(frames, bench.folder / f"long {index}") for index, frames in enumerate(lengths))
    shown = {"Processor time a frame": ms, "Peak memory": _megabytes, "Model file": _megabytes}
    rows = [
        [name, show(a), show(b), f"{b / a - 1:+.1%} ({target('within 10%', abs(b / a - 1) <= 0.1)})"]
        for (name, show), a, b in zip(shown.items(), short, long, strict=True)
    ]
    rows[1][-1] += f" ({target(f'≤ {_megabytes(MOST_MEMORY)}', max(short[1], long[1]) <= MOST_MEMORY)})"
    columns = ["What", *(f"{frames:,} frames" for frames in lengths), "Change"]
    yield table("`mil-hand train` on a long recording, two cores", columns, rows)


def _megabytes(size: float) -> str:
    return f"{size / 1e6:.3g} MB"
