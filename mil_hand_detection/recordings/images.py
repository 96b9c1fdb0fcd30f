"""Decodes sensor_msgs Image and CompressedImage messages, from rclpy or a recording, as an `ImageStream` gives them."""

from dataclasses import dataclass, replace
from typing import Any

import cv2

from mil_hand_detection.data import Frame, Image
from mil_hand_detection.recordings.compressed_images import decode_compressed
from mil_hand_detection.recordings.raw_images import MAX_SIDE, convert, raw_pixels
from mil_hand_detection.recordings.raw_images import check_size as check_size


@dataclass(frozen=True)
class RawImage:
    """The fields of sensor_msgs/Image that matter, for pictures that come from elsewhere."""

    width: int
    height: int
    encoding: str
    step: int
    data: Any
    is_bigendian: int = 0
    header: Any = None


@dataclass(frozen=True)
class EncodedImage:
    """The fields of sensor_msgs/CompressedImage that matter. A frame that is known to be broken has a `fault`."""

    format: str
    data: Any
    header: Any = None
    fault: str | None = None


def broken(fault: str, header: Any = None) -> EncodedImage:
    return EncodedImage("", b"", header, fault)


def decode_message(message: Any, stamp: int, working_size: int) -> Frame:
    """The message's picture at the working size. A large JPEG is never decoded in full."""
    if hasattr(message, "format"):
        image, size = decode_compressed(message, working_size)
        return Frame.from_image(stamp, image, working_size, size)
    pixels, conversion = raw_pixels(message)
    if conversion == cv2.COLOR_RGB2BGR:  # Cheaper after scaling, with the same result.
        frame = Frame.from_image(stamp, pixels, working_size)
        return replace(frame, image=convert(frame.image, conversion))
    return Frame.from_image(stamp, convert(pixels, conversion), working_size)


def decode_full(message: Any) -> Image:
    """The message's picture as BGR, at the camera's size."""
    if hasattr(message, "format"):
        return decode_compressed(message, MAX_SIDE)[0]
    return convert(*raw_pixels(message))
