"""The topics that a robot offers, be it Gazebo or the YARP bridge. Motor babbling needs no others."""

from collections.abc import Callable
from typing import Any

from rclpy.node import Node
from sensor_msgs.msg import Image as ImageMessage
from sensor_msgs.msg import JointState

from mil_hand_detection.config.robots import IMAGE, JOINTS, Limits
from mil_hand_detection.data import Image, Joints
from mil_hand_detection.nodes.transport.compat import image_message
from mil_hand_detection.nodes.transport.messages import LATCHED, packed, to_header
from mil_hand_detection.robots.icub import CAMERA_FRAME

LIMITS = ("/lower_limits", "/upper_limits")
"""After the name of the targets' topic."""


def positions(message: Any) -> dict[str, float]:
    """Those of a JointState, by name. Nothing, if they do not fit the names."""
    return dict(zip(message.name, message.position, strict=True)) if len(message.name) == len(message.position) else {}


class RobotTopics:
    def __init__(self, node: Node, targets: str, command: Callable[[dict[str, float]], None]) -> None:
        self._images = node.create_publisher(ImageMessage, IMAGE, 10)
        self._joints = node.create_publisher(JointState, JOINTS, 200)
        self._limits = [node.create_publisher(JointState, targets + end, LATCHED) for end in LIMITS]
        node.create_subscription(JointState, targets, lambda message: command(positions(message)), 1)

    def publish_image(self, stamp: int, image: Image) -> None:
        self._images.publish(image_message(image, to_header(stamp, CAMERA_FRAME)))

    def publish_joints(self, joints: Joints) -> None:
        header = to_header(joints.stamp, "")
        self._joints.publish(JointState(header=header, name=joints.names, position=packed("d", joints.positions)))

    def publish_limits(self, limits: Limits) -> None:
        for end, publisher in enumerate(self._limits):
            publisher.publish(JointState(name=list(limits), position=[ends[end] for ends in limits.values()]))
