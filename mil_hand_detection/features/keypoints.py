"""Sparse features: descriptors at the strongest interest points."""

import cv2
import numpy as np

from mil_hand_detection import _core
from mil_hand_detection.data import Floats, Image
from mil_hand_detection.features.extractor import Extractor


class SurfExtractor(Extractor):
    """The paper's features: oriented SURF (Bay et al., 2008), from the core."""

    length = 64
    fingerprint = "surf"

    def describe(self, image: Image) -> tuple[Floats, Floats]:
        grey = np.asarray(cv2.cvtColor(image, cv2.COLOR_BGR2GRAY), np.uint8)
        descriptors, points = _core.surf(grey, self.config.max_points)
        return descriptors, points[:, :2]


class SiftExtractor(Extractor):
    """OpenCV's SIFT."""

    length = 128
    fingerprint = "sift"

    def describe(self, image: Image) -> tuple[Floats, Floats]:
        points, found = cv2.SIFT.create(self.config.max_points).detectAndCompute(image, None)
        if not points:
            return np.empty((0, self.length), np.float32), np.empty((0, 2), np.float32)
        # OpenCV keeps every tie for last place, and its order varies with its threads.
        keys = np.array([(*point.pt, point.angle, point.size, -point.response) for point in points], np.float32)
        strongest = np.lexsort(keys.T)[: self.config.max_points]
        descriptors = np.asarray(found, np.float32)[strongest]
        lengths = np.linalg.norm(descriptors, axis=1, keepdims=True)
        return descriptors / np.maximum(lengths, 1), keys[strongest, :2]  # SIFT's values are whole numbers.
