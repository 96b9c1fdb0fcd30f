"""`mil-hand sim`, `icub` and `record`."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

from mil_hand_detection.cli import options, printing
from mil_hand_detection.errors import InputError
from mil_hand_detection.nodes import NODES, require_ros

Room = Annotated[str | None, typer.Option(metavar="cluttered|plain", help="What the robot looks at (cluttered).")]
Arm = Annotated[str | None, typer.Option(metavar="right|left", help="The arm that moves (right).")]
Hand = Annotated[str | None, typer.Option(metavar="back|varied", help="The side of the hand in view (back).")]
Seed = Annotated[int | None, typer.Option(metavar="N", help="Seed of the room, the moves and the noise (0).")]


def sim(
    model: options.LiveModel = None,
    room: Room = None,
    arm: Arm = None,
    hand: Hand = None,
    seed: Seed = None,
    gui: Annotated[bool, typer.Option("--gui", help="Show Gazebo's window.")] = False,
    preset: options.Preset = None,
    config: options.ConfigFile = None,
) -> None:
    """Let the iCub babble in Gazebo and learn its hand, until Ctrl-C."""
    from mil_hand_detection.robots import gazebo, graphs

    given = _given(config, model, room=room, arm=arm, hand=hand, seed=seed, gui=gui or None, preset=preset)
    os.environ.setdefault("ROS_AUTOMATIC_DISCOVERY_RANGE", "LOCALHOST")
    _run(graphs.simulated(given), graphs.SIMULATED_NODES, gazebo.missing())


def icub(
    model: options.LiveModel = None,
    babble: Annotated[bool, typer.Option("--babble", help="MOVE THE ROBOT. No collisions are checked.")] = False,
    drive: Annotated[bool, typer.Option("--drive", help="Let set_babbling or /joint_targets MOVE THE ROBOT.")] = False,
    arm: Arm = None,
    hand: Hand = None,
    preset: options.Preset = None,
    config: options.ConfigFile = None,
) -> None:
    """Learn the hand of a real iCub over YARP, until Ctrl-C. By default it only watches."""
    from mil_hand_detection.robots import graphs, yarp

    given = _given(config, model, babble=babble or None, drive=drive or None, arm=arm, hand=hand, preset=preset)
    parameters = graphs.hardware(given)
    _run(parameters, graphs.HARDWARE_NODES, yarp.missing(parameters["drive"]))


def record(
    out: Annotated[Path, typer.Argument(metavar="FOLDER", help="Gets train, test and the truth about them.")],
    train: Annotated[int, typer.Option(metavar="N", min=1, help="Frames to learn from, with joints.")] = 500,
    test: Annotated[int, typer.Option(metavar="N", min=1, help="Later frames to test on, without joints.")] = 1000,
    room: Room = None,
    arm: Arm = None,
    hand: Hand = None,
    seed: Seed = None,
    width: Annotated[int | None, typer.Option(metavar="PIXELS", help="Width of the 4:3 image (320).")] = None,
    rate: Annotated[int | None, typer.Option(metavar="HZ", help="Frames a second (15).")] = None,
    video: Annotated[bool, typer.Option("--video", help="Write videos and tables instead of bags.")] = False,
) -> None:
    """Record the iCub babbling in Gazebo, with the truth about its hand."""
    from mil_hand_detection.config.robots import SIMULATED_BABBLING, BabblingSettings, WorldSettings
    from mil_hand_detection.robots.gazebo import recorder

    world = WorldSettings(**_given(room=room, arm=arm, seed=seed, width=width, rate=rate))
    babbling = BabblingSettings(**SIMULATED_BABBLING, **_given(arm=arm, hand=hand, seed=seed))
    recorder.record(
        out, world, babbling, (train, test), video, lambda moments: printing.track(moments, "Recording", train + test)
    )
    printing.show({"Frames": f"{train} to learn from and {test} to test on", "Wrote": out})


def _given(config: Path | None = None, model: Path | None = None, **flags: Any) -> dict[str, Any]:
    return options.given(config, model_path=model and model.absolute(), **flags)


def _run(parameters: dict[str, Any], robot_nodes: Sequence[str], missing: str | None) -> None:
    """A node that ends, ends them all: babbling must never come back by itself."""
    if missing:
        raise InputError(missing)
    require_ros()
    from mil_hand_detection.cli.status import status_line
    from mil_hand_detection.config.file import check_parameters
    from mil_hand_detection.nodes.runtime.graph import Graph
    from mil_hand_detection.nodes.runtime.process import Stop

    stop = Stop()
    with status_line() as wait, Graph(check_parameters(parameters), [*robot_nodes, *NODES]) as graph:
        while not stop:
            graph.check()
            wait(0.1)
