"""The nodes and parameters that put an iCub in the loop, for the commands and the launch files alike."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from mil_hand_detection.config.robots import (
    IMAGE,
    JOINTS,
    SIMULATED_BABBLING,
    BabblingSettings,
    BridgeSettings,
    WorldSettings,
)
from mil_hand_detection.robots.constraints import ArmConstraints
from mil_hand_detection.robots.icub import arm_patterns

SIMULATED_NODES = ("gazebo_icub", "motor_babbling")
HARDWARE_NODES = ("yarp_bridge", "motor_babbling")


def simulated(given: Mapping[str, Any]) -> dict[str, Any]:
    """The parameters of a graph in Gazebo, with the user's on top."""
    return _checked({**SIMULATED_BABBLING, "use_sim_time": True, **given})


def hardware(given: Mapping[str, Any]) -> dict[str, Any]:
    """The parameters of a graph on a real robot, with the user's on top. Only `babble` or `drive` lets it move."""
    return _checked({"drive": given.get("babble", False), **given})


def _checked(given: dict[str, Any]) -> dict[str, Any]:
    """A bad value is refused once, before any node starts. The learner watches the arm that babbles."""
    for kind in (BabblingSettings, WorldSettings, BridgeSettings):
        kind().updated({name: given[name] for name in kind.specs() if name in given})
    ranges = BabblingSettings(**{name: given[name] for name in ("arm", "torso", "limits") if name in given}).ranges()
    ArmConstraints(tuple(ranges)).inner_pose(*np.transpose(list(ranges.values())))
    arm = arm_patterns(given.get("arm", BabblingSettings.arm))
    return {"image_topic": IMAGE, "joint_topic": (JOINTS,), "arm_joints": arm} | given
