"""cv_bridge and message_filters where ROS provides them, and what we need of each for the wheels, which lack them."""

from collections.abc import Callable
from importlib.util import find_spec
from types import SimpleNamespace
from typing import Any

from sensor_msgs.msg import Image as ImageMessage
from std_msgs.msg import Header

from mil_hand_detection.data import Image
from mil_hand_detection.nodes.transport.messages import packed, to_header


def image_message(image: Image, header: Header) -> Any:
    """A BGR picture as a sensor_msgs/Image."""
    if find_spec("cv_bridge"):
        from cv_bridge import CvBridge

        message = CvBridge().cv2_to_imgmsg(image)
    else:
        height, width = image.shape[:2]
        message = ImageMessage(height=height, width=width, step=3 * width, data=packed("B", image))
    message.header, message.encoding = header, "bgr8"
    return message


class Pairs:
    """Calls `callback(first, second)` once both sides have been added with one stamp. `size` of each may wait."""

    def __init__(self, callback: Callable[[Any, Any], None], size: int) -> None:
        self._callback, self._size = callback, size
        self.clear()

    def clear(self) -> None:
        self._newest = [0, 0]
        self._waiting: list[dict[int, Any]] = [{}, {}]
        self._filters = []
        if find_spec("message_filters"):
            from message_filters import SimpleFilter, TimeSynchronizer

            self._filters = [SimpleFilter(), SimpleFilter()]
            synchroniser = TimeSynchronizer(self._filters, self._size)
            synchroniser.registerCallback(lambda first, second: self._callback(first.value, second.value))

    def add(self, side: int, stamp: int, value: Any) -> None:
        if stamp < self._newest[side]:  # Time has jumped back, and a full queue would keep only the old future.
            self.clear()
        self._newest[side] = stamp
        if self._filters:
            self._filters[side].signalMessage(SimpleNamespace(header=to_header(stamp, ""), value=value))
            return
        self._waiting[side][stamp] = value
        if stamp in self._waiting[1 - side]:
            self._callback(*(queue.pop(stamp) for queue in self._waiting))
        elif len(self._waiting[side]) > self._size:
            del self._waiting[side][min(self._waiting[side])]
