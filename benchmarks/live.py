"""The four nodes under a camera that never waits, learning from an empty model."""

import time
from collections.abc import Iterator

import numpy as np

from benchmarks.bench import Bench
from benchmarks.footage import MEDIUM, Loop
from benchmarks.tables import ms, table, target
from mil_hand_detection.nodes import NAMESPACE, NODES, missing_ros
from mil_hand_detection.recordings import Shot
from mil_hand_detection.recordings.stamps import header_stamp

RATE = 30
SECONDS = 300
LATENCY = 0.020


def section(bench: Bench) -> Iterator[str]:
    if missing := missing_ros():
        yield f"The live test was not run: {missing}."
        return
    from benchmarks.graphs import cpu_of, separate_nodes
    from mil_hand_detection import msg

    camera = Loop(bench.footage, round(RATE * SECONDS * bench.length), MEDIUM, RATE, raw=True)
    sent: dict[int, float] = {}
    latencies: list[float] = []

    def noted(shots: Iterator[Shot]) -> Iterator[Shot]:
        for shot in shots:
            sent[shot.stamp] = time.perf_counter()
            yield shot

    with separate_nodes(bench.folder / "live.mil") as (client, processes):
        client.node.create_subscription(
            msg.Detection,
            f"{NAMESPACE}/detection",
            lambda message: latencies.append(time.perf_counter() - sent[header_stamp(message)]),
            256,
        )
        with client.player(camera) as player:
            before, start = [cpu_of([process]) for process in processes], time.monotonic()
            player.play(rate=1, paced=False, track=noted)
            seconds = time.monotonic() - start
            loads = [(cpu_of([process]) - used) / seconds for process, used in zip(processes, before, strict=True)]
            client.wait(lambda: False, 3)  # For the last frames, and a report that counts them.
        reports = {name: client.report(name) for name in NODES}

    # The nodes' own counts of drops would miss the frames before the first and after the last that they saw.
    missed = {name: len(sent) - int(report["frames"]) for name, report in reports.items()}
    missed["the subscriber"] = len(sent) - len(latencies)
    dropped = ", ".join(f"{count} before {name}" for name, count in missed.items() if count) or "0"
    median, p95, p99, worst = np.percentile(latencies, (50, 95, 99, 100))
    trainer = reports["mil_trainer"]
    rows = [
        ["Frames sent", f"{len(sent):,} in {seconds:.1f} s"],
        ["Frames dropped", f"{dropped} ({target('none', not any(missed.values()))})"],
        ["Image to detection, p95", f"{ms(p95)} ({target(f'≤ {1000 * LATENCY:g} ms', p95 <= LATENCY)})"],
        ["Median, p99, worst", ", ".join(map(ms, (median, p99, worst)))],
        ["Frames learned from", f"{int(trainer['positives']):,} present, {int(trainer['negatives']):,} absent"],
        ["Share of one core", ", ".join(f"{name} {load:.0%}" for name, load in zip(NODES, loads, strict=True))],
    ]
    yield table("Live: four processes on two cores, raw {}x{} at {} Hz".format(*MEDIUM, RATE), ["What", "Result"], rows)
