import array
import gzip
import io
import struct
import zlib

import cv2
import numpy as np
import PIL.Image
import PIL.ImageOps
import pytest
import zstandard

from mil_hand_detection.errors import InputError
from mil_hand_detection.recordings.image_stream import ImageStream
from mil_hand_detection.recordings.images import EncodedImage, RawImage, decode_full, decode_message
from mil_hand_detection.recordings.raw_images import MAX_SIDE

COARSE = np.random.default_rng(0).integers(40, 216, (4, 5, 3), np.uint8)
BGR = cv2.resize(COARSE, (160, 120))
GREY = cv2.cvtColor(BGR, cv2.COLOR_BGR2GRAY)


def raw(pixels, encoding, padding=0, big=0):
    rows = np.pad(np.ascontiguousarray(pixels).reshape(len(pixels), -1).view(np.uint8), ((0, 0), (0, padding)))
    return RawImage(pixels.shape[1], len(pixels), encoding, rows.shape[1], array.array("B", rows.tobytes()), big)


def encoded(pixels, suffix=".jpg", format="jpeg"):
    return EncodedImage(format, cv2.imencode(suffix, pixels)[1].tobytes())


def mosaic(pattern):
    cells = np.empty_like(GREY)
    for (row, column), colour in zip(np.ndindex(2, 2), pattern, strict=True):
        cells[row::2, column::2] = BGR[row::2, column::2, "bgr".index(colour)]
    return cells


def yuv(order):
    """BT.601, studio range."""
    blue, green, red = BGR.transpose(2, 0, 1) / 255
    y = 16 + 65.481 * red + 128.553 * green + 24.966 * blue
    u, v = 128 - 37.797 * red - 74.203 * green + 112 * blue, 128 + 112 * red - 93.786 * green - 18.214 * blue
    planes = {"y": y[:, ::2], "Y": y[:, 1::2], "u": u[:, ::2], "v": v[:, ::2]}
    return np.dstack([planes[key] for key in order]).round().astype(np.uint8).reshape(120, 160, 2)


def streamed(message):
    ((_, picture),) = ImageStream()(0, message)
    return picture


def difference(message, picture=BGR):
    return np.abs(decode_full(streamed(message)).astype(int) - picture).mean()


@pytest.mark.parametrize("padding", [0, 3])
@pytest.mark.parametrize(
    ("pixels", "encoding", "big"),
    [
        (BGR, "bgr8", 1),
        (BGR[..., ::-1], "rgb8", 0),
        (np.dstack([BGR, GREY]), "bgra8", 0),
        (np.dstack([BGR[..., ::-1], GREY]), "rgba8", 0),
        (BGR[..., ::-1].astype("<u2") * 257, "rgb16", 0),
        (BGR, "8UC3", 0),
    ],
)
def test_the_same_colours_give_the_same_frame(pixels, encoding, big, padding):
    frame = decode_message(streamed(raw(pixels, encoding, padding, big)), 7, 64)
    assert (frame.stamp, frame.size) == (7, (160, 120))
    assert np.array_equal(frame.image, cv2.resize(BGR, (64, 48), interpolation=cv2.INTER_AREA))


@pytest.mark.parametrize("padding", [0, 3])
def test_grey_in_either_depth_and_byte_order(padding):
    deep = GREY.astype(np.uint16) * 256 + 99
    messages = raw(GREY, "mono8", padding), raw(deep.astype("<u2"), "mono16", padding), encoded(deep, ".png", "mono16")
    for message in (*messages, raw(deep.astype(">u2"), "mono16", padding, big=1)):
        assert difference(message, GREY[..., None]) == 0


@pytest.mark.parametrize("pattern", ["rggb", "bggr", "gbrg", "grbg"])
def test_bayer_raw_and_compressed(pattern):
    assert difference(raw(mosaic(pattern), f"bayer_{pattern}8", 2)) < 1
    assert difference(raw(mosaic(pattern).astype("<u2") * 256, f"bayer_{pattern}16")) < 1
    assert difference(encoded(mosaic(pattern), ".png", f"bayer_{pattern}8; png compressed ")) < 1


@pytest.mark.parametrize(
    ("encoding", "order"), [("yuv422", "uyvY"), ("uyvy", "uyvY"), ("yuv422_yuy2", "yuYv"), ("yuyv", "yuYv")]
)
def test_yuv_in_both_orders(encoding, order):
    assert difference(raw(yuv(order), encoding, 4)) < 1.5


@pytest.mark.parametrize("format", ["jpeg", "jpg", "png", "", "rgb8; jpeg compressed bgr8", "bayer_rggb8; png"])
def test_the_bytes_tell_the_format(format):
    assert difference(encoded(BGR, ".png", format)) == 0
    assert difference(encoded(BGR, ".jpg", format)) < 2
    assert difference(EncodedImage(format, encoded(BGR).data + bytes(99))) < 2


@pytest.mark.parametrize(
    ("size", "shape"), [((1920, 1080), (320, 180)), ((641, 483), (320, 241)), ((90, 160), (180, 320))]
)
def test_a_jpeg_of_any_size_gives_the_picture_at_the_working_size(size, shape):
    frame = decode_message(encoded(cv2.resize(COARSE, size)), 0, 320)
    assert (frame.size, frame.working_shape) == (size, shape)
    assert np.abs(frame.image.astype(int) - cv2.resize(COARSE, shape)).mean() < 2


