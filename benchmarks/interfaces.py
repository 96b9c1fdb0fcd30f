"""Every kind of features through every interface, at three sizes."""

import shutil
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from benchmarks.bench import Bench
from benchmarks.footage import SIZES
from benchmarks.tables import ms, table
from benchmarks.timing import mil_hand, sift, spread_pictures
from mil_hand_detection.config.detector import Config
from mil_hand_detection.data import Frame, Joints, Size
from mil_hand_detection.nodes import NODES, missing_ros
from mil_hand_detection.pipeline import HandDetector
from mil_hand_detection.recordings.images import decode_full

FRAMES = 120

Rows = dict[str, list[float]]
"""For each job, the processor time of a frame at each size."""


def section(bench: Bench) -> Iterator[str]:
    interfaces: list[Callable[[Bench, Path], Rows]] = [python, command_line]
    if missing := missing_ros():
        yield f"The nodes were not timed: {missing}."
    else:
        interfaces.append(nodes)

    baselines = [sift(spread_pictures(bench.loop(FRAMES, size))) for size in SIZES]
    rows = [["", "SIFT on the whole picture", *map(ms, baselines)]]
    for features in Config.specs()["features"].choices:
        for interface in interfaces:
            for job, times in interface(bench, bench.model(features)).items():
                cells = (f"{ms(ours)} ({ours / baseline:.2f})" for ours, baseline in zip(times, baselines, strict=True))
                rows.append([f"`{features}`", job, *cells])
    columns = ["Features", "Interface", *("{}x{}".format(*size) for size in SIZES)]
    yield table("Processor time a frame (and as a share of SIFT's)", columns, rows)


def python(bench: Bench, model: Path) -> Rows:
    """From a BGR array of the camera's size."""

    def each_frame(job: str, size: Size) -> float:
        detector, spent = HandDetector.load(model), 0.0
        for item in bench.loop(FRAMES, size):
            given = item if isinstance(item, Joints) else decode_full(item.message)
            start = time.process_time()
            if not isinstance(given, Joints):
                getattr(detector, job)(Frame.from_image(item.stamp, given, detector.config.working_size))
            elif job == "learn":
                detector.add_joints(given)
            spent += time.process_time() - start
        start = time.process_time()
        detector.finish()
        return (spent + time.process_time() - start) / FRAMES

    return {f"`HandDetector.{job}`": [each_frame(job, size) for size in SIZES] for job in ("learn", "detect")}


def command_line(bench: Bench, model: Path) -> Rows:
    """From a bag of JPEG images, less the start-up."""
    start_up = min(bench.start_up(model).cpu for _ in range(2))
    rows: Rows = {}
    for size in SIZES:
        for name, option in {"train": "--resume", "detect": f"--csv={bench.folder / 'found.csv'}"}.items():
            used = mil_hand(name, bench.bag(FRAMES, size), "--model", _copy(model), option, "--threads", 1)
            rows.setdefault(f"`mil-hand {name}`", []).append((used.cpu - start_up) / FRAMES)
    return rows


def nodes(bench: Bench, model: Path) -> Rows:
    """From JPEG messages, learning and detecting at once; the sum over the processes."""
    from benchmarks.graphs import cpu_of, run_command, separate_nodes
    from mil_hand_detection.nodes.client import PATIENCE

    rows: Rows = {}
    for name, graph in {"The four nodes": separate_nodes, "`mil-hand run`": run_command}.items():
        with graph(_copy(model)) as (client, processes):
            for size in SIZES:
                with client.player(bench.loop(FRAMES, size)) as player:
                    if not player.wait_for_nodes(len(NODES), PATIENCE):
                        raise RuntimeError(f"{name} did not get ready")
                    before = cpu_of(processes)
                    player.play()
                    rows.setdefault(name, []).append((cpu_of(processes) - before) / player.frames)
    return rows


def _copy(model: Path) -> Path:
    return Path(shutil.copy(model, model.with_name("copy.mil")))
