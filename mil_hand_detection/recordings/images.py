"""Decodes sensor_msgs Image and CompressedImage messages, from rclpy or from a recording.

OpenCV does the decoding. `rosbags-image` is not used: it shears an image whose rows are padded.
"""

import io
import warnings
from dataclasses import dataclass, replace
from typing import Any, cast

import cv2
import numpy as np
import PIL.Image

from mil_hand_detection.data import Frame, Image, Size
from mil_hand_detection.errors import InputError

MAX_SIDE = 8192
"""Longest side of an image, in pixels. A larger one is refused from its header."""

_FORMATS = ("JPEG", "PNG", "PPM", "BMP", "TIFF", "WEBP")
_REDUCED = {8: cv2.IMREAD_REDUCED_COLOR_8, 4: cv2.IMREAD_REDUCED_COLOR_4, 2: cv2.IMREAD_REDUCED_COLOR_2}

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
_ENCODINGS = {
    **{f"{name}{8 * depth}": (depth, *layout) for name, layout in _LAYOUTS.items() for depth in (1, 2)},
    **{name: (1, *_LAYOUTS[same]) for name, same in (("8uc1", "mono"), ("8uc3", "bgr"), ("8uc4", "bgra"))},
    **dict.fromkeys(("yuv422", "uyvy"), (1, 2, cv2.COLOR_YUV2BGR_UYVY)),
    **dict.fromkeys(("yuv422_yuy2", "yuyv"), (1, 2, cv2.COLOR_YUV2BGR_YUY2)),
}
"""Bytes in a value, channels and conversion, by the encoding's name."""

# Pillow only reads headers here, and MAX_SIDE is stricter than its own limit.
warnings.filterwarnings("ignore", category=PIL.Image.DecompressionBombWarning)


@dataclass(frozen=True)
class RawImage:
    """The fields of sensor_msgs/Image that matter, for pictures that come from elsewhere."""

    width: int
    height: int
    encoding: str
    step: int
    data: Any
    is_bigendian: int = 0


@dataclass(frozen=True)
class EncodedImage:
    """The fields of sensor_msgs/CompressedImage that matter."""

    format: str
    data: Any


def decode_message(message: Any, stamp: int, working_size: int) -> Frame:
    """The message's picture at the working size. A large JPEG is never decoded in full."""
    if hasattr(message, "format"):
        image, size = _decode_compressed(message, working_size)
        return Frame.from_image(stamp, image, working_size, size)
    pixels, conversion = _raw_pixels(message)
    if conversion == cv2.COLOR_RGB2BGR:  # Cheaper after scaling, with the same result.
        frame = Frame.from_image(stamp, pixels, working_size)
        return replace(frame, image=_convert(frame.image, conversion))
    return Frame.from_image(stamp, _convert(pixels, conversion), working_size)


def decode_full(message: Any) -> Image:
    """The message's picture as BGR, at the camera's size."""
    if hasattr(message, "format"):
        return _decode_compressed(message, MAX_SIDE)[0]
    return _convert(*_raw_pixels(message))


def check_size(size: Size) -> None:
    if min(size) < 1 or max(size) > MAX_SIDE:
        raise InputError(f"the image is {size[0]}x{size[1]}; each side must be from 1 to {MAX_SIDE} pixels")


def _raw_pixels(message: Any) -> tuple[Image, int | None]:
    """Height x width x channels of 8 bits, without the rows' padding, and the conversion to BGR."""
    width, height = message.width, message.height
    check_size((width, height))
    if message.encoding.lower() not in _ENCODINGS:
        raise InputError(f"the image encoding {message.encoding!r} is not a supported colour or grey one")
    depth, channels, conversion = _ENCODINGS[message.encoding.lower()]
    if channels == 2 and width % 2:
        raise InputError(f"a width of {width} does not suit {message.encoding}, whose pixels come in pairs")
    data, row = np.frombuffer(message.data, np.uint8), width * channels * depth
    step = message.step or row
    if step < row or len(data) < step * (height - 1) + row:
        raise InputError(f"{len(data)} bytes in rows of {step} do not hold a {width}x{height} {message.encoding} image")
    high_byte = 0 if message.is_bigendian else depth - 1
    strides = (step, channels * depth, depth)
    return np.ascontiguousarray(np.ndarray((height, width, channels), np.uint8, data, high_byte, strides)), conversion


def _convert(pixels: Image, conversion: int | None) -> Image:
    return pixels if conversion is None else cast(Image, cv2.cvtColor(pixels, conversion))


def _decode_compressed(message: Any, longer_side: int) -> tuple[Image, Size]:
    """A BGR picture, reduced to no less than `longer_side`, and its full size. The bytes tell the format."""
    data = bytes(message.data)
    try:
        with PIL.Image.open(io.BytesIO(data), formats=_FORMATS) as header:
            size, jpeg, grey = header.size, header.format in ("JPEG", "MPO"), len(header.getbands()) == 1
    except PIL.Image.DecompressionBombError as error:
        raise InputError(f"the image is too large; each side must be from 1 to {MAX_SIDE} pixels") from error
    except (OSError, ValueError) as error:
        raise InputError(f"the image is none of {', '.join(_FORMATS)}, or its header is damaged") from error
    check_size(size)
    # Some versions of OpenCV fill the rest of a cut JPEG with grey. A whole one has an end after its last scan.
    if jpeg and not data.endswith(b"\xff\xd9") and data.rfind(b"\xff\xd9") < data.rfind(b"\xff\xda"):
        raise InputError("the JPEG image is cut short")

    source = message.format.partition(";")[0].strip().lower()
    mosaic = grey and source.startswith("bayer") and source in _ENCODINGS
    mode = cv2.IMREAD_GRAYSCALE if mosaic else cv2.IMREAD_COLOR
    if jpeg and not mosaic:
        mode = next((flag for factor, flag in _REDUCED.items() if max(size) >= factor * longer_side), mode)
    try:
        image = cast(Image | None, cv2.imdecode(np.frombuffer(data, np.uint8), mode | cv2.IMREAD_IGNORE_ORIENTATION))
    except cv2.error:
        image = None
    if image is None:
        raise InputError("the compressed image is damaged")
    return _convert(image, _ENCODINGS[source][2] if mosaic else None), size