def png_header(width, height):
    head = b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0)
    return EncodedImage(
        "png", b"\x89PNG\r\n\x1a\n\0\0\0\r" + head + struct.pack(">I", zlib.crc32(head)) + b"\0\0\0\0IDAT"
    )


@pytest.mark.parametrize(
    ("message", "cause"),
    [
        (EncodedImage("jpeg", b""), "header is damaged"),
        (EncodedImage("jpeg", encoded(BGR).data[:-500]), "cut short"),
        (EncodedImage("png", encoded(BGR, ".png").data[:-500]), "damaged"),
        (RawImage(160, 120, "rgb8", 480, bytes(999)), "999 bytes"),
        (RawImage(160, 120, "rgb8", 160, BGR.tobytes()), "rows of 160"),
        (RawImage(0, 0, "rgb8", 0, b""), "0x0"),
        (RawImage(4, 3, "nv12", 4, bytes(18)), "does not suit"),
        (RawImage(4, 4, "mono16", 8, bytes(18)), "18 bytes"),
        (EncodedImage("zstd", bytes(9)), "zstd image is damaged"),
        (EncodedImage("theora", bytes(9)), "marked 'theora'"),
        (RawImage(3, 2, "yuyv", 6, bytes(12)), "does not suit"),
        (raw(GREY.astype(np.float32), "32FC1"), "32FC1"),
        (RawImage(MAX_SIDE + 1, 1, "mono8", 0, b""), f"from 1 to {MAX_SIDE}"),
        (png_header(MAX_SIDE + 1, 10), f"from 1 to {MAX_SIDE}"),
        (png_header(60_000, 60_000), f"from 1 to {MAX_SIDE}"),
    ],
)
def test_a_broken_or_huge_image_is_refused_with_the_cause(message, cause):
    with pytest.raises(InputError, match=cause):
        decode_message(streamed(message), 0, 320)


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".ppm", ".bmp"])
def test_a_file_that_is_cut_anywhere_is_refused(suffix):
    whole = encoded(BGR[:16, :16], suffix).data
    for length in range(0, len(whole) - 12, 5):
        with pytest.raises(InputError, match=r"damaged|cut short"):
            decode_message(EncodedImage("", whole[:length]), 0, 64)


@pytest.mark.parametrize("bits", [8, 10, 12, 14, 16])
def test_fewer_bits_in_sixteen_fill_the_range(bits):
    grey, colour, cells = (pixels.astype("<u2") << (bits - 8) for pixels in (GREY, BGR, mosaic("grbg")))
    for message in (raw(grey, "mono16"), *(encoded(grey, suffix, "") for suffix in (".png", ".tif", ".pgm"))):
        assert difference(message, GREY[..., None]) == 0
    assert difference(raw(colour, "bgr16")) == difference(encoded(colour, ".png", "bgr16; png compressed bgr16")) == 0
    assert difference(raw(cells, "bayer_grbg16")) < 1
    assert difference(encoded(cells, ".png", "bayer_grbg16; png compressed ")) < 1


def test_a_darker_frame_is_not_brightened():
    stream = ImageStream()
    frames = [stream(0, raw(np.full((2, 2), value, "<u2"), "mono16"))[0][1] for value in (4000, 800)]
    assert [decode_full(frame)[0, 0, 0] for frame in frames] == [250, 50]


def test_a_bayer_image_that_was_compressed_as_grey_stays_as_it_is():
    cells = mosaic("rggb")
    assert difference(encoded(cells, ".png", "bayer_rggb8; jpeg compressed mono8"), cells[..., None]) == 0


@pytest.mark.parametrize(("padding", "step"), [(0, 160), (0, 240), (8, 168)])
@pytest.mark.parametrize(("encoding", "planes"), [("nv12", cv2.COLOR_BGR2YUV_I420), ("nv21", cv2.COLOR_BGR2YUV_YV12)])
def test_two_planes_in_both_orders(encoding, planes, padding, step):
    planes = cv2.cvtColor(BGR, planes)
    rows = np.vstack([planes[:120], planes[120:].reshape(2, -1).T.reshape(60, 160)])
    assert difference(RawImage(160, 120, encoding, step, np.pad(rows, ((0, 0), (0, padding))).tobytes())) < 2


@pytest.mark.parametrize("pack", [gzip.compress, zlib.compress, zstandard.compress])
def test_the_zstd_transport(pack):
    head = struct.pack("<IIBII", 120, 160, 0, 480, 4) + b"rgb8"
    assert difference(EncodedImage("zstd", head + pack(BGR[..., ::-1].tobytes()))) == 0


@pytest.mark.parametrize("format", ["JPEG", "PNG", "TIFF"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_photograph_is_turned_upright(orientation, format):
    file, exif = io.BytesIO(), PIL.Image.Exif()
    exif[0x0112] = orientation
    stored = PIL.Image.fromarray(BGR[..., ::-1])
    stored.copy().save(file, format, exif=exif)
    stored.info["exif"] = exif.tobytes()
    upright = np.array(PIL.ImageOps.exif_transpose(stored))[..., ::-1]
    message = EncodedImage("", file.getvalue())
    assert difference(message, upright) < 2
    assert decode_message(message, 0, 40).size == ((120, 160) if orientation > 4 else (160, 120))
