"""Reads the camera and the encoders. Stamps are those of the envelopes, or zero for a sender that sets none."""

import ctypes
import time
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

import numpy as np
import yarp

from mil_hand_detection.data import SECOND, Image, Joints
from mil_hand_detection.robots.yarp.connection import TIMEOUT, Connection, YarpError

POLL = 0.004


class Reader(Connection):
    """Calls `deliver(stamp, item)` for all that a port sends, in order. `kind` is a class of buffered port."""

    def __init__(
        self, port: str, kind: Any, deliver: Callable[[int, Any], None], report: Callable[[str | None], None]
    ) -> None:
        super().__init__(port, report)
        self._kind, self._deliver = kind, deliver

    def serve(self, cleanup: ExitStack) -> None:
        self.require(self.port)
        reader = self._kind()
        reader.setStrict()
        cleanup.callback(reader.close)
        if not (reader.open(self.local) and yarp.Network.connect(self.port, self.local, "fast_tcp")):
            raise YarpError(f"cannot connect to {self.port}")
        heard = time.monotonic()
        while not self.finished():
            if (item := reader.read(False)) is not None:
                self.note(None)
                envelope = yarp.Stamp()
                stamped = reader.getEnvelope(envelope) and 0 < envelope.getTime() < 2**31
                self._deliver(round(envelope.getTime() * 1e6) * (SECOND // 10**6) if stamped else 0, item)
                heard = time.monotonic()
            elif time.monotonic() - heard > TIMEOUT:
                raise YarpError(f"{self.port} is silent")
            else:
                time.sleep(POLL)


def to_bgr(image: Any) -> Image:
    """A copy of a yarp.ImageRgb, whose rows may be padded."""
    raw = ctypes.string_at(int(image.getRawImage()), image.getRawImageSize())
    rows = np.frombuffer(raw, np.uint8).reshape(image.height(), image.getRowSize())
    return np.ascontiguousarray(rows[:, : 3 * image.width()].reshape(image.height(), image.width(), 3)[..., ::-1])


def to_joints(stamp: int, names: tuple[str, ...], degrees: Any) -> Joints:
    """From a yarp.Vector. A board may have fewer axes than there are names."""
    count = min(len(names), degrees.size())
    return Joints(stamp, names[:count], np.radians([degrees.get(axis) for axis in range(count)]))
