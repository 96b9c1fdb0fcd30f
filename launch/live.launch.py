"""Learn and find the hand on a live robot: ros2 launch mil_hand_detection live.launch.py"""

from mil_hand_detection.nodes import NODES
from mil_hand_detection.nodes.runtime.launching import describe, lasting_model, nodes


def generate_launch_description():
    return describe(
        lambda arguments: nodes(arguments, NODES, lasting_model(arguments)),
        model=("", "The model file, resumed if it exists. By default ~/.ros/mil_hand/NAMESPACE.mil."),
    )
