"""What the iCub's launch files share."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from launch.actions import Shutdown
from launch_ros.actions import Node

from mil_hand_detection.nodes import NODES
from mil_hand_detection.nodes.environment import tuning
from mil_hand_detection.nodes.runtime.launching import PACKAGE, Arguments, given, nodes


def robot_graph(
    arguments: Arguments,
    names: Iterable[str],
    complete: Callable[[Mapping[str, Any]], dict[str, Any]],
    own: Mapping[str, Any],
) -> list[Node]:
    """The robot's nodes and the detector's four. A robot's node is never started again: its end ends the launch."""
    values = complete(given(arguments, **own))
    values = {name: ",".join(value) if isinstance(value, tuple) else value for name, value in values.items()}
    watched = {name: values[name] for name in ("image_topic", "joint_topic", "arm_joints")}
    robot = [
        Node(
            package=PACKAGE,
            executable=name,
            namespace=arguments["namespace"],
            parameters=[values],
            additional_env=tuning(),
            output="screen",
            on_exit=Shutdown(reason=f"{name} has ended"),
        )
        for name in names
    ]
    return robot + nodes({**arguments, **watched}, NODES)
