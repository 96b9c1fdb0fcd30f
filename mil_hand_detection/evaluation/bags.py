"""A recording's bags, extracted once into files that every worker process maps."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from mil_hand_detection.data import Bag, Size
from mil_hand_detection.reading import Observation


@dataclass
class BagStore:
    """Small to send to a worker: the descriptors and positions stay in files named after `path`."""

    path: Path
    length: int
    entries: dict[int, tuple[int, Size, slice]] = field(default_factory=dict)
    """Stamp, size and rows, by the frame's index."""
    episodes: dict[int, int] = field(default_factory=dict)

    def filled_by(self, steps: Iterable[Observation]) -> Iterator[Observation]:
        """Pass `steps` on, keeping their bags."""
        rows = 0
        with self.path.with_suffix(".descriptors").open("wb") as values, self.path.with_suffix(".xy").open("wb") as xy:
            for step in steps:
                assert step.bag is not None
                values.write(step.bag.descriptors.tobytes())
                xy.write(step.bag.positions.tobytes())
                end = rows + len(step.bag.descriptors)
                self.entries[step.shot.index] = step.bag.stamp, step.bag.size, slice(rows, end)
                if step.shot.episode is not None:
                    self.episodes[step.shot.index] = step.shot.episode
                rows = end
                yield step
            values.write(bytes(4 * self.length))  # An empty file cannot be mapped, and every bag may be empty.
            xy.write(bytes(4 * 2))

    def load(self) -> dict[int, Bag]:
        """By the frame's index, in recorded order."""
        values, xy = (np.asarray(np.memmap(self.path.with_suffix(s), np.float32, "r")) for s in (".descriptors", ".xy"))
        values, xy = values.reshape(-1, self.length), xy.reshape(-1, 2)
        return {index: Bag(stamp, values[rows], xy[rows], size) for index, (stamp, size, rows) in self.entries.items()}
