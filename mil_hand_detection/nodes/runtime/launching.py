"""What the launch files share. `ros2 launch` runs it on the system's Python, which lacks most of our requirements."""

import time
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from launch.actions import DeclareLaunchArgument, ExecuteProcess, OpaqueFunction, Shutdown, TimerAction
from launch.conditions import IfCondition
from launch.substitutions import PathJoinSubstitution
from launch_ros.actions import Node
from launch_ros.substitutions import FindPackageShare

from launch import LaunchDescription
from mil_hand_detection.config.detector import Config
from mil_hand_detection.config.file import gather
from mil_hand_detection.config.nodes import NodeOptions, model_path
from mil_hand_detection.nodes import NAMESPACE
from mil_hand_detection.nodes.environment import tuning
from mil_hand_detection.nodes.runtime.process import REFUSED, STOP_SECONDS, Backoff

PACKAGE = "mil_hand_detection"
Arguments = Mapping[str, str]

_SPECS = Config.accepted() | NodeOptions.specs()
_SETTINGS = ("image_topic", "joint_topic", "arm_joints", "gaze_joints", "preset", "features")
"""Arguments that set the parameter of the same name, unless they are empty."""

_SHARED: dict[str, tuple[str | None, str]] = {
    **{name: ("", _SPECS[name].help) for name in _SETTINGS},
    "model": ("", "The model file, resumed if it exists. By default ~/.ros/mil_hand/NAMESPACE.mil."),
    "config": ("", "A ROS parameters file. The other arguments win over it."),
    "namespace": (NAMESPACE, "Namespace of the nodes."),
    "use_sim_time": ("", "Take the time from /clock."),
    "rviz": ("false", "Show the overlay and the ray in rviz2."),
    "camera_frame": ("camera", "rviz2's fixed frame: the images' frame_id, or any frame that tf joins to it."),
}


def describe(actions: Callable[[Arguments], list[Any]], **own: tuple[str | None, str]) -> LaunchDescription:
    """`actions` and rviz2, with the shared arguments and `own`. Each is a default (None: required) and a help."""
    declared = own | {name: argument for name, argument in _SHARED.items() if name not in own}

    def everything(context: Any) -> list[Any]:
        arguments = context.launch_configurations
        rviz = Node(
            package="rviz2",
            executable="rviz2",
            namespace=arguments["namespace"],
            arguments=[
                *("-d", PathJoinSubstitution([FindPackageShare(PACKAGE), "config", "hand.rviz"])),
                *("-f", arguments["camera_frame"]),
            ],
            parameters=[{"use_sim_time": given(arguments).get("use_sim_time", False)}],
            condition=IfCondition(arguments["rviz"]),
        )
        return [*actions(arguments), rviz]

    declarations = (DeclareLaunchArgument(name, default_value=d, description=t) for name, (d, t) in declared.items())
    return LaunchDescription([*declarations, OpaqueFunction(function=everything)])


def given(arguments: Arguments, **more: Any) -> dict[str, Any]:
    """The parameters file's settings, with the shared arguments and `more` on top."""
    model = arguments["model"] and Path(arguments["model"]).expanduser().absolute()
    flags = {name: arguments[name] for name in (*_SETTINGS, "use_sim_time")}
    return gather(arguments["config"], model_path=model, **flags, **more)


def model_file(arguments: Arguments) -> Path:
    return model_path(given(arguments), arguments["namespace"])


def nodes(arguments: Arguments, names: Iterable[str], **remappings: str) -> list[Node]:
    """Our nodes. One that is killed or crashes starts again; one that refuses its settings or model ends the launch."""
    values = {name: arguments[name] for name in _SETTINGS if arguments[name]}
    model = {"use_sim_time": given(arguments).get("use_sim_time", False), "model_path": str(model_file(arguments))}
    return [
        Node(
            package=PACKAGE,
            executable=name,
            name=name,
            namespace=arguments["namespace"],
            parameters=[*filter(None, [arguments["config"]]), values | model],
            remappings=list(remappings.items()),
            additional_env=tuning(),
            **_supervised(name, Backoff()),
        )
        for name in names
    ]


def _supervised(name: str, backoff: Backoff) -> dict[str, Any]:
    """A process's options. launch's own `respawn` has only a fixed delay."""

    def on_exit(event: Any, context: Any) -> list[Any]:
        if event.returncode == REFUSED:
            return [Shutdown(reason="a node refused to run")]
        again = ExecuteProcess(cmd=event.cmd, cwd=event.cwd, env=event.env, name=name, **options)
        return [] if context.is_shutdown else [TimerAction(period=backoff.delay(time.monotonic()), actions=[again])]

    options = {"output": "screen", "sigkill_timeout": str(STOP_SECONDS), "on_exit": on_exit}
    return options
