"""Video files, through FFmpeg."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from fractions import Fraction
from functools import cached_property
from pathlib import Path
from typing import Any, BinaryIO, cast

import av
import cv2
import numpy as np

from mil_hand_detection.data import SECOND, Image
from mil_hand_detection.errors import InputError
from mil_hand_detection.recordings.raw_images import check_size
from mil_hand_detection.recordings.stamps import ASSUMED_RATE

OVERLAY_MARK = "mil-hand overlay"
"""In the comment of the videos that we write, so that they are never taken for a user's own."""

_ONE_THREAD: dict[str, Any] = {"threads": 1} if int(av.__version__.split(".")[0]) >= 17 else {}
"""Earlier versions convert colours on one thread, and lack the option."""

Turn = tuple[bool, int, int]
"""Whether rows become columns, and then the direction of the rows and of the columns."""


class Picture:
    """A decoded frame with the fields of an Image message. Its colours are converted by whoever reads `data`."""

    encoding, is_bigendian = "bgr8", 0

    def __init__(self, frame: av.VideoFrame, turn: Turn = (False, 1, 1), header: Any = None) -> None:
        self._frame, self._turn, self.header = frame, turn, header
        self.width, self.height = (frame.height, frame.width) if turn[0] else (frame.width, frame.height)
        self.step = 3 * self.width

    @cached_property
    def data(self) -> bytes:
        pixels = self._frame.reformat(format="bgr24", **_ONE_THREAD).to_ndarray()
        transposed, down, right = self._turn
        return (pixels.swapaxes(0, 1) if transposed else pixels)[::down, ::right].tobytes()


class VideoFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.damage: str | None = None
        """Final once the file has been read through."""
        with _opened(path) as container:
            stream = container.streams.video[0]
            check_size((stream.codec_context.width, stream.codec_context.height))
            self.period = 1 / Fraction(float(stream.average_rate or ASSUMED_RATE))
            self.frame_count = stream.frames or None
            self._duration = container.duration / av.time_base if container.duration else 0
            self._alone = len(container.streams) == 1

    def pictures(self, since: float = 0.0) -> Iterator[tuple[int, Picture]]:
        """Each frame upright, as players show it, with its time. They begin at the key frame before `since` seconds."""
        time, faulty, turn = -self.period, False, None
        with _opened(self.path) as container:
            stream = container.streams.video[0]
            stream.codec_context.thread_count = 1
            start = stream.start_time or 0 if since else None
            if since and stream.time_base:
                with suppress(av.FFmpegError):
                    container.seek(int(since / stream.time_base) + (start or 0), stream=stream)
            for packet in _packets(container):
                try:
                    # The last packet of a file that is cut short holds part of a frame.
                    frames = [] if packet is not None and packet.is_corrupt else stream.decode(packet)
                    faulty |= packet is not None and packet.is_corrupt
                except av.FFmpegError:
                    frames, faulty = [], True
                for frame in frames:
                    if frame.pts is None or stream.time_base is None:
                        time += self.period
                    else:
                        start = frame.pts if start is None else start
                        time = (frame.pts - start) * stream.time_base
                    yield round(time * SECOND), Picture(frame, turn := turn or _turn(frame))
        if faulty or (self._alone and time + 3 * self.period + Fraction(1, 2) < self._duration):
            self.damage = f"{self.path.name} is cut off or damaged"


class VideoWriter:
    """H.264 in MP4, which browsers and ordinary players open. Every picture is scaled to the first one's size."""

    def __init__(self, file: BinaryIO, rate: float) -> None:
        self._container = av.open(file, "w", "mp4")
        self._container.metadata["comment"] = OVERLAY_MARK
        self._rate = Fraction(min(max(rate, 1), 120)).limit_denominator(100)
        self._stream: av.VideoStream | None = None

    def write(self, image: Image) -> None:
        if self._stream is None:
            stream = self._container.add_stream("libx264", self._rate, options={"preset": "superfast", "crf": "23"})
            codec = stream.codec_context
            codec.width, codec.height = (side + side % 2 for side in image.shape[1::-1])  # H.264 needs even sides.
            codec.pix_fmt, codec.thread_count = "yuv420p", 1
            self._stream = stream
        scaled = cv2.resize(image, (self._stream.codec_context.width, self._stream.codec_context.height))
        planes = cast(Image, cv2.cvtColor(scaled, cv2.COLOR_BGR2YUV_I420))
        self._container.mux(self._stream.encode(av.VideoFrame.from_ndarray(planes, "yuv420p")))

    def close(self) -> None:
        with self._container:
            if self._stream is not None:
                self._container.mux(self._stream.encode())


def is_overlay(path: Path) -> bool:
    with suppress(InputError), _opened(path) as container:
        return container.metadata.get("comment") == OVERLAY_MARK
    return False


@contextmanager
def _opened(path: Path) -> Iterator["av.container.InputContainer"]:
    try:
        container = av.open(f"file:{path}", options={"protocol_whitelist": "file"})
    except UnicodeDecodeError as error:
        raise InputError(
            f"{path} has a tag that is not UTF-8; copy it with `ffmpeg -map_metadata -1 -c copy`"
        ) from error
    except av.FFmpegError as error:
        raise InputError(
            f"{path} cannot be read as a video ({error.strerror}); an MP4 whose recorder never closed it has no index"
        ) from error
    with container:
        if not container.streams.video or container.streams.video[0].codec_context is None:
            raise InputError(f"{path} holds no video")
        yield container


def _packets(container: "av.container.InputContainer") -> Iterator[Any]:
    """The video's packets as far as they can be read, then None, which drains the decoder."""
    with suppress(av.FFmpegError):
        yield from (packet for packet in container.demux(container.streams.video[0]) if packet.size)
    yield None


def _turn(frame: av.VideoFrame) -> Turn:
    """What the display matrix, a phone's flag for rotation and mirroring, asks for."""
    if not (matrix := cast(Any, frame.side_data).get("DISPLAYMATRIX")):
        return False, 1, 1
    a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist()
    transposed, down, right = (True, b, c) if abs(b) > abs(a) else (False, d, a)
    return transposed, -1 if down < 0 else 1, -1 if right < 0 else 1
