"""The demo: learn the hand from a sample with no labels, then find it in frames that were held out."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from mil_hand_detection.config.detector import Config
from mil_hand_detection.data import Detection
from mil_hand_detection.evaluation.metrics import Comparison, Figures
from mil_hand_detection.learning.model_file import check_replaceable
from mil_hand_detection.learning.model_writing import sole_writer
from mil_hand_detection.localisation.overlay import draw
from mil_hand_detection.offline import loops, training
from mil_hand_detection.offline.outputs import begins_with, check_output, make_folder, writing
from mil_hand_detection.pipeline import HandDetector
from mil_hand_detection.reading import Reading, Track
from mil_hand_detection.recordings import Recording, open_recording
from mil_hand_detection.recordings.images import decode_message
from mil_hand_detection.recordings.tables.labels import read_labels
from mil_hand_detection.recordings.video import is_overlay

SAMPLE = Path(__file__).parents[1] / "sample"
FILES = {"video": "demo.mp4", "picture": "demo.jpg", "detections": "demo.csv", "model": "demo.mil"}
PANELS = 4

Way = Callable[[Config, Recording, Recording, Track], tuple[HandDetector, list[Detection]]]
"""Learns from the first recording and detects in the second."""


@dataclass(frozen=True)
class Outcome:
    positives: int
    negatives: int
    test_frames: int
    figures: Figures
    files: dict[str, Path]


def in_process(config: Config, train: Recording, test: Recording, track: Track) -> tuple[HandDetector, list[Detection]]:
    detector = HandDetector(config)
    training.train(detector, Reading(train, track=track))
    return detector, [detection for _, detection in loops.detect(detector, Reading(test, track=track))]


def run_demo(folder: Path, config: Config, learn_and_detect: Way, track: Track) -> Outcome:
    train, test = open_recording(SAMPLE / "train"), open_recording(SAMPLE / "test")
    files = {kind: folder / name for kind, name in FILES.items()}
    make_folder(folder)
    check_output(files["video"], [], is_overlay)
    check_output(files["detections"], [], begins_with(*loops.DETECTIONS_HEADERS))
    check_replaceable(files["model"])

    with sole_writer(files["model"]):
        detector, detections = learn_and_detect(config, train, test, track)
        detector.save(files["model"])
    steps = Reading(test, track=track).steps("Drawing", config.working_size)
    loops.write_detections(zip(steps, detections, strict=True), test, files["detections"], files["video"])
    found = dict(enumerate(detections))  # The sample has no broken frame.
    with writing(files["picture"]) as picture:
        picture.write(_picture(test, found, config.working_size))

    figures = Comparison.of(found.items(), read_labels(SAMPLE / "truth.csv", test)).figures()
    return Outcome(detector.trainer.positives, detector.trainer.negatives, len(found), figures, files)


def _picture(test: Recording, found: dict[int, Detection], side: int) -> bytes:
    """A JPEG of a few frames side by side, evenly spread over those in which the hand was reported."""
    shown = [index for index, detection in found.items() if detection.present] or list(found)
    chosen = {shown[(2 * panel + 1) * len(shown) // (2 * PANELS)] for panel in range(PANELS)}
    frames = {shot.index: decode_message(shot.message, 0, side) for shot in test.shots() if shot.index in chosen}
    panels = [draw(frame.image, found[index], frame.size) for index, frame in frames.items()]
    return cv2.imencode(".jpg", np.hstack(panels))[1].tobytes()
