import sys

import pytest

AFTERWARDS = (
    "import atexit, os, sys; from mil_hand_detection.cli import main; atexit.register(lambda: print({})); main()"
)


def test_help_lists_the_commands_without_loading_anything_heavy(process):
    done = process("-c", AFTERWARDS.format("{'numpy', 'cv2', 'rclpy', 'rich'} & set(sys.modules)"), "--help")
    assert {"demo", "train", "detect", "label", "evaluate", "info", "run", "replay"} <= set(done.stdout.split())
    assert done.stdout.endswith("set()\n")


def test_bad_input_is_one_line_and_a_failure(process, tmp_path):
    done = process("-m", "mil_hand_detection", "label", tmp_path / "[b]ag", "--csv", tmp_path / "labels.csv")
    assert (done.returncode, done.stderr) == (1, f"error: there is no recording {tmp_path}/[b]ag\n")


@pytest.mark.skipif(sys.platform != "linux", reason="counts threads in /proc")
def test_one_thread_is_one_thread(process, scene, tmp_path):
    arguments = "detect", scene / "test", "--model", scene / "model.mil", "--video", tmp_path / "a.mp4", "--threads", 1
    done = process("-c", AFTERWARDS.format("len(os.listdir('/proc/self/task'))"), *arguments)
    assert done.stdout.splitlines()[-1] == "1"


def test_a_table_on_standard_output_has_nothing_else_in_it(process, mil_hand, scene, tmp_path):
    arguments = "detect", scene / "test", "--model", scene / "model.mil", "--csv"
    assert "present in 15 frames" in mil_hand(*arguments, tmp_path / "a.csv").out
    done = process("-m", "mil_hand_detection", *arguments, "/dev/stdout")
    assert done.stdout == (tmp_path / "a.csv").read_text()
    assert "present in 15 frames" in done.stderr
