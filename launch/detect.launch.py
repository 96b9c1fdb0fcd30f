"""Only find the hand: ros2 launch mil_hand_detection detect.launch.py model:=hand.mil"""

from mil_hand_detection.errors import InputError
from mil_hand_detection.nodes.runtime.launching import describe, model_file, nodes


def actions(arguments):
    if not (model := model_file(arguments)).exists():
        raise InputError(f"there is no model {model}; give a trained one with model:=FILE")
    return nodes(arguments, ["feature_extractor", "hand_localiser"])


def generate_launch_description():
    return describe(
        actions, model=("", "A trained model. It is never written. By default the one that live.launch.py saves.")
    )
