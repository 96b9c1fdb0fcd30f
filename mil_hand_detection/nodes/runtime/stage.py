"""What the four nodes share: their settings, /diagnostics and the progress that paces a replay."""

import time
from collections import Counter
from pathlib import Path
from typing import Any

import cv2
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.clock import Clock, ClockType
from rclpy.node import Node
from std_msgs.msg import Header

from mil_hand_detection import msg
from mil_hand_detection.config.detector import PRESET, Config
from mil_hand_detection.config.nodes import NodeOptions
from mil_hand_detection.learning.trainer import Trainer
from mil_hand_detection.nodes import NAMESPACE
from mil_hand_detection.nodes.runtime.parameters import declare, declare_one, given
from mil_hand_detection.nodes.transport.messages import PROGRESS, to_time
from mil_hand_detection.nodes.transport.topics import publishing_nodes

TICK = 0.2
PATIENCE = 5.0
"""Seconds that a node waits for something before it says so in its log, and that a fault stays in its report."""


class Stage(Node):
    """One stage of the pipeline as a node. Timers run on the steady clock, so a paused simulation stops nothing."""

    def __init__(self, name: str) -> None:
        super().__init__(name, namespace=NAMESPACE)
        self.options = declare(self, NodeOptions())
        cv2.setNumThreads(self.options.threads)

        self.chosen = given(self, Config.accepted())
        """The settings that the user gave. A model supplies the rest."""
        self.resumed = self.resume(self.model_file())
        self.config = self.resumed.config if self.resumed else Config.among(self.chosen)
        declare_one(self, "preset", PRESET, self.chosen.get("preset", "default"))
        declare(self, self.config)

        self.counts: Counter[str] = Counter(frames=0, dropped=0, refused=0)
        self._fault = ("", -PATIENCE)
        self._said, self._problem, self._since = "", "", 0.0
        self._reported = (time.monotonic(), 0)
        self._diagnostics = self.create_publisher(DiagnosticArray, "/diagnostics", 10)
        self._progress = self.create_publisher(msg.Progress, PROGRESS, 256)
        self.every(TICK, self._tick)
        self.every(1.0, self._report)

    def model_file(self) -> Path | None:
        """The model to start from, if it exists."""
        return self.options.named_model

    def resume(self, path: Path | None) -> Trainer | None:
        return Trainer.load(path, self.chosen) if path and path.exists() else None

    def every(self, seconds: float, callback: Any) -> None:
        self.create_timer(seconds, callback, clock=Clock(clock_type=ClockType.STEADY_TIME))

    def tick(self) -> None:
        """Called five times a second."""

    def ready(self) -> bool:
        """Whether a frame that is published now would get through this node."""
        raise NotImplementedError

    def problem(self) -> str | None:
        """In words, why the node is not doing its job."""
        raise NotImplementedError

    def figures(self) -> dict[str, object]:
        """What the node reports besides `counts`."""
        return {}

    def refuse(self, error: ValueError) -> None:
        """Count a message that cannot be used."""
        self.counts["refused"] += 1
        self.fail(str(error))

    def fail(self, text: str) -> None:
        """Log a fault, and show it in the next few reports."""
        self._fault = (text, time.monotonic())
        self.get_logger().error(text, throttle_duration_sec=PATIENCE)

    def finished(self, stamp: int, kind: int = msg.Progress.FRAME, discovered: int = 0) -> None:
        if self._progress.get_subscription_count():
            name = self.get_fully_qualified_name()
            self._progress.publish(msg.Progress(kind=kind, node=name, stamp=to_time(stamp), discovered=discovered))

    def _tick(self) -> None:
        self.tick()
        if self._progress.get_subscription_count() and self.ready():
            self.finished(0, msg.Progress.READY, len(publishing_nodes(self, PROGRESS)))

    def _report(self) -> None:
        now = time.monotonic()
        rate = (self.counts["frames"] - self._reported[1]) / (now - self._reported[0])
        self._reported = (now, self.counts["frames"])
        problem = self.problem() or ""
        self._log(problem, now)
        status = DiagnosticStatus(name=self.get_fully_qualified_name(), hardware_id="mil_hand_detection")
        if now - self._fault[1] < PATIENCE:
            status.level, status.message = DiagnosticStatus.ERROR, self._fault[0]
        else:
            status.level, status.message = (DiagnosticStatus.WARN, problem) if problem else (DiagnosticStatus.OK, "ok")
        figures = {"rate": f"{rate:.1f}", "frames": 0, "dropped": "unknown", **self.counts, **self.figures()}
        status.values = [KeyValue(key=key, value=str(value)) for key, value in figures.items()]
        self._diagnostics.publish(
            DiagnosticArray(header=Header(stamp=self.get_clock().now().to_msg()), status=[status])
        )

    def _log(self, problem: str, now: float) -> None:
        """Say each problem once, if it lasts."""
        if problem != self._problem:
            self._problem, self._since = problem, now
        elif problem != self._said and now - self._since >= PATIENCE:
            self._said = problem
            if problem:
                self.get_logger().warning(problem)
            else:
                self.get_logger().info("working")
