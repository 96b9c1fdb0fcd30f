"""Runs one node as a process. rclpy is imported late, so that its absence is a message."""

import math
import os
import signal
import sys
import threading
import traceback
from collections.abc import Callable
from typing import Any

from mil_hand_detection.errors import InputError
from mil_hand_detection.nodes import require_ros
from mil_hand_detection.nodes.environment import tune_process

SUPERVISED = "MIL_HAND_SUPERVISED"
"""If this variable is set, the node stops when its standard input closes, as it does when its parent dies."""
REFUSED = 1
"""The exit code of a node that cannot run as it was told to. After any other, starting it again may help."""
STOP_SECONDS = 60
"""How long a node may take to save and exit before it is killed."""


class Backoff:
    """The waits before the restarts of one node. They double, and begin again once it has run for a while."""

    SHORTEST, LONGEST = 1.0, 60.0

    def __init__(self) -> None:
        self._delay, self._started = 0.0, -math.inf

    def delay(self, now: float) -> float:
        """Seconds to wait, for a node that ended at this time."""
        self._delay = self.SHORTEST if now - self._started > self.LONGEST else min(2 * self._delay, self.LONGEST)
        self._started = now + self._delay
        return self._delay


class Stop:
    """True once the process has been asked to end. A signal never interrupts a callback, so the model stays whole."""

    def __init__(self) -> None:
        self._asked = False
        self.replaced = {}
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # nohup
                self.replaced[number] = signal.signal(number, self.ask)
        if os.environ.pop(SUPERVISED, None):
            threading.Thread(target=lambda: self.ask(signal.SIGHUP, os.read(0, 1)), daemon=True).start()

    def ask(self, number: int, _: object = None) -> None:
        self._asked = True

    def __bool__(self) -> bool:
        return self._asked


def run_node(create: Callable[[], Any]) -> None:
    """Spin `create()` until SIGINT or SIGTERM. Its `destroy_node` is always called, and can still publish."""
    stop = Stop()
    try:
        require_ros()
        tune_process()
        _spin(create, stop)
    except InputError as error:
        sys.exit(f"error: {error}")


def start_ros(arguments: list[str] | None = None, context: Any = None) -> None:
    """`rclpy.init`, with the signals left to us."""
    import rclpy
    from rclpy.signals import SignalHandlerOptions

    try:
        rclpy.init(args=arguments, context=context, signal_handler_options=SignalHandlerOptions.NO)
    except RuntimeError as error:
        raise InputError(f"ROS cannot start: {error}") from error


def _spin(create: Callable[[], Any], stop: Stop) -> None:
    import rclpy
    from rclpy.clock import Clock, ClockType
    from rclpy.executors import SingleThreadedExecutor

    start_ros()
    try:
        node = create()
        try:
            # Python runs a signal's handler only once the executor has woken.
            node.create_timer(0.25, lambda: None, clock=Clock(clock_type=ClockType.STEADY_TIME))
            executor = SingleThreadedExecutor()
            executor.add_node(node)
            while not stop:
                executor.spin_once()
        except InputError:
            raise
        except Exception:
            traceback.print_exc()
            sys.exit(os.EX_SOFTWARE)
        finally:
            node.destroy_node()
    finally:
        rclpy.try_shutdown()
