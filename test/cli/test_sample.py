"""The commands on the demo's sample, where the robot makes its own labels."""

import csv
import json
import re
from pathlib import Path

import cv2
import pytest

from mil_hand_detection.cli import demo
from mil_hand_detection.evaluation.demo import SAMPLE
from mil_hand_detection.recordings import open_recording


def presence(path):
    with Path(path).open() as file:
        return {round(float(row["stamp"]), 3): row["present"] for row in csv.DictReader(file)}


@pytest.mark.parametrize("ros", [pytest.param(True, marks=pytest.mark.ros), False])
def test_the_demo_learns_the_hand(mil_hand, process, monkeypatch, tmp_path, ros):
    monkeypatch.setenv("ROS_HOME", str(tmp_path))
    if ros:  # The user's middleware and profile play no part.
        monkeypatch.setenv("RMW_IMPLEMENTATION", "rmw_zenoh_cpp")
        monkeypatch.chdir(tmp_path)
        (tmp_path / "DEFAULT_FASTRTPS_PROFILES.xml").write_text("<profiles")
        done = process("-m", "mil_hand_detection", "demo", "--out", tmp_path / "out")
        assert (done.returncode, "XMLPARSER" in done.stdout + done.stderr) == (0, False), done.stderr
        printed = done.stdout
    else:
        monkeypatch.setattr(demo, "missing_ros", lambda: "rclpy is not installed")
        printed = mil_hand("demo", "--out", tmp_path / "out").out
    assert ("four ROS 2 nodes" if ros else "rclpy is not installed.\nRunning the offline pipeline") in printed
    assert float(re.search(r"Equal error rate +([\d.]+)%", printed)[1]) <= 3
    assert float(re.search(r"Points on the hand +([\d.]+)%", printed)[1]) >= 95
    assert open_recording(tmp_path / "out" / "demo.mp4").frame_count == len(presence(SAMPLE / "truth.csv"))
    assert cv2.imread(str(tmp_path / "out" / "demo.jpg")).shape == (240, 4 * 320, 3)


def test_label_train_and_evaluate_agree_about_the_robots_labels(mil_hand, tmp_path):
    (tmp_path / "small.yaml").write_text("preset: paper\nmax_points: 100\nselectors: 10\nballs: 10\n")
    settings = "--config", tmp_path / "small.yaml"
    labelled = mil_hand("label", SAMPLE / "train", "--csv", tmp_path / "labels.csv", *settings).out
    made, true = presence(tmp_path / "labels.csv"), presence(SAMPLE / "labels.csv")
    assert list(made) == list(true)
    wrong = [made[stamp] != true[stamp] for stamp in made if made[stamp] and true[stamp]]
    assert len(wrong) > 200
    assert sum(wrong) <= 0.03 * len(wrong)

    trained = mil_hand("train", SAMPLE / "train", "--model", tmp_path / "hand.mil", *settings).out
    assert trained.splitlines()[:3] == labelled.splitlines()[:3]
    mil_hand("detect", SAMPLE / "test", "--model", tmp_path / "hand.mil", "--csv", tmp_path / "found.csv")

    inputs = "--train", SAMPLE / "train", "--labels", SAMPLE / "labels.csv", "--test", SAMPLE / "test"
    mil_hand(
        "evaluate",
        *inputs,
        "--truth",
        SAMPLE / "truth.csv",
        "--runs",
        1,
        "--report",
        tmp_path,
        "--threads",
        1,
        *settings,
    )
    results = json.loads((tmp_path / "results.json").read_text())
    assert len(results["conditions"]) == 6
    assert results["self_labels"]["wrong"] == pytest.approx(100 * sum(wrong) / len(wrong))
    assert (tmp_path / "found.csv").read_text() == (tmp_path / "detections-self-recorded.csv").read_text()
