"""What a camera's messages need in their order before each can be decoded alone, for recordings and the nodes."""

import re
import struct
import zlib
from collections.abc import Iterator
from dataclasses import replace
from itertools import count
from typing import TYPE_CHECKING, Any

import numpy as np

from mil_hand_detection.errors import InputError
from mil_hand_detection.recordings.bags.storage import MAX_BLOCK, ZSTD_MAGIC, unpack
from mil_hand_detection.recordings.compressed_images import deep_compressed_pixels
from mil_hand_detection.recordings.images import EncodedImage, RawImage, broken
from mil_hand_detection.recordings.raw_images import deep_raw_pixels
from mil_hand_detection.recordings.recording import Shot, Timed
from mil_hand_detection.recordings.stamps import header_of

if TYPE_CHECKING:
    from mil_hand_detection.recordings.packets import PacketDecoder

Stamped = tuple[int, Any]

_CODECS = {"h264": r"[hx]\.?264|avc", "hevc": r"[hx]\.?265|hevc", "libdav1d": "av1", "vp9": "vp9", "vp8": "vp8"}
"""FFmpeg's decoders, and how messages name their codec or its encoder."""
_ZSTD_HEAD = struct.Struct("<IIBII")


class ImageStream:
    """Decodes video, unpacks the zstd transport, and brings deep images to 8 bits. Other messages pass as they are.

    Cameras put 10, 12 or 14 bits into 16 and do not say so. The brightest value so far tells.
    """

    def __init__(self) -> None:
        self._bits = 8
        self._video: PacketDecoder | None = None

    def __call__(self, stamp: int, message: Any) -> list[Stamped]:
        """The pictures that are now complete. Each message gives one, though video may give it a few calls later."""
        if hasattr(message, "pts") or hasattr(message, "timestamp"):  # An FFMPEGPacket, or one of Foxglove's.
            format = message.format if hasattr(message, "format") else message.encoding
            message = EncodedImage(format, message.data, header_of(message))
        format = getattr(message, "format", "").lower()
        codec = format and next((name for name, spelling in _CODECS.items() if re.search(spelling, format)), None)
        earlier = self.flush() if self._video and self._video.codec != codec else []
        if codec:
            from mil_hand_detection.recordings.packets import PacketDecoder

            self._video = self._video or PacketDecoder(codec)
            return earlier + self._video(stamp, message)
        try:
            picture = self._eight_bits(_unpacked(message) if format == "zstd" else message)
        except InputError as error:
            picture = broken(str(error), message.header)
        return [*earlier, (stamp, picture)]

    def flush(self) -> list[Stamped]:
        """The pictures that still wait. Call it at the end and after a lost message: video resumes at a key frame."""
        video, self._video = self._video, None
        return video.flush() if video else []

    def _eight_bits(self, message: Any) -> Any:
        if not (deep := (deep_compressed_pixels if hasattr(message, "format") else deep_raw_pixels)(message)):
            return message
        values, encoding = deep
        self._bits = max(self._bits, (int(values.max()).bit_length() + 1) // 2 * 2)
        pixels = (values >> (self._bits - 8)).astype(np.uint8)
        return RawImage(pixels.shape[1], len(pixels), encoding, pixels[0].size, pixels.ravel(), header=message.header)


def with_pictures(items: Iterator[Timed]) -> Iterator[Timed]:
    """The items, with the message of each shot passed through an `ImageStream`."""
    stream, indices = ImageStream(), count()
    waiting: list[tuple[int, Shot]] = []

    def ready(pictures: list[Stamped]) -> Iterator[Timed]:
        for stamp, picture in pictures:
            time, shot = waiting.pop(0)
            yield time, replace(shot, stamp=stamp, index=next(indices), message=picture)

    for time, item in items:
        if isinstance(item, Shot):
            waiting.append((time, item))
            yield from ready(stream(item.stamp, item.message))
        else:
            yield time, item
    yield from ready(stream.flush())


def _unpacked(message: Any) -> RawImage:
    """image_transport's `zstd` format: an Image's fields, then its data, which in Jazzy is packed with zlib."""
    data = bytes(message.data)
    try:
        height, width, big, step, length = _ZSTD_HEAD.unpack_from(data)
        encoding, packed = data[_ZSTD_HEAD.size :][:length].decode(), data[_ZSTD_HEAD.size + length :]
        zstd = packed.startswith(ZSTD_MAGIC)
        pixels = unpack(packed, "zstd") if zstd else zlib.decompressobj(47).decompress(packed, MAX_BLOCK)
    except (struct.error, zlib.error, UnicodeDecodeError) as error:
        raise InputError("the zstd image is damaged") from error
    return RawImage(width, height, encoding, step, pixels, big, message.header)
