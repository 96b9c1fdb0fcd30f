"""The options that several commands share."""

from collections.abc import Callable
from functools import update_wrapper
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import Annotated, Any

import typer

from mil_hand_detection.config.detector import PRESETS, Config

RecordingPath = Annotated[
    Path, typer.Argument(metavar="RECORDING", help="A bag, a LeRobot dataset, YARP dumps, a video or an image folder.")
]
Preset = Annotated[
    str | None, typer.Option("--preset", metavar="|".join(PRESETS), help="paper is the system of the paper.")
]
ConfigFile = Annotated[
    Path | None, typer.Option("--config", metavar="FILE.yaml", help="Settings, as a ROS parameters file.")
]
Features = Annotated[
    str | None,
    typer.Option("--features", metavar="|".join(Config.specs()["features"].choices), help="Kind of descriptors."),
]
Seed = Annotated[int | None, typer.Option("--seed", metavar="N", help="Seed of every random choice in learning.")]
ImageTopic = Annotated[
    str | None, typer.Option("--image-topic", metavar="TOPIC", help="Needed only if there are several.")
]
JointTopics = Annotated[
    list[str] | None,
    typer.Option("--joint-topic", metavar="TOPIC", help="May be repeated. By default all joint topics are merged."),
]
JointTable = Annotated[
    Path | None,
    typer.Option("--joints", metavar="CSV", help="Joints of a video or image folder, if not its joints.csv."),
]
FrameRate = Annotated[
    float | None,
    typer.Option("--fps", metavar="HZ", min=0.01, max=1000, help="Frame rate of a video or image folder."),
]
Episodes = Annotated[
    str | None, typer.Option("--episodes", metavar="0,2,5-9", help="Episodes of a LeRobot dataset. By default all.")
]
ArmJoints = Annotated[
    list[str] | None,
    typer.Option("--arm-joints", metavar="GLOB", help="Joints that move the hand (the iCub's right arm). Repeatable."),
]
GazeJoints = Annotated[
    list[str] | None,
    typer.Option("--gaze-joints", metavar="GLOB", help="Joints that move the camera (neck, eyes, torso). Repeatable."),
]
Threads = Annotated[
    int | None, typer.Option("--threads", metavar="N", min=1, max=64, help="By default one a core, up to 4.")
]
LabelTable = Annotated[
    Path | None, typer.Option("--labels", metavar="CSV", help="Labels of the training frames, given by you.")
]
LiveModel = Annotated[
    Path | None,
    typer.Option("--model", metavar="FILE", help="Resumed if it exists. By default ~/.ros/mil_hand/NAMESPACE.mil."),
]
Namespace = Annotated[str, typer.Option("--namespace", metavar="NAME", help="Namespace of the nodes.")]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Start again; FILE is kept as NAME.previous-N.")]
OverwriteOutputs = Annotated[
    bool, typer.Option("--overwrite", help="Replace an output even if this command did not write it.")
]


Given = dict[str, Any]
Command = Callable[..., None]

_SETTINGS = {"seed": Seed, "preset": Preset, "features": Features, "image_topic": ImageTopic}
_SETTINGS |= {"joint_topic": JointTopics, "arm_joints": ArmJoints, "gaze_joints": GazeJoints}


def settings(*names: str) -> Callable[[Command], Command]:
    """Adds flags for these settings, or for all. The command gets them as `given`, on top of its `config` file."""
    flags = {name: _SETTINGS[name] for name in names or _SETTINGS}

    def decorate(command: Command) -> Command:
        def run(**arguments: Any) -> None:
            command(given=given(arguments["config"], **{name: arguments.pop(name) for name in flags}), **arguments)

        own = [parameter for parameter in signature(command).parameters.values() if parameter.name != "given"]
        added = [Parameter(name, Parameter.KEYWORD_ONLY, default=None, annotation=a) for name, a in flags.items()]
        update_wrapper(run, command).__dict__["__signature__"] = Signature([*own, *added])
        run.__annotations__ = command.__annotations__ | flags
        return run

    return decorate


def given(config: Path | None, **flags: Any) -> Given:
    from mil_hand_detection.config.file import gather  # Not at the top: it would slow `--help` down.

    return gather(config, **flags)
