"""Clocks and the SIFT baseline. Times are seconds."""

import json
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import cv2

from benchmarks.footage import SMALL, Loop
from mil_hand_detection.data import Image
from mil_hand_detection.nodes.environment import tune_process
from mil_hand_detection.recordings.images import decode_full

T = TypeVar("T")

MIL_HAND = Path(sys.executable).with_name("mil-hand")
BASELINE_FRAMES = 60


@dataclass(frozen=True)
class Usage:
    """What a whole process took, start-up included."""

    wall: float
    cpu: float
    peak_bytes: int


def mil_hand(*arguments: object, cores: int = 1) -> Usage:
    command = [sys.executable, "-S", Path(__file__).with_name("launcher.py"), cores, MIL_HAND, *arguments]
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False)
    if done.returncode:
        raise RuntimeError(f"mil-hand {' '.join(map(str, arguments))} failed: {done.stderr}")
    return Usage(**json.loads(done.stdout))


def cpu_each(work: Callable[[T], object], items: Sequence[T]) -> float:
    """The mean processor time of one call, after one call that warms up."""
    work(items[0])
    start = time.process_time()
    for item in items:
        work(item)
    return (time.process_time() - start) / len(items)


def spread_pictures(loop: Loop) -> list[Image]:
    """Decoded frames from all over a recording; fewer if they are large."""
    wanted = BASELINE_FRAMES * SMALL[0] // loop.size[0] * SMALL[1] // loop.size[1] + 1
    step = max(1, loop.frames // wanted)
    return [decode_full(shot.message) for shot in loop.shots() if shot.index % step == 0]


def sift(pictures: Sequence[Image]) -> float:
    """The baseline: OpenCV's SIFT on one whole picture."""
    tune_process()  # With glibc's defaults, SIFT can lose a third of its time to page faults, and flatter us.
    return cpu_each(lambda picture: cv2.SIFT.create().detectAndCompute(picture, None), pictures)
