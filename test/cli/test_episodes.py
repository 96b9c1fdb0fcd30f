import csv

import cv2
import pytest

from mil_hand_detection import Config, HandDetector, offline
from mil_hand_detection.errors import InputError
from mil_hand_detection.labelling import SelfLabeller
from mil_hand_detection.reading import Reading
from mil_hand_detection.recordings import open_recording
from mil_hand_detection.recordings.tables.labels import read_labels


def rows(path):
    return list(csv.DictReader(path.read_text().splitlines()))


@pytest.fixture
def dataset(lerobot, scene):
    """The patch is in all of episodes 0 and 2, and in none of episode 1."""
    images = [cv2.imread(str(scene / "test" / f"{n}.png")) for n in (1, 3, 5, 0, 2, 7, 9)]
    return lerobot(images, [[n] for n in range(7)], (3, 2, 2), codec="png")


def test_detections_carry_their_episode_and_are_not_smoothed_across_one(mil_hand, scene, dataset, tmp_path):
    (tmp_path / "slow.yaml").write_text("smoothing: 2.0\n")
    detect = ("detect", dataset, "--model", scene / "model.mil", "--config", tmp_path / "slow.yaml", "--csv")
    mil_hand(*detect, tmp_path / "out.csv")
    found = rows(tmp_path / "out.csv")
    columns = ["".join(row[name] for row in found) for name in ("frame", "episode", "present")]
    assert columns == ["0123456", "0001122", "1110011"]
    mil_hand(*detect, tmp_path / "out.csv", "--episodes", "1-2")
    assert rows(tmp_path / "out.csv") == found[3:]


def test_the_labeller_is_flushed_after_each_episodes_last_joints(dataset):
    calls = []

    class Watched(SelfLabeller):
        def add_joints(self, joints):
            calls.append(int(joints.positions[0]))

        def add_frame(self, frame):
            return []

        def flush(self):
            calls.append("|")
            return []

    reading = Reading(open_recording(dataset))
    list(offline.loops.self_label(Watched(Config()), reading, reading.steps("", 64, joints=True)))
    assert "".join(map(str, calls)) == "012|34|56|"


def test_train_takes_several_recordings_with_a_table_each(mil_hand, scene, tmp_path):
    train = ("train", scene / "train", scene / "test", "--config", scene / "small.yaml", "--model", tmp_path / "m.mil")
    with pytest.raises(InputError, match="--labels once for each recording"):
        mil_hand(*train, "--labels", scene / "train.csv")
    with pytest.raises(InputError, match="train holds no joint states"):
        mil_hand(*train)
    mil_hand(*train, "--labels", scene / "train.csv", "--labels", scene / "test.csv")
    in_turn, test = HandDetector.load(scene / "model.mil"), open_recording(scene / "test")
    offline.train(in_turn, Reading(test), read_labels(scene / "test.csv", test))
    together = HandDetector.load(tmp_path / "m.mil").trainer
    assert together.classifier().to_bytes() == in_turn.trainer.classifier().to_bytes()
    assert (together.positives, together.negatives) == (55, 55)


def test_evaluate_tests_on_other_episodes_of_the_same_dataset(mil_hand, scene, lerobot, tmp_path):
    images = [cv2.imread(str(scene / "train" / f"{n}.png")) for n in range(80)]
    dataset, labels = lerobot(images, [[0]] * 80, (60, 20), codec="png"), scene / "train.csv"
    printed = mil_hand(
        *("evaluate", "--train", dataset, "--episodes", 0, "--labels", labels, "--config", scene / "small.yaml"),
        *("--test", dataset, "--test-episodes", 1, "--truth", labels, "--runs", 1, "--report", tmp_path / "report"),
    )
    assert "flatter" not in printed.err
    found = rows(tmp_path / "report" / "detections-given-recorded.csv")
    assert [(row["frame"], row["episode"]) for row in found] == [(str(n), "1") for n in range(60, 80)]
