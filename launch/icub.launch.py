"""A real iCub learns its hand over YARP: ros2 launch mil_hand_detection icub.launch.py

It only watches. With drive:=true, `ros2 service call /mil_hand/set_babbling std_srvs/srv/SetBool "{data: true}"`
moves the robot.
"""

from pathlib import Path

from mil_hand_detection.nodes.runtime.launching import describe
from mil_hand_detection.nodes.runtime.robot_launching import robot_graph
from mil_hand_detection.robots.graphs import HARDWARE_NODES, hardware
from mil_hand_detection.robots.icub import CAMERA_FRAME


def actions(arguments):
    given = {name: arguments[name] for name in ("arm", "hand")}
    given |= {"drive": arguments["drive"] and arguments["drive"].lower() == "true"}
    return robot_graph(arguments, HARDWARE_NODES, hardware, given)


def generate_launch_description():
    return describe(
        actions,
        config=(str(Path(__file__).parents[1] / "config" / "icub.yaml"), "The robot's ports and limits."),
        drive=("", "true lets set_babbling, or any publisher on /joint_targets, MOVE THE ROBOT."),
        arm=("", "right (the default) or left."),
        hand=("", "The side of the hand in view: back (the default) or varied."),
        camera_frame=(CAMERA_FRAME, "rviz2's fixed frame."),
    )
