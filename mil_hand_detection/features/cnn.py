"""Dense features: the cells of a pretrained ResNet-18 after the first block of `layer3`, on ONNX Runtime."""

import cv2
import numpy as np

from mil_hand_detection.config import Config
from mil_hand_detection.data import Floats, Image
from mil_hand_detection.features.extractor import Augmentation, Extractor
from mil_hand_detection.features.weights import MEAN_COLOUR, prepared_graph

STRIDE = 16
"""Pixels between cells. The receptive field of the first cell is centred on the first pixel."""


def pack(image: Image) -> Image:
    """The network's input: the padded picture with each 2 x 2 block as 12 channels (column, colour, row).

    ONNX Runtime convolves that twice as fast as three channels.
    """
    height, width = image.shape[:2]
    padded = cv2.copyMakeBorder(image, 3, 3 + height % 2, 3, 3 + width % 2, cv2.BORDER_CONSTANT, value=MEAN_COLOUR)
    rows = padded.reshape(len(padded), -1)
    return np.asarray(cv2.merge([rows[0::2], rows[1::2]]), np.uint8).reshape(1, len(rows) // 2, -1, 12)


class CnnExtractor(Extractor):
    """One descriptor a cell, row by row."""

    length = 256
    augmentation = Augmentation(noise=0.5, mixing=1.2)
    """Cells lie farther apart than keypoints' descriptors do, and take in more background."""

    def __init__(self, config: Config) -> None:
        import onnxruntime

        super().__init__(config)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # The caller's thread does the work, so there is no pool to spin.
        self._session = onnxruntime.InferenceSession(prepared_graph(config.weights), options, ["CPUExecutionProvider"])
        self.fingerprint = self._session.get_modelmeta().custom_metadata_map["fingerprint"]

    def describe(self, image: Image) -> tuple[Floats, Floats]:
        cells = self._session.run(None, {"image": pack(image)})[0][0]
        rows_and_columns = np.indices(cells.shape[:2], np.float32).reshape(2, -1)
        return cells.reshape(-1, self.length), np.ascontiguousarray(STRIDE * rows_and_columns[::-1].T)
