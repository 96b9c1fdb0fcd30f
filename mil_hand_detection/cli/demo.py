"""`mil-hand demo`."""

import os
from pathlib import Path
from typing import Annotated

import typer

from mil_hand_detection.cli import options, printing
from mil_hand_detection.config import Config
from mil_hand_detection.nodes import missing_ros

_FIGURES = {
    "eer": ("Equal error rate", "%"),
    "error": ("Error at its own threshold", "%"),
    "found": ("Hands found", "%"),
    "on_hand": ("Points on the hand", "%"),
    "pixels": ("Distance from its centre", " px"),
}


@options.settings("seed", "preset", "features")
def demo(
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder for the results.")] = Path("mil-hand-demo"),
    offline: Annotated[
        bool, typer.Option("--offline", help="Run the same stages in one process, without ROS.")
    ] = False,
    config: options.ConfigFile = None,
    *,
    given: options.Given,
) -> None:
    """Watch a simulated iCub learn its hand with no labels."""
    from mil_hand_detection.evaluation.demo import in_process, run_demo

    if offline or (missing := missing_ros()):
        why = "" if offline else f"The nodes cannot run: {missing}.\n"
        run, way = in_process, f"{why}Running the offline pipeline in place of the nodes"
    else:
        os.environ["RMW_IMPLEMENTATION"] = "rmw_fastrtps_cpp"  # Read on rclpy's import. Zenoh would need a router.
        from mil_hand_detection.nodes.demo import in_nodes

        run, way = in_nodes, "Replaying it through the four ROS 2 nodes, on this computer only"
    print(f"The sample is an iCub babbling in Gazebo: images and joint states, no labels.\n{way}.", flush=True)

    outcome = run_demo(out, Config.among(given), run, printing.track)

    print(f"It learned from {outcome.positives} frames that it took to show its hand and {outcome.negatives} without.")
    print(f"\nOn {outcome.test_frames} held-out frames:")
    figures = ((name, outcome.figures[key], unit) for key, (name, unit) in _FIGURES.items())
    printing.show({name: "n/a" if value is None else f"{value:.1f}{unit}" for name, value, unit in figures})
    print()
    printing.show({kind.capitalize(): path for kind, path in outcome.files.items()})
