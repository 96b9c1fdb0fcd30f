import re
from pathlib import Path

import pytest

from mil_hand_detection.config.detector import Config
from mil_hand_detection.config.file import read_parameters
from mil_hand_detection.config.robots import TARGETS, BabblingSettings, BridgeSettings
from mil_hand_detection.errors import InputError
from mil_hand_detection.robots.graphs import hardware, simulated

CONFIG = Path(__file__).parents[2] / "config"


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"limits": "l_elbow:30:90"}, "the joints that move are neck_pitch"),
        ({"limits": "r_elbow:30"}, "like r_elbow:-20:10"),
        ({"limits": "r_elbow:90:30"}, "lower angle first"),
        ({"limits": "r_elbow:nan:30"}, "lower angle first"),
        ({"max_speed": 500}, "max_speed must be from"),
        ({"parts": "head,right_leg"}, "not 'right_leg'"),
        ({"camera_port": "icub/cam"}, "begin with a slash"),
        ({"width": 333}, "multiple of 8"),
    ],
)
def test_bad_settings_are_refused_before_any_node_starts(given, message):
    with pytest.raises(InputError, match=re.escape(message)):
        hardware(given)


def test_hardware_moves_only_when_asked():
    assert not BabblingSettings().babble and not BridgeSettings().drive and not hardware({})["drive"]
    shipped = read_parameters(CONFIG / "icub.yaml")
    assert "babble" not in hardware(shipped) and not hardware(shipped)["drive"]
    assert hardware(shipped | {"babble": True})["drive"]
    assert hardware({"babble": True})["drive"] and not hardware({"babble": True, "drive": False})["drive"]


def test_a_simulation_does_not_send_its_targets_to_the_bridge():
    assert simulated({})["targets_topic"] != TARGETS == BabblingSettings().targets_topic


def test_the_learner_watches_the_arm_that_babbles():
    assert simulated({})["arm_joints"] == Config().arm_joints
    assert simulated({"arm": "left"})["arm_joints"] == ("l_shoulder*", "l_elbow*", "l_wrist*")
    assert hardware({"arm": "left", "arm_joints": ("l_wrist*",)})["arm_joints"] == ("l_wrist*",)


def test_boards_are_named_after_the_robot():
    boards = BridgeSettings(robot="/ergocub/", parts=("torso",), torso_joints=("roll", "pitch", "yaw")).boards()
    assert boards == {"/ergocub/torso": ("roll", "pitch", "yaw")}


def test_the_config_for_yarp_devices_ros2_names_their_camera():
    assert read_parameters(CONFIG / "icub_ros2_devices.yaml")["image_topic"] == "/icub/right/cam"
