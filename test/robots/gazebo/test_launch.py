from contextlib import closing

import pytest

from mil_hand_detection.learning.model_file import load_model

pytestmark = pytest.mark.ros


def test_the_launch_file_lets_the_left_arm_learn(ros2_launch, tmp_path):
    from mil_hand_detection.nodes.client import Client

    arguments = f"model:={tmp_path / 'left.mil'}", "arm:=left", "room:=plain", "seed:=5"
    with ros2_launch("gazebo", *arguments) as launch, closing(Client()) as client:
        assert client.wait(lambda: launch.poll() or int(client.report("mil_trainer").get("positives", 0)), 600)
    assert launch.returncode == 0 and "l_elbow*" in load_model(tmp_path / "left.mil")[0].arm_joints
