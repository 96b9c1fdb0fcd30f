"""Runs every Python example of the docs as a program of its own."""

import re
import subprocess
import sys
from pathlib import Path

import cv2
import pytest

from mil_hand_detection.evaluation.demo import SAMPLE

ROOT = Path(__file__).parents[1]
FROM_THE_ROBOT = """
import cv2, numpy
stamp, names, positions, image = 10**9, ("right_arm_elbow",), numpy.zeros(1), cv2.imread("picture.png")
"""
"""What an example leaves to its reader."""

EXAMPLES = [
    pytest.param(code, id=f"{page.stem}-{number}", marks=[pytest.mark.ros] if ".nodes" in code else [])
    for page in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
    for number, code in enumerate(re.findall(r"^```py(?:thon)?\n(.*?)^```", page.read_text("utf-8"), re.M | re.S), 1)
]


def test_the_examples_are_found():
    assert {"reference-1", "reference-2", "estimators-1"} <= {example.id for example in EXAMPLES}


@pytest.mark.parametrize("code", EXAMPLES)
def test_example(code, domain, tmp_path):
    for name in ("train", "test"):
        (tmp_path / name).symlink_to(SAMPLE / name)
    cv2.imwrite(str(tmp_path / "picture.png"), cv2.imread(str(ROOT / "docs" / "demo.jpg")))
    done = subprocess.run([sys.executable, "-c", FROM_THE_ROBOT + code], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
