"""What the launch files share."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from launch.actions import DeclareLaunchArgument, OpaqueFunction, Shutdown
from launch.conditions import IfCondition
from launch.substitutions import LaunchConfiguration, PathJoinSubstitution
from launch_ros.actions import Node
from launch_ros.substitutions import FindPackageShare

from launch import LaunchDescription
from mil_hand_detection.config.detector import PRESET, Config
from mil_hand_detection.config.file import read_parameters
from mil_hand_detection.config.nodes import NodeOptions
from mil_hand_detection.nodes import NAMESPACE
from mil_hand_detection.nodes.environment import tuning
from mil_hand_detection.nodes.runtime.graph import STOP_SECONDS
from mil_hand_detection.nodes.runtime.process import REFUSED

PACKAGE = "mil_hand_detection"
Arguments = Mapping[str, str]

_SPECS = {"preset": PRESET, **Config.specs(), **NodeOptions.specs()}
_SETTINGS = ("image_topic", "joint_topic", "arm_joints", "gaze_joints", "preset", "features")
"""Arguments that set the parameter of the same name, unless they are empty."""

_SHARED: dict[str, tuple[str | None, str]] = {
    **{name: ("", _SPECS[name].help) for name in _SETTINGS},
    "config": ("", "A ROS parameters file. The other arguments win over it."),
    "namespace": (NAMESPACE, "Namespace of the nodes."),
    "use_sim_time": ("false", "Take the time from /clock."),
    "rviz": ("false", "Show the overlay and the ray in rviz2."),
    "camera_frame": ("camera", "rviz2's fixed frame: the images' frame_id, or any frame that tf joins to it."),
}


def describe(actions: Callable[[Arguments], list[Any]], **own: tuple[str | None, str]) -> LaunchDescription:
    """`actions` and rviz2, with the shared arguments and `own`. Each is a default (None: required) and a help."""
    declared = own | {name: argument for name, argument in _SHARED.items() if name not in own}
    rviz = Node(
        package="rviz2",
        executable="rviz2",
        namespace=LaunchConfiguration("namespace"),
        arguments=[
            *("-d", PathJoinSubstitution([FindPackageShare(PACKAGE), "config", "hand.rviz"])),
            *("-f", LaunchConfiguration("camera_frame")),
        ],
        parameters=[{"use_sim_time": LaunchConfiguration("use_sim_time")}],
        condition=IfCondition(LaunchConfiguration("rviz")),
    )
    return LaunchDescription(
        [
            *(DeclareLaunchArgument(name, default_value=d, description=text) for name, (d, text) in declared.items()),
            OpaqueFunction(function=lambda context: actions(context.launch_configurations)),
            rviz,
        ]
    )


def model_file(arguments: Arguments) -> Path | None:
    """The `model` argument, or else the parameters file's `model_path`."""
    return Path(arguments["model"]).expanduser().absolute() if arguments["model"] else _options(arguments).model_file


def new_model(arguments: Arguments) -> Path:
    """`model_file`, or else a file of this launch's own."""
    return model_file(arguments) or _options(arguments).own_or_new_file()


def lasting_model(arguments: Arguments) -> Path:
    """`model_file`, or else a file named after the namespace, which the next launch resumes."""
    name = arguments["namespace"].strip("/").replace("/", "_") or "hand"
    return model_file(arguments) or _options(arguments).folder / f"{name}.mil"


def nodes(arguments: Arguments, names: Iterable[str], model: Path | None, **remappings: str) -> list[Node]:
    """Our nodes. One that is killed or crashes starts again; one that refuses its settings or model ends the launch."""
    values: dict[str, Any] = {name: arguments[name] for name in _SETTINGS if arguments[name]}
    values |= {"use_sim_time": LaunchConfiguration("use_sim_time")} | ({"model_path": str(model)} if model else {})
    return [
        Node(
            package=PACKAGE,
            executable=name,
            name=name,
            namespace=arguments["namespace"],
            parameters=[*filter(None, [arguments["config"]]), values],
            remappings=list(remappings.items()),
            additional_env=tuning(),
            output="screen",
            respawn=True,
            respawn_delay=1.0,
            sigkill_timeout=str(STOP_SECONDS),
            on_exit=lambda event, _: [Shutdown(reason="a node refused to run")] if event.returncode == REFUSED else [],
        )
        for name in names
    ]


def _options(arguments: Arguments) -> NodeOptions:
    return NodeOptions.among(read_parameters(Path(arguments["config"])) if arguments["config"] else {})
