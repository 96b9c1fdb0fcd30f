import subprocess
import sys

import pytest

from mil_hand_detection.config import Config
from mil_hand_detection.config.file import gather, read_parameters
from mil_hand_detection.errors import InputError


@pytest.fixture
def file(tmp_path):
    def write(text):
        (tmp_path / "robot.yaml").write_bytes(text.encode())
        return tmp_path / "robot.yaml"

    return write


@pytest.mark.parametrize(
    "text",
    [
        "/**:\n  ros__parameters:\n    sigma: 12.0\n    arm_joints: [a*, b]\n",
        "\ufeff# Größe\r\n/**:\r\n  ros__parameters:\r\n    sigma: 12\r\n    arm_joints: 'a*, b'\r\n",
        "/mil_hand/hand_localiser: {ros__parameters: {sigma: 1.2e1}}\n"
        "/**: {ros__parameters: {sigma: 3, arm_joints: [a*, b]}}",
        "mil_hand:\n  self_labeller: {ros__parameters: {arm_joints: [a*, b]}}\n  '*': {ros__parameters: {sigma: 12}}\n",
        "sigma: 12\narm_joints:\n- a*\n- b\n",
        "/**: {ros__parameters: {sigma: 12, arm_joints: [a*, b], use_sim_time: true, autosave: 5, model_path: m}}",
        "/**: {ros__parameters: {sigma: 12, arm_joints: [a*, b]}}\ncamera: {ros__parameters: {gain: 3, seed: 1}}",
    ],
)
def test_every_spelling_of_the_same_settings(file, text):
    assert Config.own(read_parameters(file(text))) == {"sigma": 12.0, "arm_joints": ("a*", "b")}


def test_the_nodes_settings_are_checked_and_kept(file):
    text = "/**: {ros__parameters: {learning: No, use_sim_time: True, preset: paper, qos_overrides: {/image: {}}}}"
    assert read_parameters(file(text)) == {"learning": False, "use_sim_time": True, "preset": "paper"}
    assert read_parameters(file("# nothing yet\n")) == {}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("/**: {ros__parameters: {sigm: 3}}", "unknown setting 'sigm'; did you mean sigma"),
        ("mil_trainer: {ros__parameters: {autosav: 3}}", "did you mean autosave"),
        ("/**: {ros_parameters: {sigma: 3}}", "two underscores"),
        ("/**:\n  ros__parameters:\n  sigma: 3\n", "must be indented"),
        ("hand_localizer: {ros__parameters: {sigma: 3}}", "sigma is set for /hand_localizer, which is none of"),
        ("/left/**: {ros__parameters: {sigma: 3}}\n/right/**: {ros__parameters: {sigma: 4}}", "give it one value"),
        ("sigma: 0", "sigma must be from"),
        ("sigma: 1,5", "sigma must be a number"),
        ("sigma: 3\nsigma: 4", "duplicate key"),
        ("arm_joints: [*elbow]", "not valid YAML"),
        ("- sigma", "expected lines of"),
    ],
)
def test_a_fault_is_named(file, text, cause):
    with pytest.raises(InputError, match=cause):
        read_parameters(file(text))


def test_a_flag_wins_over_the_file_then_come_the_preset_the_model_and_the_defaults(file):
    path = file("preset: paper\nballs: 7\nselectors: 8\nseed: 4\ngaze_joints: [a]\nuse_sim_time: true")
    given = gather(path, balls=9, seed=0, sigma=None, features="", gaze_joints=[""], use_sim_time="False")
    config = Config(sigma=3, smoothing=1).updated(Config.own(given))
    assert (config.balls, config.seed, config.gaze_joints, given["use_sim_time"]) == (9, 0, (), False)
    assert (config.selectors, config.sigma, config.smoothing, config.history) == (8, 10, 1, Config().history)


def test_reading_needs_no_ros(file):
    code = "import sys, pathlib, mil_hand_detection.config.file as c; c.read_parameters(pathlib.Path(sys.argv[1]))"
    check = f"{code}; print({{'rclpy', 'gz', 'yarp'}} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", check, file("sigma: 3")], text=True) == "set()\n"
