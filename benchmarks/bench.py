"""The inputs that sections share. Each is made when it is first needed."""

from dataclasses import dataclass, field
from pathlib import Path

from benchmarks.footage import SMALL, Footage, Loop
from benchmarks.timing import Usage, mil_hand
from mil_hand_detection.data import Size

FEWEST_FRAMES = 600
"""Enough for the robot to see its hand come and go, without which training fails."""


@dataclass
class Bench:
    footage: Footage
    folder: Path
    length: float = 1.0
    _loops: dict[tuple[int, Size], Loop] = field(default_factory=dict)

    def scaled(self, frames: int) -> int:
        return max(FEWEST_FRAMES, round(frames * self.length))

    def loop(self, frames: int, size: Size = SMALL) -> Loop:
        if (frames, size) not in self._loops:
            self._loops[frames, size] = Loop(self.footage, frames, size)
        return self._loops[frames, size]

    def bag(self, frames: int, size: Size = SMALL) -> Path:
        loop = self.loop(frames, size)
        if not (path := self.folder / loop.path).exists():
            loop.write(path)
        return path

    def model(self, features: str) -> Path:
        """A trained model. Copy it before it learns any more."""
        if not (path := self.folder / f"{features}.mil").exists():
            mil_hand("train", self.bag(FEWEST_FRAMES), "--model", path, "--features", features, cores=2)
        return path

    def start_up(self, model: Path) -> Usage:
        """What `mil-hand detect` takes for one frame."""
        return mil_hand("detect", self.bag(1), "--model", model, "--csv", self.folder / "one.csv")
