"""The hand and a second target on one feature extractor: ros2 launch mil_hand_detection two_targets.launch.py"""

from mil_hand_detection.config.nodes import model_path
from mil_hand_detection.errors import InputError
from mil_hand_detection.nodes import NODES
from mil_hand_detection.nodes.runtime.launching import describe, given, model_file, nodes
from mil_hand_detection.nodes.transport.names import full_name


def actions(arguments):
    first = model_file(arguments)
    beside = model_path(
        given(arguments) | {"model_path": "", "model_folder": first.parent}, arguments["second_namespace"]
    )
    second = {
        **arguments,
        "namespace": arguments["second_namespace"],
        "arm_joints": arguments["second_arm_joints"],
        "model": arguments["second_model"] or str(beside),
    }
    if model_file(second) == first or second["namespace"].strip("/") == arguments["namespace"].strip("/"):
        raise InputError("the second target needs its own namespace and its own model file")
    names = ["mil_trainer", "hand_localiser", *(["self_labeller"] if second["arm_joints"] else [])]
    return nodes(arguments, NODES) + nodes(second, names, features=full_name(arguments["namespace"], "features"))


def generate_launch_description():
    return describe(
        actions,
        second_namespace=("/mil_object", "Namespace of the second target."),
        second_model=("", "Its model file. By default SECOND_NAMESPACE.mil, beside the first."),
        second_arm_joints=("", "If it is the other hand, the joints that move it. Empty: a person labels it."),
    )
