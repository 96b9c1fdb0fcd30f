"""Chooses the test frames that the report shows: typical hits, and the worst misses of each kind."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from mil_hand_detection.data import Bag, Detection, Frame
from mil_hand_detection.evaluation.metrics import Comparison, Doubles, Flags
from mil_hand_detection.evaluation.runs import Sample, detections
from mil_hand_detection.learning.classifier import Classifier
from mil_hand_detection.recordings import Recording
from mil_hand_detection.recordings.images import decode_message

HITS, MISSES = 8, 4
APART = 15
"""Least frames between two misses, so that one bad moment does not fill the gallery."""
SIDE = 320
_LEAD_IN = 64
"""Frames before an example that are run through the localiser, which remembers fewer."""


@dataclass(frozen=True)
class Example:
    kind: str
    """hit, missed, false alarm or off the hand"""
    index: int
    frame: Frame
    detection: Detection
    box: Doubles


def choose_examples(sample: Sample, bags: Mapping[int, Bag], recording: Recording) -> list[Example]:
    seen = sample.comparison
    off_hand = seen.found & (seen.off_hand > 0)
    hits = np.flatnonzero(seen.found & ~off_hand)
    spread = ((np.arange(HITS) + 0.5) * len(hits) / HITS).astype(int)  # Evenly through the recording, not the best.
    rows = {
        "hit": np.unique(hits[spread]).tolist() if len(hits) else [],
        "missed": _worst(seen, seen.hand & ~seen.said, -seen.scores),
        "false alarm": _worst(seen, ~seen.hand & seen.said, seen.scores),
        "off the hand": _worst(seen, off_hand, seen.off_hand),
    }
    chosen = {int(seen.frames[row]): (kind, seen.boxes[row]) for kind in rows for row in rows[kind]}
    frames = {s.index: decode_message(s.message, s.stamp, SIDE) for s in recording.shots() if s.index in chosen}

    classifier, examples = Classifier.from_bytes(sample.classifier), []
    for index, (kind, box) in chosen.items():
        recent = {earlier: bags[earlier] for earlier in range(index - _LEAD_IN, index + 1) if earlier in bags}
        examples.append(Example(kind, index, frames[index], dict(detections(classifier, recent))[index], box))
    return examples


def _worst(seen: Comparison, among: Flags, badness: Doubles) -> list[int]:
    rows: list[int] = []
    for row in sorted(np.flatnonzero(among).tolist(), key=lambda row: -badness[row]):
        if len(rows) < MISSES and all(abs(seen.frames[row] - seen.frames[other]) >= APART for other in rows):
            rows.append(row)
    return rows
