"""Brings an iCub's camera and encoders from YARP to ROS, and joint targets back."""

import os
from collections.abc import Callable
from functools import partial
from typing import Any

from rclpy.node import Node

from mil_hand_detection.config.robots import TARGETS, BridgeSettings, Limits
from mil_hand_detection.errors import InputError
from mil_hand_detection.nodes.robot_topics import RobotTopics
from mil_hand_detection.nodes.runtime.parameters import declare
from mil_hand_detection.robots import yarp as yarp_support

CLOSE_SECONDS = 10.0


class YarpBridge(Node):
    def __init__(self) -> None:
        super().__init__("yarp_bridge")
        settings = declare(self, BridgeSettings())
        if reason := yarp_support.missing():
            raise InputError(reason)
        os.environ.setdefault("YARP_QUIET", "1")
        import yarp

        from mil_hand_detection.robots.yarp.board import Board
        from mil_hand_detection.robots.yarp.readers import Reader, to_bgr, to_joints

        def image(stamp: int, item: Any) -> None:
            if item.width() and item.height():
                self._topics.publish_image(stamp, to_bgr(item))

        def encoders(names: tuple[str, ...], stamp: int, item: Any) -> None:
            self._topics.publish_joints(to_joints(stamp, names, item))

        yarp.Log.setMinimumPrintLevel(yarp.Log.WarningType)
        yarp.Network.init()
        self._topics = RobotTopics(self, TARGETS, self._command)
        self._limits: Limits = {}
        boards = settings.boards()
        driven = boards if settings.drive else {}
        self._boards = [Board(port, names, settings.max_speed, self._reporter(port)) for port, names in driven.items()]
        sources: dict[str, tuple[Any, Callable[[int, Any], None]]] = {
            settings.camera_port: (yarp.BufferedPortImageRgb, image)
        }
        sources |= {f"{port}/state:o": (yarp.BufferedPortVector, partial(encoders, n)) for port, n in boards.items()}
        readers = [Reader(port, *source, self._reporter(port)) for port, source in sources.items() if port]
        self._links = [*self._boards, *readers]
        for link in self._links:
            link.thread.start()
        self.create_timer(0.25, self._watch)

    def destroy_node(self) -> None:
        for link in self._links:
            link.closing.set()
        for link in self._links:
            link.thread.join(CLOSE_SECONDS)
        super().destroy_node()

    def _command(self, targets: dict[str, float]) -> None:
        if not self._boards:
            self.get_logger().warning("joint targets are ignored, because drive is off", once=True)
        for board in self._boards:
            board.command(targets)

    def _watch(self) -> None:
        if ended := [link.port for link in self._links if not link.thread.is_alive()]:
            raise InputError(f"the link to {', '.join(ended)} has failed")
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
