import os
import pty
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager, suppress

import cv2
import numpy as np
import psutil
import pytest

from mil_hand_detection import Config, HandDetector, InputError
from mil_hand_detection.cli import services, status
from mil_hand_detection.nodes.runtime.process import Backoff

FRAMES = 30


def command(*arguments, prelude=""):
    return [sys.executable, "-c", f"{prelude}\nfrom mil_hand_detection.cli import main; main()", *map(str, arguments)]


def result(*arguments, prelude=""):
    return subprocess.run(command(*arguments, prelude=prelude), capture_output=True, text=True, timeout=300)


@contextmanager
def running(*arguments, prelude="", **options):
    with subprocess.Popen(command(*arguments, prelude=prelude), **options) as process:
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


@pytest.mark.parametrize("arguments", [["run"], ["replay", "bag"], ["save"]])
def test_without_ros_it_says_what_is_missing(arguments):
    failed = result(*arguments, prelude="import sys; sys.modules['rclpy'] = None")
    assert failed.returncode == 1
    assert "rclpy is not installed" in failed.stderr
    assert "Traceback" not in failed.stderr


def test_on_humble_it_says_that_jazzy_is_needed(tmp_path):
    (tmp_path / "rclpy").mkdir()
    (tmp_path / "rclpy/__init__.py").touch()
    (tmp_path / "rclpy-3.3.16-py3.10.egg-info").mkdir()
    (tmp_path / "rclpy-3.3.16-py3.10.egg-info/PKG-INFO").write_text("Name: rclpy\nVersion: 3.3.16\n")
    failed = result("run", prelude=f"import sys; sys.path.insert(0, {str(tmp_path)!r})")
    assert failed.returncode == 1
    assert failed.stderr.startswith("error: this needs ROS 2 Jazzy or newer, and rclpy 3.3.16 is older")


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


@pytest.mark.ros
def test_a_running_model_has_no_second_writer(client, mil_hand, scene, tmp_path):
    model = shutil.copy(scene / "model.mil", tmp_path / "hand.mil")
    train = "train", scene / "train", "--labels", scene / "train.csv", "--model", model, "--resume"
    with running("run", "--model", model, "--no-self-labels") as run:
        client.until(lambda: client.report("mil_trainer"), "the trainer")
        with pytest.raises(InputError, match="in use"):
            mil_hand(*train)
        for more in (["--namespace", "other"], ["--ros-args", "-r", "__ns:=/other"]):
            second = result("run", "--model", model, "--no-self-labels", *more)
            assert (second.returncode, second.stderr.count("is in use")) == (1, 1)
        run.terminate()
        assert run.wait(120) == 0
    mil_hand(*train)


@pytest.mark.ros
def test_save_reset_load_and_learning_reach_the_trainer(client, mil_hand, scene, tmp_path, monkeypatch):
    (tmp_path / "models").mkdir()
    monkeypatch.chdir(tmp_path)
    model = shutil.copy(scene / "model.mil", tmp_path / "models/hand.mil")

    def call(*arguments, **expected):
        printed = mil_hand(*arguments, "--namespace", "left").out
        client.until(lambda: expected.items() <= client.report("mil_trainer", "/left").items(), str(expected))
        return printed

    monkeypatch.setattr(services, "WAIT_FOR_TRAINER", 120)
    with running("run", "--model", model, "--no-self-labels", "--namespace", "left") as run:
        assert call("save", "monday.mil") == f"saved {tmp_path}/models/monday.mil\n"
        assert "hand.previous-1.mil" in call("reset", positives="0")
        assert call("load", "models/monday.mil", positives="40") == f"loaded {tmp_path}/models/monday.mil\n"
        assert call("learning", "off", learning="False") == "learning is off\n"
        with pytest.raises(InputError, match="No such file"):
            call("load", "tuesday.mil")
        with pytest.raises(InputError, match="trainers run in the namespaces /left"):
            client.call("save_model", patience=0)
        run.terminate()
        assert run.wait(120) == 0


@pytest.mark.ros
def test_with_no_trainer_a_call_says_so(domain, mil_hand, monkeypatch):
    monkeypatch.setattr(services, "WAIT_FOR_TRAINER", 0.1)
    with pytest.raises(InputError, match="no trainer answered on /save_model"):
        mil_hand("save", "--namespace", "/")


def test_the_status_has_the_rate_the_labels_and_the_verdict():
    reports = {
        "hand_localiser": {"rate": "30.0"},
        "self_labeller": {"present": "5", "absent": "6", "unsure": "7"},
        "mil_trainer": {"positives": "3", "negatives": "4", "learning": "True", "verdict": "{good}"},
    }
    assert status.describe(reports.get) == (
        "30.0 Hz | labels: 5 present, 6 absent, 7 unsure | learned: 3 with the hand, 4 without | {good}"
    )


@pytest.mark.ros
@pytest.mark.parametrize("terminal", [True, False])
def test_the_status_is_redrawn_below_the_logs_only_on_a_terminal(client, scene, tmp_path, monkeypatch, terminal):
    monkeypatch.setenv("TERM", "xterm")
    model, printed = shutil.copy(scene / "model.mil", tmp_path / "hand.mil"), bytearray()
    reader, writer = pty.openpty() if terminal else os.pipe()
    os.set_blocking(reader, False)

    def shown_twice():
        with suppress(BlockingIOError):
            printed.extend(os.read(reader, 2**16))
        return printed.count(b"0.0 Hz | learned: 40 with the hand, 40 without") >= 2

    often = "from mil_hand_detection.cli import status; status.PRINT_SECONDS = 0.5"
    with running("run", "--model", model, "--no-self-labels", prelude=often, stdout=writer, stderr=writer) as run:
        client.until(shown_twice, "the status")
        run.terminate()
        client.until(lambda: shown_twice() and run.poll() is not None, "the end")
    os.close(reader)
    os.close(writer)
    assert run.returncode == 0
    assert f"resumed {model}".encode() in printed
    assert (b"\r\x1b[2K" in printed) == (b"\x1b" in printed) == terminal
