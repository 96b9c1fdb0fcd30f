"""Video that comes as messages, a frame in each, through FFmpeg."""

from contextlib import suppress
from itertools import count
from typing import Any, cast

import av

from mil_hand_detection.recordings.images import broken
from mil_hand_detection.recordings.video import Picture

_MOST_WAITING = 32
"""Twice the frames that H.264 and H.265 may hold back to reorder them."""


class PacketDecoder:
    """Gives a picture for each message, in the order of display. One that cannot be decoded gives a broken one."""

    def __init__(self, codec: str) -> None:
        self.codec = codec
        self._decoder = cast("av.VideoCodecContext", av.CodecContext.create(codec, "r"))
        self._decoder.thread_count = 1
        self._numbers = count()
        self._waiting: dict[int, tuple[int, Any]] = {}
        """By the number of its packet, a stamp and a header."""
        self._keyed = False

    def __call__(self, stamp: int, message: Any) -> list[tuple[int, Any]]:
        packet = av.Packet(bytes(message.data))
        packet.pts = number = next(self._numbers)
        self._waiting[number] = stamp, message.header
        pictures = self._decode(packet) if packet.size else []  # An empty packet would end the stream.
        return pictures + self._lost_before(number - _MOST_WAITING)

    def flush(self) -> list[tuple[int, Any]]:
        return self._decode(None) + self._lost_before(next(self._numbers))

    def _decode(self, packet: Any) -> list[tuple[int, Any]]:
        frames, pictures = [], []
        with suppress(av.FFmpegError):
            frames = self._decoder.decode(packet)
        for frame in frames:
            number = cast(int, frame.pts)
            if number not in self._waiting or not (self._keyed or frame.key_frame):
                continue
            if frame.key_frame or not self._decoder.has_b_frames:
                pictures += self._lost_before(number)
            self._keyed = True
            # Some senders stamp a packet with its frame's time, others as it leaves. Both agree on the earliest.
            first = min(self._waiting, key=lambda key: self._waiting[key][0]) if self._decoder.has_b_frames else number
            stamp, header = self._waiting[first]
            self._waiting[first] = self._waiting[number]
            del self._waiting[number]
            pictures.append((stamp, self._broken(header) if frame.is_corrupt else Picture(frame, header=header)))
        return pictures

    def _lost_before(self, number: int) -> list[tuple[int, Any]]:
        lost = [self._waiting.pop(key) for key in sorted(self._waiting) if key < number]
        return [(stamp, self._broken(header)) for stamp, header in lost]

    def _broken(self, header: Any) -> Any:
        codec = {"h264": "H.264", "hevc": "H.265", "libdav1d": "AV1"}.get(self.codec, self.codec.upper())
        return broken(f"the {codec} packet is damaged, or comes before the video's first key frame", header)
