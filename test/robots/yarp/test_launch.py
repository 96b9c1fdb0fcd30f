import signal
from contextlib import closing

import pytest

from mil_hand_detection.config.robots import JOINTS

pytestmark = pytest.mark.ros


def test_the_launch_file_detects_at_once_and_moves_only_when_enabled(lab, ros2_launch):
    from sensor_msgs.msg import JointState
    from std_srvs.srv import SetBool

    from mil_hand_detection.nodes.client import Client

    lab.name_server()
    lab.camera()
    lab.board("head", 6)
    lab.board("right_arm", 16)
    with ros2_launch("icub") as launch, closing(Client()) as client, client.listening(JointState, JOINTS) as states:
        client.until(lambda: int(client.report("hand_localiser").get("frames", 0)) > 30, "detections")
        assert states and not any(any(state.position) for state in states)
        service = client.node.create_client(SetBool, "/mil_hand/set_babbling")
        client.until(service.service_is_ready, "the service")

        def enabled():
            client.until((answer := service.call_async(SetBool.Request(data=True))).done, "an answer")
            return answer.result().success

        client.until(enabled, "babbling")
        client.until(lambda: any(states[-1].position), "motion")
    assert launch.returncode == 0


def test_the_command_moves_the_robot_when_told_to_and_ends_on_ctrl_c(lab):
    from sensor_msgs.msg import JointState

    from mil_hand_detection.nodes.client import Client

    lab.name_server()
    lab.board("head", 6)
    lab.board("left_arm", 16)
    command = lab.start("mil-hand", "icub", "--babble", "--arm", "left")
    with closing(Client()) as client, client.listening(JointState, JOINTS) as states:
        client.until(lambda: states and states[-1].name[3] == "l_elbow" and states[-1].position[3], "motion")
    command.send_signal(signal.SIGINT)
    assert command.wait(120) == 0
