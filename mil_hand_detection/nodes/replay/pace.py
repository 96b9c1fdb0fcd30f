"""Holds a replay back for the slowest node, by the progress that each node reports."""

import time
from collections import Counter, deque
from collections.abc import Callable
from typing import Any

from rclpy.node import Node

from mil_hand_detection import msg
from mil_hand_detection.data import SECOND
from mil_hand_detection.nodes.transport.messages import PROGRESS
from mil_hand_detection.nodes.transport.topics import publishing_nodes

Wait = Callable[[Callable[[], Any], float], Any]
"""Spins the node until a condition holds or some seconds have passed, and returns the condition's last value."""

AHEAD = 4
"""Frames that may be on their way through the nodes. It must not be above their `queue_size`."""
IDLE = 25
"""A node that says this many times in a row that it is ready, which takes 5 s, has no frame coming."""
STALL = 30
"""Seconds after which a silent node is no longer waited for."""


class Pace:
    def __init__(self, node: Node, wait: Wait) -> None:
        self._node, self._wait = node, wait
        self._behind: dict[str, deque[int]] = {}
        """For each node that is ready, the frames that it has not finished."""
        self._discovered: dict[str, int] = {}
        self._last: dict[tuple[str, int], int] = {}
        """The latest stamp from each node, of each kind."""
        self._idle: Counter[str] = Counter()
        self._subscription = node.create_subscription(msg.Progress, PROGRESS, self._take, 1024)
        self.broken = 0

    def close(self) -> None:
        self._node.destroy_subscription(self._subscription)

    def nodes(self) -> set[str]:
        """Those of our nodes that are running."""
        return publishing_nodes(self._node, PROGRESS)

    def all_ready(self) -> bool:
        """Whether each node has said that it is ready, and has discovered the others."""
        nodes = self.nodes()
        return all(self._discovered.get(name, 0) >= len(nodes) for name in nodes)

    def expect(self, stamp: int) -> None:
        for frames in self._behind.values():
            frames.append(stamp)

    def catch_up(self, allowed: int = AHEAD - 1) -> None:
        """Until no node has more than `allowed` frames to finish."""
        late = self._outwait(lambda: {name for name, frames in self._behind.items() if len(frames) > allowed})
        for name in late:
            self._node.get_logger().warning(f"{name} has missed some frames; going on")
            self._behind.pop(name)

    def wait_for_labels(self) -> bool:
        """Until each trainer that has a self-labeller has had the label of its last frame."""

        def late(trainer: str) -> bool:
            return self._last.get((trainer, msg.Progress.FRAME)) != self._last.get((trainer, msg.Progress.LABEL))

        def waiting() -> set[str]:
            trainers = {name: name.removesuffix("self_labeller") + "mil_trainer" for name in self._behind}
            return {name for pair in trainers.items() if pair[1] in self._behind and late(pair[1]) for name in pair}

        return not self._outwait(waiting)

    def _outwait(self, slow: Callable[[], set[str]]) -> set[str]:
        """Until none is slow, or waiting is of no use: they have gone, are idle or have stalled. Returns those."""
        self._idle.clear()
        deadline = time.monotonic() + STALL
        while not self._wait(lambda: not slow(), 1.0):
            if time.monotonic() > deadline or all(self._idle[name] >= IDLE for name in slow() & self.nodes()):
                break
        return slow()

    def _take(self, message: Any) -> None:
        name, kind, stamp = message.node, message.kind, message.stamp.sec * SECOND + message.stamp.nanosec
        self._last[name, kind] = stamp
        if kind == msg.Progress.READY:
            self._discovered[name] = message.discovered
            self._behind.setdefault(name, deque())
            self._idle[name] += 1
            return
        self._idle.clear()
        if kind == msg.Progress.BROKEN:
            self.broken += 1
            for frames in self._behind.values():
                if stamp in frames:
                    frames.remove(stamp)
        elif kind == msg.Progress.FRAME and stamp in (frames := self._behind.get(name, deque())):
            while frames.popleft() != stamp:
                pass
