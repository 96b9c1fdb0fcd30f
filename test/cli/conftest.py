"""The command, and folders of images in which a patterned patch comes and goes over changing clutter."""

import subprocess
import sys
from dataclasses import dataclass

import cv2
import numpy as np
import pytest

from mil_hand_detection.cli import create_app

SMALL = "features: sift\nworking_size: 160\nselectors: 20\nballs: 20\ncache: 500\n"


@dataclass
class Printed:
    out: str
    err: str


@pytest.fixture
def mil_hand(capsys):
    """Runs a command in this process, so that a refusal is an InputError."""

    def run(*arguments):
        capsys.readouterr()
        create_app()(list(map(str, arguments)), standalone_mode=False)
        return Printed(*capsys.readouterr())

    return run


@pytest.fixture(scope="session")
def process():
    """Runs Python in a process of its own."""
    return lambda *arguments: subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, text=True)


def _texture(rng, cells, side):
    return cv2.resize(rng.integers(0, 256, (cells, cells, 3), np.uint8), (side, side), interpolation=cv2.INTER_CUBIC)


def _record(folder, frames, seed):
    rng, patch = np.random.default_rng(seed), _texture(np.random.default_rng(99), 10, 48)
    folder.mkdir()
    rows = ["frame,present,x,y,left,top,right,bottom"]
    for n in range(frames):
        image, (x, y) = _texture(rng, 12, 160)[:120].copy(), rng.integers(4, 68, 2)
        if n % 2:
            image[y : y + 48, x : x + 48] = patch
        rows.append(f"{n},1,{x + 24},{y + 24},{x},{y},{x + 48},{y + 48}" if n % 2 else f"{n},0")
        cv2.imwrite(str(folder / f"{n}.png"), image)
    (folder.parent / f"{folder.name}.csv").write_text("\n".join(rows) + "\n")
    (folder / "frames.csv").write_text("stamp\n" + "".join(f"{100 + n / 5}\n" for n in range(frames)))


@pytest.fixture(scope="session")
def scene(tmp_path_factory):
    """train, test, train.csv, test.csv, small.yaml, and model.mil, which was trained on them."""
    folder = tmp_path_factory.mktemp("scene")
    _record(folder / "train", 80, 0)
    _record(folder / "test", 30, 1)
    (folder / "small.yaml").write_text(SMALL)
    create_app()(
        f"train|{folder}/train|--labels|{folder}/train.csv|--config|{folder}/small.yaml|--model|{folder}/model.mil".split(
            "|"
        ),
        standalone_mode=False,
    )
    return folder
