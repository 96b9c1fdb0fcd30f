"""The default detector's accuracy on the project's own sample."""

from dataclasses import replace
from itertools import cycle, islice

import numpy as np
import pytest

from mil_hand_detection import Config, HandDetector, InputError, Label
from mil_hand_detection.evaluation.demo import SAMPLE
from mil_hand_detection.evaluation.metrics import Comparison
from mil_hand_detection.features import create_extractor
from mil_hand_detection.reading import Reading
from mil_hand_detection.recordings import open_recording
from mil_hand_detection.recordings.tables.labels import read_labels

SECOND = 10**9


@pytest.fixture(scope="module")
def sample():
    """The steps and the truth of each part. Features are extracted once for all tests."""
    parts, extractor = {}, create_extractor(Config())
    for name, table in (("train", "labels.csv"), ("test", "truth.csv")):
        recording = open_recording(SAMPLE / name)
        steps = list(Reading(recording).steps("", 320, extractor, joints=name == "train"))
        parts[name] = steps, read_labels(SAMPLE / table, recording)
    return parts


def self_taught(sample, seed=0, every=1, joints=lambda joints: joints, with_bags=True, frames=None):
    detector = HandDetector(Config(seed=seed))
    for index, step in enumerate(sample["train"][0][:frames]):
        for message in step.joints:
            detector.add_joints(joints(message))
        if index % every == 0:
            detector.learn(step.frame, step.bag if with_bags else None)
    detector.finish()
    return detector


def held_out_figures(detector, sample):
    steps, truth = sample["test"]
    return Comparison.of(enumerate(detector.detect(step.frame, step.bag) for step in steps), truth).figures()


def assert_accurate(detector, sample, pixels=10):
    figures = held_out_figures(detector, sample)
    assert figures["eer"] <= 1.5
    assert figures["error"] <= 3
    assert figures["on_hand"] >= 99
    assert figures["pixels"] <= pixels


def test_learns_the_hand_and_keeps_it_through_ten_minutes_without_it(sample):
    detector = self_taught(sample)
    assert_accurate(detector, sample)
    steps, truth = sample["train"]
    empty = [steps[index] for index, known in truth.items() if not known.present][:30]
    for step in islice(cycle(empty), 10 * 60 * 15):
        detector.learn(step.frame, step.bag, Label(step.frame.stamp, False))
    assert_accurate(detector, sample)


def test_learns_the_hand_rather_than_the_forearm_from_presence_alone(sample):
    detector, (steps, truth) = HandDetector(), sample["train"]
    for index, known in truth.items():
        detector.learn(steps[index].frame, steps[index].bag, Label(steps[index].frame.stamp, known.present))
    figures = held_out_figures(detector, sample)
    assert figures["eer"] <= 3
    assert figures["on_hand"] >= 95


def test_learns_at_five_frames_a_second(sample):
    assert_accurate(self_taught(sample, seed=1, every=3), sample, pixels=12)  # seeds give 7 to 9.2


def test_learns_from_late_and_noisy_joints(sample):
    rng = np.random.default_rng(0)

    def spoilt(joints):
        noise = rng.normal(0, 0.003, len(joints.names))
        return replace(joints, stamp=joints.stamp + SECOND * 7 // 10, positions=joints.positions + noise)

    detector = self_taught(sample, seed=2, joints=spoilt)
    assert detector.labeller.delay == pytest.approx(0.7, abs=0.08)
    assert_accurate(detector, sample)


def test_extracting_only_the_frames_that_teach_gives_the_same_model(sample):
    lazy, eager = (self_taught(sample, with_bags=given, frames=250).trainer for given in (False, True))
    assert lazy.trained
    np.testing.assert_equal(lazy.state(), eager.state())


def test_a_model_refuses_other_weights(tmp_path):
    detector = HandDetector()
    detector.trainer.fingerprint = "0123456789ab"
    detector.save(tmp_path / "hand.mil")
    with pytest.raises(InputError, match="learned from features 0123456789ab"):
        HandDetector.load(tmp_path / "hand.mil")
