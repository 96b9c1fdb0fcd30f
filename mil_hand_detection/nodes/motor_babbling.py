"""Moves the gaze and an arm, in Gazebo or through the YARP bridge, while it is enabled."""

from typing import Any

from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import JointState
from std_srvs.srv import SetBool

from mil_hand_detection.config.robots import JOINTS, BabblingSettings
from mil_hand_detection.data import SECOND
from mil_hand_detection.errors import InputError
from mil_hand_detection.nodes.robot_topics import LIMITS, positions
from mil_hand_detection.nodes.runtime.parameters import declare
from mil_hand_detection.nodes.transport.messages import LATCHED
from mil_hand_detection.robots.safety import GuardedBabbler

PERIOD = 0.02
ENCODERS = QoSProfile(depth=16, reliability=ReliabilityPolicy.BEST_EFFORT)
"""Deep enough for a message from every board, and too shallow to hold old ones."""


class MotorBabbling(Node):
    """To stop, it just falls silent: a robot holds its last target, so a crash is as safe as an exit."""

    def __init__(self) -> None:
        super().__init__("motor_babbling")
        settings = declare(self, BabblingSettings())
        self._babbler = GuardedBabbler(settings)
        self._to_start = settings.babble
        self._targets = self.create_publisher(JointState, settings.targets_topic, 1)
        self.create_subscription(JointState, JOINTS, self._measure, ENCODERS)
        lower, upper = (settings.targets_topic + end for end in LIMITS)
        self.create_subscription(JointState, lower, lambda m: self._babbler.lower.update(positions(m)), LATCHED)
        self.create_subscription(JointState, upper, lambda m: self._babbler.upper.update(positions(m)), LATCHED)
        service = self.create_service(SetBool, "set_babbling", self._set_babbling)
        self.create_timer(PERIOD, self._step)
        if not settings.babble:
            self.get_logger().info(f"the robot stays still until {service.service_name} is called with true")

    def _now(self) -> float:
        return float(self.get_clock().now().nanoseconds / SECOND)

    def _measure(self, message: Any) -> None:
        self._babbler.measure(positions(message), self._now())

    def _set_babbling(self, request: Any, response: Any) -> Any:
        self._to_start = False
        try:
            if request.data:
                self._babbler.start(self._now())
            else:
                self._babbler.stop("disabled")
            response.success, response.message = True, self._babbler.stopped or "babbling"
        except InputError as error:
            response.message = f"cannot start: {error}"
        self.get_logger().info(response.message)
        return response

    def _step(self) -> None:
        if self._to_start:
            try:
                self._babbler.start(self._now())
                self._to_start = False
                self.get_logger().info("babbling")
            except InputError as error:
                self.get_logger().warning(f"cannot start yet: {error}", throttle_duration_sec=5, skip_first=True)
        if self._babbler.stopped:
            return
        if targets := self._babbler.step(self._now()):
            message = JointState(name=list(targets), position=list(targets.values()))
            message.header.stamp = self.get_clock().now().to_msg()
            self._targets.publish(message)
        else:
            self.get_logger().error(f"stopped until set_babbling is called: {self._babbler.stopped}")
