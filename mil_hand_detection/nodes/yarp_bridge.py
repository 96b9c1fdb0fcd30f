"""Brings an iCub's camera and encoders from YARP to ROS, and joint targets back."""

import os
import time
from collections.abc import Callable
from functools import partial
from typing import Any

from rclpy.node import Node

from mil_hand_detection.config.robots import TARGETS, BridgeSettings, Limits
from mil_hand_detection.data import Image
from mil_hand_detection.errors import InputError
from mil_hand_detection.nodes.robot_topics import RobotTopics
from mil_hand_detection.nodes.runtime.parameters import declare
from mil_hand_detection.recordings.bayer import demosaic, is_grey, is_mosaic
from mil_hand_detection.robots import yarp as yarp_support

CLOSE_SECONDS = 8.0
"""How long an exit waits for a board to take its joints back. `ros2 launch` kills a node after 10 s."""


class YarpBridge(Node):
    def __init__(self) -> None:
        super().__init__("yarp_bridge")
        settings = declare(self, BridgeSettings())
        os.environ.setdefault("YARP_QUIET", "1")
        if reason := yarp_support.missing(settings.drive):
            raise InputError(reason)
        if reason := yarp_support.other_version():
            self.get_logger().warning(reason)
        if settings.drive:
            self.get_logger().warning(f"drive is on: whatever publishes on {TARGETS} moves the robot")
        import yarp

        from mil_hand_detection.robots.yarp.board import Board
        from mil_hand_detection.robots.yarp.readers import Reader, to_bgr, to_joints

        def image(stamp: int, item: Any) -> None:
            if item.width() and item.height():
                self._topics.publish_image(stamp, self._in_colour(to_bgr(item), settings.bayer))

        def encoders(names: tuple[str, ...], stamp: int, item: Any) -> None:
            self._topics.publish_joints(to_joints(stamp, names, item))

        yarp.Log.setMinimumPrintLevel(yarp.Log.WarningType)
        yarp.Network.init()
        self._topics = RobotTopics(self, TARGETS, self._command)
        self._limits: Limits = {}
        self._mosaic = False
        boards = settings.boards()
        driven = boards if settings.drive else {}
        self._boards = [Board(port, names, settings.max_speed, self._reporter(port)) for port, names in driven.items()]
        sources: dict[str, tuple[Any, Callable[[int, Any], None]]] = {
            settings.camera_port: (yarp.BufferedPortImageRgb, image)
        }
        sources |= {f"{port}/state:o": (yarp.BufferedPortVector, partial(encoders, n)) for port, n in boards.items()}
        readers = [Reader(port, *source, self._reporter(port)) for port, source in sources.items() if port]
        self._connections = [*self._boards, *readers]
        for connection in self._connections:
            connection.thread.start()
        self.create_timer(0.25, self._watch)

    def destroy_node(self) -> None:
        for connection in self._connections:
            connection.closing.set()
        deadline = time.monotonic() + CLOSE_SECONDS
        for connection in self._connections:
            connection.thread.join(max(deadline - time.monotonic(), 0))
        if left := [board.names[axis] for board in self._boards for axis in sorted(board.taken)]:
            self.get_logger().error(
                f"could not hand back {', '.join(left)}; put them in position mode, in yarpmotorgui for example"
            )
        super().destroy_node()

    def _in_colour(self, image: Image, order: str) -> Image:
        """One frame that shows the mosaic settles it for the grey frames that follow, however dark."""
        if not is_grey(image):
            self._mosaic = False
        elif not self._mosaic and is_mosaic(image):
            self._mosaic = True
            self.get_logger().info(f"the eye sends raw Bayer, which is read in colour as {order} (the setting bayer)")
        return demosaic(image, order) if self._mosaic else image

    def _command(self, targets: dict[str, float]) -> None:
        if not self._boards:
            self.get_logger().warning("joint targets are ignored, because drive is off", once=True)
        for board in self._boards:
            board.command(targets)

    def _watch(self) -> None:
        if ended := [connection.port for connection in self._connections if not connection.thread.is_alive()]:
            raise InputError(f"the connection to {', '.join(ended)} has failed")
        limits = {name: ends for board in self._boards for name, ends in board.limits.items()}
        if limits != self._limits:
            self._limits = limits
            self._topics.publish_limits(limits)

    def _reporter(self, port: str) -> Callable[[str | None], None]:
        def report(problem: str | None) -> None:
            if problem:
                self.get_logger().warning(problem)
            else:
                self.get_logger().info(f"connected to {port}")

        return report
