"""`mil-hand demo`."""

from pathlib import Path
from typing import Annotated

import typer

from mil_hand_detection.cli import options, printing
from mil_hand_detection.nodes import missing_ros

_FIGURES = {
    "eer": ("Equal error rate", "%"),
    "error": ("Error at its own threshold", "%"),
    "found": ("Hands found", "%"),
    "on_hand": ("Points on the hand", "%"),
    "pixels": ("Distance from its centre", " px"),
}


def register(app: typer.Typer) -> None:
    app.command()(demo)


def demo(
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder for the results.")] = Path("mil-hand-demo"),
    offline: Annotated[
        bool, typer.Option("--offline", help="Run the same stages in one process, without ROS.")
    ] = False,
    seed: options.Seed = None,
    preset: options.Preset = None,
    config: options.ConfigFile = None,
    features: options.Features = None,
) -> None:
    """Watch a simulated iCub learn its hand with no labels."""
    from mil_hand_detection.offline.demo import run_demo

    chosen = options.new_config(options.given_settings(config, preset=preset, features=features, seed=seed))
    nodes = not offline and not missing_ros()
    if nodes:
        way = "Replaying it through the four ROS 2 nodes, on this computer only"
    else:
        way = (
            "" if offline else "ROS 2 is not installed here. "
        ) + "Running the offline pipeline in place of the nodes"
    print(f"The sample is an iCub babbling in Gazebo: images and joint states, no labels.\n{way}.", flush=True)

    outcome = run_demo(out, chosen, nodes, printing.track)

    print(f"It learned from {outcome.positives} frames that it took to show its hand and {outcome.negatives} without.")
    print(f"\nOn {outcome.test_frames} held-out frames:")
    figures = ((name, outcome.figures[key], unit) for key, (name, unit) in _FIGURES.items())
    printing.show({name: "n/a" if value is None else f"{value:.1f}{unit}" for name, value, unit in figures})
    print()
    printing.show({kind.capitalize(): path for kind, path in outcome.files.items()})
