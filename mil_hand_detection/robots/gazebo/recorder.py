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
from mil_hand_detection.robots.gazebo.simulator import TICK, Picture, Simulator
from mil_hand_detection.robots.gazebo.truth import COLUMNS, HandMask
from mil_hand_detection.robots.gazebo.writers import table, write_bag, write_video

SKIPPED = (0.2, 3.0)
"""Seconds before each sequence that are not recorded, so that the test does not begin with a view just learned."""

Moments = Iterator[tuple[list[Joints], Picture, HandMask]]
"""Each frame with its truth, and the joints since the frame before."""


def record(
    out: Path,
    world: WorldSettings,
    babbling: BabblingSettings,
    frames: tuple[int, int],
    video: bool = False,
    track: Callable[[Moments], Moments] = iter,
) -> None:
    """Writes train, test, labels.csv and truth.csv into `out`. Only train has joints, and neither has any truth."""
    if out.exists() and any(out.iterdir()):
        raise InputError(f"{out} is not empty; name a new folder")
    with closing(Simulator(world)) as simulator:
        out.mkdir(parents=True, exist_ok=True)
        endless = _moments(simulator, babbling)
        starts = (round(seconds * world.rate) for seconds in SKIPPED)
        moments = track(chain(*(islice(endless, start, start + n) for start, n in zip(starts, frames, strict=True))))
        write = write_video if video else write_bag
        write(out / "train", _sequence(islice(moments, frames[0]), out / "labels.csv", training=True), world)
        write(out / "test", _sequence(moments, out / "truth.csv", training=False), world)


def _sequence(moments: Moments, truth_file: Path, training: bool) -> Iterator[Picture | Joints]:
    columns = 1 if training else len(COLUMNS)
    with table(truth_file, ["stamp", *COLUMNS[:columns]]) as rows:
        for joints, picture, truth in moments:
            rows.writerow([format_stamp(picture.stamp), *truth.row()[:columns]])
            yield from joints if training else ()
            yield picture


def _moments(simulator: Simulator, babbling: BabblingSettings) -> Moments:
    simulator.segment(True)
    joints = [simulator.tick()]
    babbler = Babbler(babbling, simulator.limits, dict(zip(joints[0].names, joints[0].positions, strict=True)))
    images: dict[int, Picture] = {}
    hands: dict[int, Picture] = {}
    while True:
        simulator.command(babbler.advance(TICK / SECOND))
        joints.append(simulator.tick())
        hands |= {picture.stamp: picture for picture in simulator.segmentations()}
        images |= {picture.stamp: picture for picture in simulator.images()}
        for stamp in sorted(images.keys() & hands.keys()):
            earlier = [reading for reading in joints if reading.stamp <= stamp]
            del joints[: len(earlier)]
            yield (
                earlier,
                images.pop(stamp),
                HandMask.from_segmentation(hands.pop(stamp).image, simulator.settings.size),
            )
