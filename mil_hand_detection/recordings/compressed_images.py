"""The picture in a sensor_msgs CompressedImage or an image file. Pillow checks the header, and OpenCV decodes."""

import io
import re
import warnings
from contextlib import suppress
from typing import Any, cast

import cv2
import numpy as np
import PIL.Image
from numpy.typing import NDArray

from mil_hand_detection.data import Image, Size
from mil_hand_detection.errors import InputError
from mil_hand_detection.recordings.raw_images import ENCODINGS, MAX_SIDE, check_size, convert

_FORMATS = ("JPEG", "PNG", "PPM", "BMP", "TIFF", "WEBP")
_BAD_HEADER = (OSError, ValueError, PIL.Image.DecompressionBombError)
_TIFF_BITS = 258
_REDUCED = {8: cv2.IMREAD_REDUCED_COLOR_8, 4: cv2.IMREAD_REDUCED_COLOR_4, 2: cv2.IMREAD_REDUCED_COLOR_2}

# Pillow only reads headers here, and MAX_SIDE is stricter than its own limit.
warnings.filterwarnings("ignore", category=PIL.Image.DecompressionBombWarning)


def decode_compressed(message: Any, longer_side: int) -> tuple[Image, Size]:
    """An upright BGR picture, reduced to no less than `longer_side`, and its full size. The bytes tell the format."""
    data, size, jpeg, grey = _checked(message)
    if grey and (mosaic := _mosaic(message)):
        cells = _imdecode(data, cv2.IMREAD_GRAYSCALE | cv2.IMREAD_IGNORE_ORIENTATION)
        return convert(cells, ENCODINGS[mosaic][1]), size
    modes = (flag for factor, flag in _REDUCED.items() if jpeg and max(size) >= factor * longer_side)
    image = _imdecode(data, next(modes, cv2.IMREAD_COLOR))
    turned = (image.shape[1] - image.shape[0]) * (size[0] - size[1]) < 0  # OpenCV applies the EXIF orientation.
    return image, (size[1], size[0]) if turned else size


def deep_compressed_pixels(message: Any) -> tuple[NDArray[np.uint16], str] | None:
    """As `raw_images.deep_raw_pixels`."""
    if not is_deep(memoryview(message.data)):
        return None
    pixels = _imdecode(_checked(message)[0], cv2.IMREAD_ANYDEPTH | cv2.IMREAD_ANYCOLOR)
    if pixels.dtype != np.uint16:
        raise InputError(f"the image holds {pixels.dtype} values, as one of depth does; it must be colour or grey")
    return pixels, "bgr8" if pixels.ndim == 3 else _mosaic(message) or "mono8"


def is_deep(data: bytes | memoryview) -> bool:
    """Whether the header of an image file gives more than 8 bits for a value."""
    head = bytes(data[:256])
    if head.startswith(b"\x89PNG"):
        return head[24:25] == b"\x10"
    if head.startswith((b"II*\0", b"MM\0*")):
        with suppress(*_BAD_HEADER), PIL.Image.open(io.BytesIO(data), formats=["TIFF"]) as tiff:
            return bool(max(cast(Any, tiff).tag_v2.get(_TIFF_BITS, [1])) > 8)
    netpbm = re.match(rb"P[56]\s+\d+\s+\d+\s+(\d+)", re.sub(rb"#.*", b"", head))
    return bool(netpbm and int(netpbm[1]) > 255)


def _checked(message: Any) -> tuple[bytes, Size, bool, bool]:
    """The bytes of a compressed image whose header is sound, its size, and whether it is a JPEG, and grey."""
    if fault := getattr(message, "fault", None):
        raise InputError(fault)
    data = bytes(message.data)
    try:
        with PIL.Image.open(io.BytesIO(data), formats=_FORMATS) as header:
            size, jpeg, grey = header.size, header.format in ("JPEG", "MPO"), len(header.getbands()) == 1
    except PIL.Image.DecompressionBombError as error:
        raise InputError(f"the image is too large; each side must be from 1 to {MAX_SIDE} pixels") from error
    except _BAD_HEADER as error:
        marked = f" (marked {message.format!r:.40})" if message.format else ""
        raise InputError(f"the image{marked} is none of {', '.join(_FORMATS)}, or its header is damaged") from error
    check_size(size)
    # Some versions of OpenCV fill the rest of a cut JPEG with grey. A whole one has an end after its last scan.
    if jpeg and not data.endswith(b"\xff\xd9") and data.rfind(b"\xff\xd9") < data.rfind(b"\xff\xda"):
        raise InputError("the JPEG image is cut short")
    return data, size, jpeg, grey


def _imdecode(data: bytes, mode: int) -> NDArray[Any]:
    with suppress(cv2.error):
        if (image := cv2.imdecode(np.frombuffer(data, np.uint8), mode)) is not None:
            return image
    raise InputError("the compressed image is damaged")


def _mosaic(message: Any) -> str | None:
    """The Bayer encoding that a grey file still has. image_transport writes `mono8` where it has made a picture."""
    source, _, target = message.format.lower().partition(";")
    pattern = re.fullmatch(r"(bayer_(?:rggb|bggr|gbrg|grbg))\d+", source.strip())
    return f"{pattern[1]}8" if pattern and "mono" not in target else None
