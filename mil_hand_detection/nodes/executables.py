"""The nodes as commands. A node is imported only when it starts, so that a missing ROS is a message."""

from functools import partial
from typing import Any

from mil_hand_detection.nodes.runtime.process import run_node


def run(name: str) -> None:
    run_node(partial(_create, name))


def _create(name: str) -> Any:
    Node: Any
    match name:
        case "feature_extractor":
            from mil_hand_detection.nodes.feature_extractor import FeatureExtractorNode as Node
        case "self_labeller":
            from mil_hand_detection.nodes.self_labeller import SelfLabellerNode as Node
        case "mil_trainer":
            from mil_hand_detection.nodes.mil_trainer import MilTrainerNode as Node
        case "hand_localiser":
            from mil_hand_detection.nodes.hand_localiser import HandLocaliserNode as Node
        case "gazebo_icub":
            from mil_hand_detection.nodes.gazebo_icub import GazeboIcub as Node
        case "motor_babbling":
            from mil_hand_detection.nodes.motor_babbling import MotorBabbling as Node
        case "yarp_bridge":
            from mil_hand_detection.nodes.yarp_bridge import YarpBridge as Node
    return Node()


feature_extractor = partial(run, "feature_extractor")
self_labeller = partial(run, "self_labeller")
mil_trainer = partial(run, "mil_trainer")
hand_localiser = partial(run, "hand_localiser")

gazebo_icub = partial(run, "gazebo_icub")
motor_babbling = partial(run, "motor_babbling")
yarp_bridge = partial(run, "yarp_bridge")
