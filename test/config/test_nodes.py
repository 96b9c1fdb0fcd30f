import pytest

from mil_hand_detection.config.nodes import model_path


@pytest.mark.parametrize(
    ("given", "namespace", "expected"),
    [
        ({}, "/mil_hand", "ros/mil_hand/mil_hand.mil"),
        ({}, "robot/left", "ros/mil_hand/robot_left.mil"),
        ({}, "/", "ros/mil_hand/hand.mil"),
        ({"use_sim_time": True}, "/mil_hand", "ros/mil_hand/mil_hand-sim.mil"),
        ({"model_folder": "models"}, "/cup", "models/cup.mil"),
        ({"model_folder": "models", "model_path": "a.mil"}, "/cup", "models/a.mil"),
        ({"model_path": "a.mil", "use_sim_time": True}, "/cup", "a.mil"),
    ],
)
def test_the_model_file(tmp_path, monkeypatch, given, namespace, expected):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("ROS_HOME", str(tmp_path / "ros"))
    assert model_path(given, namespace) == tmp_path / expected
