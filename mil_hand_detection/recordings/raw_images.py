"""The pixels of a sensor_msgs Image. OpenCV converts them; `rosbags-image` would shear rows that are padded."""

import re
from typing import Any, cast

import cv2
import numpy as np
from numpy.typing import NDArray

from mil_hand_detection.data import Image, Size
from mil_hand_detection.errors import InputError

MAX_SIDE = 8192
"""Longest side of an image, in pixels. A larger one is refused from its header."""

# Channels, and the conversion to BGR. OpenCV names a Bayer pattern by its second row, ROS by its first.
_LAYOUTS = {
    "bgr": (3, None),
    "rgb": (3, cv2.COLOR_RGB2BGR),
    "bgra": (4, cv2.COLOR_BGRA2BGR),
    "rgba": (4, cv2.COLOR_RGBA2BGR),
    "mono": (1, cv2.COLOR_GRAY2BGR),
    "bayer_rggb": (1, cv2.COLOR_BayerBG2BGR),
    "bayer_bggr": (1, cv2.COLOR_BayerRG2BGR),
    "bayer_gbrg": (1, cv2.COLOR_BayerGR2BGR),
    "bayer_grbg": (1, cv2.COLOR_BayerGB2BGR),
}
ENCODINGS = {
    **{f"{name}8": layout for name, layout in _LAYOUTS.items()},
    **{name: _LAYOUTS[same] for name, same in (("8uc1", "mono"), ("8uc3", "bgr"), ("8uc4", "bgra"))},
    **dict.fromkeys(("yuv422", "uyvy"), (2, cv2.COLOR_YUV2BGR_UYVY)),
    **dict.fromkeys(("yuv422_yuy2", "yuyv"), (2, cv2.COLOR_YUV2BGR_YUY2)),
    "nv12": (1, cv2.COLOR_YUV2BGR_NV12),
    "nv21": (1, cv2.COLOR_YUV2BGR_NV21),
}
_DEEP = re.compile(rf"({'|'.join(_LAYOUTS)})(10|12|14|16)")


def check_size(size: Size) -> None:
    if min(size) < 1 or max(size) > MAX_SIDE:
        raise InputError(f"the image is {size[0]}x{size[1]}; each side must be from 1 to {MAX_SIDE} pixels")


def deep_raw_pixels(message: Any) -> tuple[NDArray[np.uint16], str] | None:
    """The values of an image that has two bytes for each, and its encoding at 8 bits. None for any other image."""
    if not (deep := _DEEP.fullmatch(message.encoding.lower())):
        return None
    rows = _rows(message, message.height, _LAYOUTS[deep[1]][0], 2)
    return rows.view(">u2" if message.is_bigendian else "<u2").astype(np.uint16, copy=False), f"{deep[1]}8"


def raw_pixels(message: Any) -> tuple[Image, int | None]:
    """Rows x width x channels, without the rows' padding, and the conversion to BGR."""
    width, height, encoding = message.width, message.height, message.encoding.lower()
    if encoding not in ENCODINGS:
        raise InputError(f"the image encoding {message.encoding!r} is not a supported colour or grey one")
    channels, conversion = ENCODINGS[encoding]
    planar = encoding.startswith("nv")
    if ((channels == 2 or planar) and width % 2) or (planar and height % 2):
        raise InputError(f"a size of {width}x{height} does not suit {message.encoding}, whose pixels come in pairs")
    return _rows(message, height * 3 // 2 if planar else height, channels), conversion


def _rows(message: Any, count: int, channels: int, depth: int = 1) -> Image:
    width, height = message.width, message.height
    check_size((width, height))
    data, row = np.frombuffer(message.data, np.uint8), width * channels * depth
    step = message.step or row
    if count > height and step * height == len(data):  # Some drivers count both planes of NV12 in `step`.
        step = len(data) // count
    if step < row or len(data) < step * (count - 1) + row:
        raise InputError(f"{len(data)} bytes in rows of {step} do not hold a {width}x{height} {message.encoding} image")
    pixel = channels * depth
    return np.ascontiguousarray(np.ndarray((count, width, pixel), np.uint8, data, 0, (step, pixel, 1)))


def convert(pixels: Image, conversion: int | None) -> Image:
    return pixels if conversion is None else cast(Image, cv2.cvtColor(pixels, conversion))
