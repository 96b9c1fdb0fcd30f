"""Records the babbling robot: a sequence to learn from, one to test on, and the truth about both."""

from collections.abc import Callable, Iterator
from contextlib import closing
from itertools import chain, islice
from pathlib import Path

from mil_hand_detection.config.robots import BabblingSettings, WorldSettings
from mil_hand_detection.data import SECOND, Joints
from mil_hand_detection.errors import InputError
from mil_hand_detection.recordings.stamps import format_stamp
from mil_hand_detection.robots.babbling import Babbler
from mil_hand_detection.robots.gazebo.description import write_description
from mil_hand_detection.robots.gazebo.segmentation import COLUMNS, Segmentation
from mil_hand_detection.robots.gazebo.simulator import TICK, Simulator, StampedImage
from mil_hand_detection.robots.gazebo.writers import table, write_bag, write_mask, write_video

SKIPPED = (0.2, 3.0)
"""Seconds before each sequence that are not recorded, so that the test does not begin with a view just learned."""

Samples = Iterator[tuple[list[Joints], StampedImage, Segmentation]]
"""Each frame with its truth, and the joints since the frame before."""


def record(
    out: Path,
    world: WorldSettings,
    babbling: BabblingSettings,
    frames: tuple[int, int],
    video: bool = False,
    track: Callable[[Samples], Samples] = iter,
) -> None:
    """Writes train and test into `out`, and the truth beside them. Only train has joints."""
    if out.exists() and any(out.iterdir()):
        raise InputError(f"{out} is not empty; name a new folder")
    with closing(Simulator(world)) as simulator:
        out.mkdir(parents=True, exist_ok=True)
        write_description(out, simulator.urdf, world)
        stream = _samples(simulator, babbling)
        starts = (round(seconds * world.rate) for seconds in SKIPPED)
        samples = track(chain(*(islice(stream, start, start + n) for start, n in zip(starts, frames, strict=True))))
        write = write_video if video else write_bag
        write(out / "train", _sequence(islice(samples, frames[0]), out, training=True), world)
        write(out / "test", _sequence(samples, out, training=False), world)


def _sequence(samples: Samples, out: Path, training: bool) -> Iterator[StampedImage | Joints]:
    columns = 1 if training else len(COLUMNS)
    with table(out / ("labels.csv" if training else "truth.csv"), ["stamp", *COLUMNS[:columns]]) as rows:
        for frame, (joints, picture, truth) in enumerate(samples):
            rows.writerow([format_stamp(picture.stamp), *truth.row()[:columns]])
            if training:
                yield from joints
            else:
                write_mask(out / "masks", frame, truth.mask)
            yield picture


def _samples(simulator: Simulator, babbling: BabblingSettings) -> Samples:
    simulator.segment(True)
    joints = [simulator.tick()]
    babbler = Babbler(babbling, simulator.limits, dict(zip(joints[0].names, joints[0].positions, strict=True)))
    images: dict[int, StampedImage] = {}
    labels: dict[int, StampedImage] = {}
    while True:
        simulator.command(babbler.advance(TICK / SECOND))
        joints.append(simulator.tick())
        labels |= {picture.stamp: picture for picture in simulator.segmentations()}
        images |= {picture.stamp: picture for picture in simulator.images()}
        for stamp in sorted(images.keys() & labels.keys()):
            earlier = [reading for reading in joints if reading.stamp <= stamp]
            del joints[: len(earlier)]
            yield earlier, images.pop(stamp), Segmentation.from_labels(labels.pop(stamp).image, simulator.settings.size)
