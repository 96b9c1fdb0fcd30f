import csv
import subprocess
from importlib.resources import files

import numpy as np
import pytest

from mil_hand_detection.config.robots import BabblingSettings
from mil_hand_detection.data import SECOND, Joints
from mil_hand_detection.recordings import open_recording
from mil_hand_detection.recordings.images import decode_full
from mil_hand_detection.recordings.labels import read_labels
from mil_hand_detection.robots.reach import sight


def record(*arguments):
    return subprocess.run(["mil-hand", "record", *map(str, arguments)], capture_output=True, text=True, timeout=900)


@pytest.mark.parametrize("arm", ["right", "left"])
def test_a_recording_agrees_with_its_truth_and_its_joints(tmp_path, arm):
    assert record(tmp_path, "--room", "plain", "--arm", arm, "--train", 90, "--test", 90, "--seed", 5).returncode == 0
    train, test = open_recording(tmp_path / "train"), open_recording(tmp_path / "test")
    assert (train.frame_count, test.frame_count, list(test.joint_topics)) == (90, 90, [])
    assert set(np.diff(train.stamps())) == {66 * SECOND // 1000} and train.camera_info().k[0] == 220

    joints = [item for item in train if type(item) is Joints]
    stamps, angles = [item.stamp for item in joints], np.array([item.positions for item in joints])
    columns = [joints[0].names.index(name) for name in BabblingSettings(arm=arm).ranges()]
    poses = np.array([np.interp(train.stamps(), stamps, angles[:, column]) for column in columns]).T
    offsets = sight(poses[:, :4], poses[:, 4:], arm).offset
    labels = read_labels(tmp_path / "labels.csv", train)
    assert {label.present for label in labels.values()} == {True, False}
    assert all(label.present == (offsets[index] < 1.05) for index, label in labels.items())

    truth = read_labels(tmp_path / "truth.csv", test)
    shown = [(shot, truth[shot.index]) for shot in test.shots() if shot.index in truth and truth[shot.index].present]
    assert len(shown) > 10
    for shot, known in shown:  # In the plain room, the only black thing is the hand.
        y, x = np.nonzero(decode_full(shot.message).max(axis=2) < 60)
        assert np.hypot(np.median(x) - known.place[0], np.median(y) - known.place[1]) < 30


def test_the_sample_can_be_made_again(tmp_path):
    assert record(tmp_path, "--train", 60, "--test", 1, "--seed", 0, "--video").returncode == 0
    sample = files("mil_hand_detection") / "sample"
    made, shipped = (list(csv.reader((f / "labels.csv").read_text().splitlines())) for f in (tmp_path, sample))
    assert made == shipped[:61]
    for new, old in zip(*(open_recording(folder / "train").shots() for folder in (tmp_path, sample)), strict=False):
        assert np.abs(decode_full(new.message).astype(int) - decode_full(old.message)).mean() < 8


def test_it_never_writes_over_a_recording(tmp_path):
    (tmp_path / "truth.csv").write_text("mine")
    result = record(tmp_path)
    assert result.returncode == 1 and "not empty" in result.stderr and (tmp_path / "truth.csv").read_text() == "mine"
