"""The iCub babbles in Gazebo and learns its hand: ros2 launch mil_hand_detection gazebo.launch.py"""

from mil_hand_detection.nodes.runtime.launching import describe
from mil_hand_detection.nodes.runtime.robot_launching import robot_graph
from mil_hand_detection.robots.graphs import SIMULATED_NODES, simulated
from mil_hand_detection.robots.icub import CAMERA_FRAME


def actions(arguments):
    given = {name: arguments[name] for name in ("room", "arm", "hand", "gui")}
    given |= {"seed": arguments["seed"] and int(arguments["seed"])}
    return robot_graph(arguments, SIMULATED_NODES, simulated, given)


def generate_launch_description():
    return describe(
        actions,
        room=("", "cluttered (the default) or plain."),
        arm=("", "right (the default) or left."),
        hand=("", "The side of the hand in view: back (the default) or varied."),
        seed=("", "Seed of the room, the moves and the noise."),
        gui=("", "true shows Gazebo's window."),
        use_sim_time=("true", "Take the time from Gazebo's /clock."),
        camera_frame=(CAMERA_FRAME, "rviz2's fixed frame."),
    )
