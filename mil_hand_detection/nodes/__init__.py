"""The ROS 2 edge. No algorithm lives here, and importing this package does not import rclpy."""

from importlib.util import find_spec
from pathlib import Path

from mil_hand_detection.config.nodes import NAMESPACE, NODES
from mil_hand_detection.errors import InputError

__all__ = ["NAMESPACE", "NODES", "missing_ros", "require_ros"]

JAZZY_RCLPY = 7


def missing_ros() -> str | None:
    """In words, what this installation lacks to run the nodes. `None` if nothing."""
    from importlib.metadata import distributions  # Not at the top: it would slow `--help` down.

    if not (rclpy := find_spec("rclpy")):
        return (
            "this needs ROS 2, and rclpy is not installed. In a clone of the project, `make install` builds an "
            "environment with it (x86-64 Linux); or build the package with colcon in a ROS 2 Jazzy workspace"
        )
    for found in distributions(name="rclpy", path=[str(Path(rclpy.origin or "").parent.parent)]):
        if int(found.version.partition(".")[0]) < JAZZY_RCLPY:
            return (
                f"this needs ROS 2 Jazzy or newer, and rclpy {found.version} is older. In a shell that has not sourced "
                "ROS, `make install` builds an environment with Jazzy (x86-64 Linux)"
            )
    if not find_spec("mil_hand_detection.msg"):
        return (
            "this package's ROS messages have not been generated. Build it with colcon, or run "
            "`pip install -r requirements-ros.txt` and then install the package again"
        )
    return None


def require_ros() -> None:
    if missing := missing_ros():
        raise InputError(missing)
