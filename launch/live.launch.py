"""Learn and find the hand on a live robot: ros2 launch mil_hand_detection live.launch.py"""

from mil_hand_detection.nodes import NODES
from mil_hand_detection.nodes.runtime.launching import describe, nodes


def generate_launch_description():
    return describe(lambda arguments: nodes(arguments, NODES))
