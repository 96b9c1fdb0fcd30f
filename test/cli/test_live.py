import signal
import subprocess
import sys
from contextlib import contextmanager

import cv2
import numpy as np
import psutil
import pytest

from mil_hand_detection import Config, HandDetector
from mil_hand_detection.nodes.runtime.process import Backoff

FRAMES = 30


def command(*arguments, prelude=""):
    return [sys.executable, "-c", f"{prelude}\nfrom mil_hand_detection.cli import main; main()", *map(str, arguments)]


def result(*arguments, prelude=""):
    return subprocess.run(command(*arguments, prelude=prelude), capture_output=True, text=True, timeout=300)


@contextmanager
def running(*arguments, **options):
    with subprocess.Popen(command(*arguments), **options) as process:
        try:
            yield process
        finally:
            process.kill()


@pytest.fixture
def recording(tmp_path):
    (folder := tmp_path / "frames").mkdir()
    for index in range(FRAMES):
        noise = np.random.RandomState(index).randint(0, 256, (15, 20, 3), np.uint8)
        cv2.imwrite(str(folder / f"{index}.png"), cv2.resize(noise, (160, 120)))
    return folder


@pytest.mark.parametrize("arguments", [["run"], ["replay", "bag"]])
def test_without_ros_it_says_what_is_missing(arguments):
    failed = result(*arguments, prelude="import sys; sys.modules['rclpy'] = None")
    assert failed.returncode == 1
    assert "rclpy is not installed" in failed.stderr
    assert "Traceback" not in failed.stderr


@pytest.mark.ros
@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--detect-only"], "give --model"),
        (["--detect-only", "--model", "none.mil"], "none.mil: give --model"),
        (["--model", "notes.txt"], "not a mil-hand model"),
        (["--model", "sift.mil", "--features", "surf"], "trained with features sift"),
        (["--modle", "x"], "no such option"),
        (["--namespace", "my hand"], "cannot be a namespace"),
    ],
)
def test_run_refuses_once(domain, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "notes.txt").write_text("notes")
    HandDetector(Config.create(values={"features": "sift"})).save("sift.mil")
    failed = result("run", *arguments)
    assert failed.returncode
    assert failed.stderr.count(message) == 1


@pytest.mark.ros
def test_run_restarts_a_killed_node_takes_a_whole_replay_and_saves_on_ctrl_c(client, recording, tmp_path):
    from rosgraph_msgs.msg import Clock

    from mil_hand_detection import msg

    def extractors():
        return [child for child in psutil.Process(run.pid).children() if "feature_extractor" in child.cmdline()]

    model = tmp_path / "hand.mil"
    with running("run", "--model", model, "--features", "sift", "--no-self-labels", "--namespace", "left") as run:
        assert client.call("set_label", "/left", present=True, seconds=3600.0).success
        (killed,) = extractors()
        killed.kill()
        client.until(lambda: not killed.is_running() and extractors(), "a new extractor")

        with (
            client.listening(msg.Detection, "/left/detection") as found,
            client.listening(Clock, "/clock") as clocks,
            running("replay", recording, "--rate", 0, "--nodes", 3, "--fps", 10) as replay,
        ):
            client.until(lambda: replay.poll() is not None and len(found) == len(clocks) == FRAMES, "the replay")
        assert replay.returncode == 0
        assert [clock.clock for clock in clocks] == [detection.header.stamp for detection in found]

        run.send_signal(signal.SIGINT)
        assert run.wait(120) == 0
    assert HandDetector.load(model).trainer.positives == FRAMES


def test_the_wait_before_a_restart_doubles_until_the_node_has_run_for_a_while():
    backoff = Backoff()
    ends = [0, 2, 5, 10, 19, 36, 69, 130, 300]
    assert [backoff.delay(now) for now in ends] == [1, 2, 4, 8, 16, 32, 60, 60, 1]


@pytest.mark.ros
def test_by_default_a_restarted_trainer_and_the_next_run_go_on_from_the_same_file(client, tmp_path):
    path, log = tmp_path / "ros_home" / "mil_hand" / "mil_hand.mil", tmp_path / "log"
    HandDetector(Config(features="sift")).save(path)

    def trainers():
        return [child for child in psutil.Process(run.pid).children() if "mil_trainer" in child.cmdline()]

    with log.open("w") as errors, running("run", "--no-self-labels", stderr=errors) as run:
        for starts in (1, 2):
            client.until(lambda starts=starts: log.read_text().count(f"resumed {path}") == starts, "the trainer")
            (trainer,) = trainers()
            trainer.kill()
            client.until(lambda starts=starts: log.read_text().count("starting it again in") == starts, "the wait")
    assert "mil_trainer ended with code -9; starting it again in 1 s" in log.read_text()


@pytest.mark.ros
def test_the_nodes_do_not_outlive_run(client):
    with running("run", "--features", "sift") as run:
        client.until(lambda: client.report("mil_trainer"), "the trainer")
        nodes = psutil.Process(run.pid).children()
        assert len(nodes) == 4

    def alive(node):
        try:
            return node.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    assert client.until(lambda: not any(map(alive, nodes)), "the nodes to stop")
