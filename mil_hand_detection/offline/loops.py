"""Detection and labelling on a recording: the loops behind the `mil-hand` commands."""

import statistics
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing
from dataclasses import replace
from itertools import chain, islice, pairwise
from pathlib import Path

from mil_hand_detection.data import SECOND, Detection, Joints, Label
from mil_hand_detection.errors import InputError
from mil_hand_detection.labelling import SelfLabeller
from mil_hand_detection.learning.pairing import Pairing
from mil_hand_detection.localisation.overlay import draw
from mil_hand_detection.offline.outputs import keep_unless, writing
from mil_hand_detection.pipeline import HandDetector
from mil_hand_detection.reading import Observation, Reading
from mil_hand_detection.recordings import Recording, Shot
from mil_hand_detection.recordings.images import decode_message
from mil_hand_detection.recordings.stamps import format_stamp

DETECTIONS_HEADERS = ("stamp,score,present,x,y,frame\n", "stamp,score,present,x,y,frame,episode\n")
LABELS_HEADERS = ("stamp,present,frame\n", "stamp,present,frame,episode\n")
"""Without episodes, and with them."""
VIDEO_SIDE = 1280
"""An overlay video has the camera's size, or this longer side if that is less."""


def detect(detector: HandDetector, reading: Reading) -> Iterator[tuple[Observation, Detection]]:
    """Every whole frame with its detection."""
    detector.localiser.reset()
    for step in reading.steps("Detecting", detector.config.working_size, detector.extractor):
        if step.ended is not None:
            detector.localiser.reset()
        yield step, detector.detect(step.frame, step.bag)


def self_label(labeller: SelfLabeller, reading: Reading, steps: Iterable[Observation]) -> Iterator[tuple[Shot, Label]]:
    """The labels of `steps`, which come from `reading` with joints, each with its shot, less the picture."""
    reading.recording.require_joints()
    pairing: Pairing[Shot] = Pairing()
    for step in after_joints(steps, reading, labeller.add_joints):
        if step:
            pairing.add_frame(step.frame.stamp, replace(step.shot, message=None))
        yield from chain.from_iterable(
            map(pairing.add_label, labeller.add_frame(step.frame) if step else labeller.flush())
        )


def after_joints(
    steps: Iterable[Observation], reading: Reading, add_joints: Callable[[Joints], None]
) -> Iterator[Observation | None]:
    """Each step once the joints before it have been added, and None once all those of an episode have."""
    for step in steps:
        if step.ended is not None:
            deque(map(add_joints, step.ended), maxlen=0)
            yield None
        deque(map(add_joints, step.joints), maxlen=0)
        yield step
    deque(map(add_joints, reading.last_joints), maxlen=0)
    yield None


def write_labels(labeller: SelfLabeller, reading: Reading, working_size: int, path: Path) -> Path | None:
    """Write the robot's own labels. It is an error if it is unsure of every frame.

    People correct these tables, so one that this would change is first copied. Returns the copy.
    """
    table = bytearray(LABELS_HEADERS[bool(reading.recording.episodes)].encode())
    for shot, label in self_label(labeller, reading, reading.steps("Labelling", working_size, joints=True)):
        present = "" if label.present is None else int(label.present)
        table += f"{format_stamp(label.stamp)},{present},{_place(shot.index, shot.episode)}\n".encode()
    if not labeller.counts["present"] + labeller.counts["absent"]:
        raise InputError(f"no frame could be labelled: {labeller.problem()}")
    copy = keep_unless(path, bytes(table))
    with writing(path) as file:
        file.write(table)
    return copy


def write_detections(
    detections: Iterable[tuple[Observation, Detection]],
    recording: Recording,
    table_path: Path | None,
    video_path: Path | None,
) -> int:
    """Write a table, an overlay video or both, and count the frames in which the hand is present."""
    found = 0
    with ExitStack() as files:
        table = files.enter_context(writing(table_path)) if table_path else None
        video = None
        if video_path:
            from mil_hand_detection.recordings.video import VideoWriter

            video = VideoWriter(files.enter_context(writing(video_path)), _frame_rate(recording))
            files.enter_context(closing(video))
        if table:
            table.write(DETECTIONS_HEADERS[bool(recording.episodes)].encode())
        for step, detection in detections:
            found += detection.present
            if table:
                table.write(detection_row(detection, step.shot.index, step.shot.episode).encode())
            if video:
                side = min(max(step.frame.size), VIDEO_SIDE)
                frame = (
                    step.frame if side == max(step.frame.working_shape) else decode_message(step.shot.message, 0, side)
                )
                video.write(draw(frame.image, detection, frame.size))
    return found


def detection_row(detection: Detection, index: int, episode: int | None) -> str:
    """The score keeps all its digits: rounding would tie the confident frames, and change a ROC curve."""
    point = "{:.2f},{:.2f}".format(*detection.point) if detection.point else ","
    found = f"{float(detection.score)!r},{int(detection.present)},{point}"
    return f"{format_stamp(detection.stamp)},{found},{_place(index, episode)}\n"


def _place(index: int, episode: int | None) -> str:
    return str(index) if episode is None else f"{index},{episode}"


def _frame_rate(recording: Recording) -> float:
    stamps = [shot.stamp for shot in islice(recording.shots(), 61)]
    steps = [later - earlier for earlier, later in pairwise(stamps) if later > earlier] or [SECOND]
    usual = statistics.median(steps)
    return SECOND / statistics.mean([step for step in steps if step < 3 * usual])
