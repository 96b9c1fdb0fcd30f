import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from mil_hand_detection import Config
from mil_hand_detection.config.nodes import NodeOptions
from mil_hand_detection.nodes import NODES

pytestmark = pytest.mark.ros


def command(name, *arguments):
    return [shutil.which(name, path=Path(sys.executable).parent) or name, "--ros-args", *arguments]


@pytest.mark.parametrize(
    ("name", "parameter", "message"),
    [
        ("feature_extractor", "featrues:=sift", "did you mean features"),
        ("self_labeller", "image_topic:=/my camera", "cannot be a topic"),
        ("mil_trainer", "selectors:=0", "selectors must be from 1"),
        ("hand_localiser", "sigma:=wide", "sigma must be a number"),
    ],
)
def test_a_bad_parameter_is_a_message(domain, name, parameter, message):
    result = subprocess.run(command(name, "-p", parameter), capture_output=True, text=True, timeout=120)
    assert result.returncode == 1
    assert message in result.stderr
    assert "Traceback" not in result.stderr


def test_the_trainer_does_not_start_on_a_file_that_it_cannot_read(domain, model):
    model.write_bytes(content := model.read_bytes()[:-1])
    result = subprocess.run(command(NODES[2], "-p", f"model_path:={model}"), capture_output=True, timeout=120)
    assert result.returncode == 1
    assert b"damaged" in result.stderr
    assert model.read_bytes() == content


def test_every_setting_is_a_described_parameter(client, start, tmp_path):
    from rclpy.parameter import Parameter
    from rclpy.parameter_client import AsyncParameterClient

    file = tmp_path / "robot.yaml"
    file.write_text("/**:\n  ros__parameters:\n    preset: paper\n    sigma: 7\n    gaze_joints: []\n")
    start(["self_labeller"], ros_args=["--params-file", str(file)], use_sim_time=True, arm_joints=["*é: x", "1"])
    remote = AsyncParameterClient(client.node, "/mil_hand/self_labeller")
    client.until(remote.services_are_ready, "the parameter services")

    def result(future):
        client.until(future.done, "an answer")
        return future.result()

    specs = Config.specs() | NodeOptions.specs()
    for descriptor in result(remote.describe_parameters(list(specs))).descriptors:
        spec = specs.pop(descriptor.name)
        assert descriptor.description == spec.help
        ranges = [*descriptor.integer_range, *descriptor.floating_point_range]
        assert [(limits.from_value, limits.to_value) for limits in ranges] == ([spec.limits] if spec.limits else [])
    assert not specs

    features, sigma, arm, simulated = result(
        remote.get_parameters(["features", "sigma", "arm_joints", "use_sim_time"])
    ).values
    assert (features.string_value, sigma.double_value, simulated.bool_value) == ("surf", 7.0, True)
    assert arm.string_array_value == ["*é: x", "1"]
    assert not result(remote.set_parameters([Parameter("sigma", value=3.0)])).results[0].successful
