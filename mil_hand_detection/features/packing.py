"""The form in which the network takes a picture."""

import cv2
import numpy as np

from mil_hand_detection.data import Image

MEAN_COLOUR = (104, 116, 124)
"""ImageNet's mean, as BGR. A border of this colour stands for the first convolution's zero padding."""


def pack(image: Image) -> Image:
    """The network's input: the padded picture with each 2 x 2 block as 12 channels (column, colour, row).

    ONNX Runtime convolves that twice as fast as three channels.
    """
    height, width = image.shape[:2]
    padded = cv2.copyMakeBorder(image, 3, 3 + height % 2, 3, 3 + width % 2, cv2.BORDER_CONSTANT, value=MEAN_COLOUR)
    rows = padded.reshape(len(padded), -1)
    return np.asarray(cv2.merge([rows[0::2], rows[1::2]]), np.uint8).reshape(1, len(rows) // 2, -1, 12)
