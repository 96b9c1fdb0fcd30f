"""The paper's training step and SURF on each instruction set, beside NumPy and SIFT held to the same set."""

import multiprocessing
import os
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from unittest import mock

import numpy as np
from threadpoolctl import threadpool_info

from benchmarks.bench import FEWEST_FRAMES, Bench
from benchmarks.tables import ms, table, target
from benchmarks.timing import cpu_each, sift, spread_pictures
from mil_hand_detection import _core
from mil_hand_detection.config.detector import Config
from mil_hand_detection.data import Floats, Image
from mil_hand_detection.features import create_extractor

PAPER = Config.create("paper")
BALLS = PAPER.selectors * PAPER.balls
BYTES_IN_FLOAT = 4
"""VNNI multiplies this many pairs of bytes in the time of one pair of floats."""
RUN = 5
"""Bags in a row that get one label."""
BEST = "Each at its best"

_AVX512 = "AVX512-SKX,AVX512-CLX"
_HELD_TO = {
    "avx512": {"OPENBLAS_CORETYPE": "SkylakeX"},
    "avx2": {"OPENBLAS_CORETYPE": "Haswell", "OPENCV_CPU_DISABLE": _AVX512, "OPENCV_IPP": "avx2"},
    "portable": {"OPENBLAS_CORETYPE": "Nehalem", "OPENCV_CPU_DISABLE": f"{_AVX512},AVX2,AVX", "OPENCV_IPP": "sse42"},
}
"""What holds OpenBLAS and OpenCV to an x86 instruction set. They read it once, on import."""


def section(bench: Bench) -> Iterator[str]:
    pictures = spread_pictures(bench.loop(FEWEST_FRAMES))
    sets = _core.instruction_sets()[::-1]
    columns = {}
    for name in [None, *(sets if len(sets) > 1 else ())]:
        context = multiprocessing.get_context("spawn")
        with mock.patch.dict(os.environ, environment(name), clear=True), ProcessPoolExecutor(1, context) as process:
            columns[f"All held to {name}" if name else BEST] = process.submit(measure, pictures, name).result()
    rows = ([name, *(column[name] for column in columns.values())] for name in columns[BEST])
    yield table("The core, on one thread", ["What", *columns], rows)


def environment(held_to: str | None) -> dict[str, str]:
    """Less the machine's own choices for OpenBLAS, which can halve the baseline's speed."""
    own = {name: value for name, value in os.environ.items() if name not in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")}
    return own | (_HELD_TO[held_to] if held_to else {})


def measure(pictures: list[Image], held_to: str | None) -> dict[str, str]:
    """The targets apply to the libraries at their best. The peak needs `held_to`: OpenBLAS may pick an older set."""
    if held_to:
        _core.use_instruction_set(held_to)
    extractor = create_extractor(PAPER)
    found = [extractor.describe(picture)[0] for picture in pictures]
    surf, baseline = cpu_each(extractor.describe, pictures), sift(pictures)

    instances = np.concatenate(found)
    bags = [
        instances[end - PAPER.max_points : end] for end in range(PAPER.max_points, len(instances), PAPER.max_points)
    ]
    step, distances, peak = training_step(bags), numpy_distances(bags), peak_flops()
    flops = 2 * BALLS * bags[0].size / step

    def judged(text: str, met: bool) -> str:
        return "" if held_to else f" ({target(text, met)})"

    return {
        f"A training step, {PAPER.selectors} x {PAPER.balls} balls, {PAPER.max_points} x 64 bag": ms(step),
        "NumPy's distance step alone": ms(distances),
        "NumPy's kernel": next((pool["architecture"] for pool in threadpool_info() if "numpy" in pool["filepath"]), ""),
        "NumPy / ours": f"{distances / step:.1f}x" + judged("≥ 3", distances >= 3 * step),
        "The core's float32 peak": f"{peak / 1e9:.0f} GFLOP/s" if held_to else "",
        "The step's work as a share of that peak": f"{flops / peak:.0%}" if held_to else "",
        "As a share of the 8-bit peak": f"{flops / peak / BYTES_IN_FLOAT:.0%}" if held_to == "avx512" else "",
        f"SURF, {np.mean([len(bag) for bag in found]):.0f} oriented points": ms(surf),
        "SIFT": ms(baseline),
        "SURF / SIFT": f"{surf / baseline:.2f}" + judged("≤ 0.5", surf <= 0.5 * baseline),
    }


def training_step(bags: list[Floats]) -> float:
    """Timed after a first pass has filled the balls' histories and the cache."""
    learner = _core.OnlineBoost(bags[0].shape[1], PAPER.selectors, PAPER.balls, PAPER.history, PAPER.cache, 0)
    labelled = [(bag, index // RUN % 2 == 0) for index, bag in enumerate(bags)]
    for example in labelled:
        learner.update(*example)
    return cpu_each(lambda example: learner.update(*example), 3 * labelled)


def numpy_distances(bags: list[Floats]) -> float:
    """Each centre's squared distance to its nearest instance: one product, with no allocation of its result."""
    centres = np.random.default_rng(0).choice(np.concatenate(bags), BALLS)
    lengths, products = (centres**2).sum(axis=1), np.empty((len(bags[0]), BALLS), np.float32)

    def nearest(bag: Floats) -> object:
        np.matmul(-2 * bag, centres.T, out=products)
        np.add(products, (bag**2).sum(axis=1, keepdims=True), out=products)
        return products.min(axis=0) + lengths

    return cpu_each(nearest, bags)


def peak_flops() -> float:
    """OpenBLAS on large square matrices stands for the most that one core can do."""
    square = np.ones((1536, 1536), np.float32)
    return 2 * len(square) ** 3 / min(cpu_each(lambda matrix: matrix @ matrix, [square]) for _ in range(3))
