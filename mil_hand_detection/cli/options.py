"""The options that several commands share."""

from pathlib import Path
from typing import Annotated, Any

import typer

from mil_hand_detection.config.detector import PRESET, PRESETS, Config

RecordingPath = Annotated[
    Path, typer.Argument(metavar="RECORDING", help="A bag, a yarpdatadumper folder, a video or a folder of images.")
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
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace a model file that exists.")]
OverwriteOutputs = Annotated[
    bool, typer.Option("--overwrite", help="Replace an output even if this command did not write it.")
]


def given_settings(config: Path | None, **flags: Any) -> dict[str, Any]:
    """What the user set of `preset` and `Config`: the file's values, and on top of them the flags that were given."""
    from mil_hand_detection.config.file import read_config

    given = {name: ",".join(value) if isinstance(value, list) else value for name, value in flags.items()}
    return (read_config(config) if config else {}) | {name: value for name, value in given.items() if value is not None}


def given_topics(
    config: Path | None, image_topic: str | None, joint_topic: list[str] | None = None
) -> tuple[str | None, list[str]]:
    """The flags, or else the topics that the file gives to the nodes."""
    from mil_hand_detection.config.file import read_parameters

    parameters = read_parameters(config) if config else {}
    return image_topic or parameters.get("image_topic"), joint_topic or list(parameters.get("joint_topic", ()))


def new_config(settings: dict[str, Any]) -> Config:
    values = dict(settings)
    return Config.create(values.pop("preset", "default"), values)


def changes(settings: dict[str, Any]) -> dict[str, Any]:
    """The settings to lay over a saved model's own, with a preset spelt out."""
    values = dict(settings)
    return PRESETS[PRESET.checked("preset", values.pop("preset", "default"))] | values
