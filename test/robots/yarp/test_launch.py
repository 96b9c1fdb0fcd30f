import signal
from pathlib import Path

import pytest

from mil_hand_detection.config.robots import JOINTS, TARGETS

pytestmark = pytest.mark.ros

ICUB = "mil-hand", "icub", "--config", Path(__file__).parents[3] / "config" / "icub.yaml"
"""What `make icub` runs."""


@pytest.fixture
def states(lab, client):
    """What the bridge says of a robot's encoders."""
    from sensor_msgs.msg import JointState

    lab.client = client
    lab.name_server()
    for part in ("head", "right_arm", "left_arm"):
        lab.board(part)
    with client.listening(JointState, JOINTS) as states:
        yield states


def stays_still(client, states):
    """While a sender asks the right elbow to move, for 2 s of the three boards' readings."""
    from sensor_msgs.msg import JointState

    publisher = client.node.create_publisher(JointState, TARGETS, 1)
    client.until(lambda: publisher.get_subscription_count() and len({s.name[0] for s in states}) == 3, "the bridge")
    enough = len(states) + 600
    client.until(lambda: publisher.publish(JointState(name=["r_elbow"], position=[1.0])) or states[enough:], "more")
    return not any(any(state.position) for state in states)


def test_the_launch_file_only_watches(ros2_launch, lab, client, states):
    lab.camera()
    with ros2_launch("icub") as launch:
        client.until(lambda: int(client.report("hand_localiser").get("frames", 0)) > 30, "detections")
        assert stays_still(client, states)
    assert launch.returncode == 0


def test_the_launch_file_with_drive_babbles_only_when_enabled(ros2_launch, lab, client, states):
    with ros2_launch("icub", "drive:=true") as launch:
        client.until(lambda: len(states) > 600, "encoders")
        assert not any(any(state.position) for state in states)
        client.until(lambda: lab.set_babbling(True).success, "babbling")
        client.until(lambda: any(states[-1].position), "motion")
    assert launch.returncode == 0


def test_the_command_only_watches(lab, client, states):
    command = lab.start(*ICUB)
    assert stays_still(client, states)
    client.until(lambda: "--drive" in lab.set_babbling(True).message, "a refusal")
    command.send_signal(signal.SIGINT)
    assert command.wait(120) == 0


def test_the_command_moves_the_robot_when_told_to_and_ends_on_ctrl_c(lab, client, states):
    command = lab.start(*ICUB, "--babble", "--arm", "left")
    client.until(lambda: states and states[-1].name[3] == "l_elbow" and states[-1].position[3], "motion")
    command.send_signal(signal.SIGINT)
    assert command.wait(120) == 0
