"""The pipeline's data to and from ROS messages. Whatever arrives is checked first."""

import math
from array import array
from typing import Any

import numpy as np
from builtin_interfaces.msg import Time
from numpy.typing import NDArray
from rclpy.qos import DurabilityPolicy, QoSProfile
from std_msgs.msg import Header

from mil_hand_detection import msg
from mil_hand_detection.config.detector import Config
from mil_hand_detection.data import SECOND, Bag, Detection, Label
from mil_hand_detection.errors import InputError
from mil_hand_detection.recordings.images import check_size
from mil_hand_detection.recordings.stamps import header_stamp

PROGRESS = "/mil_hand_progress"
"""Paces a replay."""
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
LABEL_QUEUE = 8192
"""Labels come in bursts. This is over a minute of them at 120 Hz."""
MAX_INSTANCES = 20_000
MAX_REGION = 2**16


def to_time(stamp: int) -> Time:
    return Time(sec=stamp // SECOND, nanosec=stamp % SECOND)


def to_header(stamp: int, frame_id: str) -> Header:
    return Header(stamp=to_time(stamp), frame_id=frame_id)


def packed(code: str, values: NDArray[Any]) -> "array[Any]":
    """rclpy takes an `array` as it is, and checks any other sequence value by value."""
    result = array(code)
    result.frombytes(np.ascontiguousarray(values, code).reshape(-1).view(np.uint8).data)
    return result


def from_bag(bag: Bag, frame_id: str, signature: str) -> Any:
    return msg.Features(
        header=to_header(bag.stamp, frame_id),
        signature=signature,
        fingerprint=bag.fingerprint,
        width=bag.size[0],
        height=bag.size[1],
        length=bag.descriptors.shape[1],
        descriptors=packed("f", bag.descriptors),
        positions=packed("f", bag.positions),
    )


def to_bag(message: Any, config: Config | None = None) -> Bag:
    """The bag in a Features message, which must suit a model with this `config`."""
    if config and message.signature != config.feature_signature:
        raise InputError(
            f"the model needs {config.feature_signature} features, but the extractor sends {message.signature:.40}; "
            "give all nodes the same features and working_size"
        )
    check_size((message.width, message.height))
    descriptors, positions = (np.frombuffer(part, np.float32) for part in (message.descriptors, message.positions))
    count = len(positions) // 2
    if count > MAX_INSTANCES:
        raise InputError(f"a bag has {count} descriptors; the limit is {MAX_INSTANCES}")
    if len(positions) != 2 * count or len(descriptors) != count * message.length:
        raise InputError("a Features message's descriptors do not fit its length and positions")
    if not (np.isfinite(descriptors).all() and np.isfinite(positions).all()):
        raise InputError("a Features message holds NaN or infinity")
    rows, size = descriptors.reshape(count, message.length), (message.width, message.height)
    return Bag(header_stamp(message), rows, positions.reshape(count, 2), size, message.fingerprint)


def from_label(label: Label, frame_id: str) -> Any:
    message = msg.Label(header=to_header(label.stamp, frame_id), present=bool(label.present))
    message.unsure = label.present is None
    if label.region is not None:
        message.region_width, message.region = label.region.shape[1], packed("B", label.region)
    return message


def to_label(message: Any) -> Label:
    region = None
    if cells := len(message.region):
        if cells > MAX_REGION or not message.region_width or cells % message.region_width:
            raise InputError(f"a label's region must be whole rows of region_width, at most {MAX_REGION} values")
        region = np.frombuffer(message.region, np.uint8).reshape(-1, message.region_width)
    return Label(header_stamp(message), None if message.unsure else message.present, region)


def from_detection(detection: Detection, header: Header) -> Any:
    x, y = detection.point or (math.nan, math.nan)
    return msg.Detection(
        header=header, present=bool(detection.present), score=float(detection.score), x=float(x), y=float(y)
    )


def to_detection(message: Any) -> Detection:
    point = (message.x, message.y) if message.present else None
    return Detection(header_stamp(message), message.score, message.present, point)
