"""Markdown for docs/performance.md."""

import os
import platform
import re
from collections.abc import Iterable, Sequence
from importlib.metadata import version
from pathlib import Path

import cv2
import numpy as np

from mil_hand_detection import _core


def table(title: str, columns: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = (f"| {' | '.join(cells)} |" for cells in (columns, ["---"] * len(columns), *rows))
    return "\n".join([f"### {title}", "", *lines])


def ms(seconds: float) -> str:
    return f"{1000 * seconds:.{2 if seconds < 0.01 else 1}f} ms"


def target(text: str, met: bool) -> str:
    return f"{text}: {'met' if met else '**missed**'}"


def machine() -> str:
    name = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return (
        f"{name[1] if name else platform.machine()} ({_core.instruction_set()}), {len(os.sched_getaffinity(0))} cores, "
        f"load average {os.getloadavg()[0]:.1f} at the start. Python {platform.python_version()}, "
        f"NumPy {np.__version__}, OpenCV {cv2.__version__}, ONNX Runtime {version('onnxruntime')}."
    )
