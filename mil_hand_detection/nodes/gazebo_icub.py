"""The simulated iCub as a node. It runs Gazebo's server itself, and is the source of /clock."""

import os
import signal
import subprocess

import numpy as np
from rclpy.clock import Clock as RosClock
from rclpy.clock import ClockType
from rclpy.node import Node
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import CameraInfo, Image

from mil_hand_detection.config.robots import CAMERA_INFO, SIMULATED_TARGETS, WorldSettings
from mil_hand_detection.data import SECOND
from mil_hand_detection.nodes.robot_topics import RobotTopics
from mil_hand_detection.nodes.runtime.parameters import declare
from mil_hand_detection.nodes.transport.messages import packed, to_header, to_time
from mil_hand_detection.robots.gazebo.segmentation import HAND, SIZE, resized
from mil_hand_detection.robots.gazebo.simulator import TICK, Simulator
from mil_hand_detection.robots.gazebo.world import camera_info
from mil_hand_detection.robots.icub import CAMERA_FRAME

TRUTH = "/truth/segmentation"


class GazeboIcub(Node):
    def __init__(self) -> None:
        super().__init__("gazebo_icub")
        settings = declare(self, WorldSettings())
        self._simulator = Simulator(settings)
        self._topics = RobotTopics(self, SIMULATED_TARGETS, self._simulator.command)
        self._topics.publish_limits(self._simulator.limits)
        self._time = self.create_publisher(Clock, "/clock", 10)
        self._info = self.create_publisher(CameraInfo, CAMERA_INFO, 10)
        self._calibration = CameraInfo(**camera_info(settings.size))
        self._truth = self.create_publisher(Image, TRUTH, 30) if settings.truth else None
        self._window = subprocess.Popen(["gz", "sim", "-g"], start_new_session=True) if settings.gui else None
        self.create_timer(TICK / SECOND / settings.pace, self._tick, clock=RosClock(clock_type=ClockType.STEADY_TIME))
        self.get_logger().info(f"simulating the iCub in the {settings.room} room of seed {settings.seed}")

    def destroy_node(self) -> None:
        if self._window:
            os.killpg(self._window.pid, signal.SIGTERM)  # The window is a grandchild of `gz`.
        self._simulator.close()
        super().destroy_node()

    def _tick(self) -> None:
        self._simulator.segment(bool(self._truth and self._truth.get_subscription_count()))
        joints = self._simulator.tick()
        self._topics.publish_joints(joints)
        self._time.publish(Clock(clock=to_time(joints.stamp)))
        for picture in self._simulator.images():
            self._calibration.header = to_header(picture.stamp, CAMERA_FRAME)
            self._info.publish(self._calibration)
            self._topics.publish_image(picture.stamp, picture.image)
        for labels in self._simulator.segmentations():
            assert self._truth
            hand, (width, height) = (resized(labels.image, SIZE) == HAND) * np.uint8(255), SIZE
            fields = {"height": height, "width": width, "step": width, "encoding": "mono8"}
            self._truth.publish(Image(header=to_header(labels.stamp, "truth"), data=packed("B", hand), **fields))
