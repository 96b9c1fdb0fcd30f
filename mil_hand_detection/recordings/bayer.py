"""Recognises a raw Bayer picture that is sent as a grey one, as many iCubs' eyes are."""

import cv2
import numpy as np

from mil_hand_detection.data import Image
from mil_hand_detection.recordings.images import RawImage, decode_full

BLOCK = 8
"""Side of the blocks that are judged, in cells of 2x2 pixels."""
SIGNIFICANT = 2.5
"""Standard errors. Grey pictures give about 1, as noise does, and mosaics 5 or more."""


def is_grey(image: Image) -> bool:
    return all(np.array_equal(image[..., 0], image[..., channel]) for channel in (1, 2))


def is_mosaic(image: Image) -> bool:
    """Whether a BGR picture is grey with a steady chequered pattern, as green on one diagonal of each cell leaves."""
    rows, columns = (side // (2 * BLOCK) for side in image.shape[:2])
    if not (rows and columns and is_grey(image)):
        return False
    grey = image[: rows * 2 * BLOCK, : columns * 2 * BLOCK, 0].astype(np.int16)
    cells = grey.reshape(rows, BLOCK, 2, columns, BLOCK, 2)
    chequer = cells[:, :, 0, :, :, 0] + cells[:, :, 1, :, :, 1] - cells[:, :, 0, :, :, 1] - cells[:, :, 1, :, :, 0]
    return bool(np.abs(chequer.mean(axis=(1, 3))).mean() > SIGNIFICANT * chequer.std(axis=(1, 3)).mean() / BLOCK)


def demosaic(image: Image, order: str = "grbg") -> Image:
    """The colours of a picture that `is_mosaic`. The default order is that of the iCub's cameras."""
    return decode_full(as_mosaic(image, order))


def as_mosaic(image: Image, order: str = "grbg") -> RawImage:
    height, width = image.shape[:2]
    return RawImage(width, height, f"bayer_{order}8", width, cv2.extractChannel(image, 0).tobytes())
