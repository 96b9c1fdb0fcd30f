"""The nodes as commands. Each is the class of its name, in the module of its name."""

from functools import partial
from importlib import import_module

from mil_hand_detection.nodes.runtime.process import run_node


def run(name: str) -> None:
    run_node(lambda: getattr(import_module(f"mil_hand_detection.nodes.{name}"), name.title().replace("_", ""))())


feature_extractor = partial(run, "feature_extractor")
self_labeller = partial(run, "self_labeller")
mil_trainer = partial(run, "mil_trainer")
hand_localiser = partial(run, "hand_localiser")

gazebo_icub = partial(run, "gazebo_icub")
motor_babbling = partial(run, "motor_babbling")
yarp_bridge = partial(run, "yarp_bridge")
