"""Turns a frame into a bag: descriptors with their positions."""

import os

from mil_hand_detection.config import Config
from mil_hand_detection.features.cnn import CnnExtractor
from mil_hand_detection.features.extractor import Extractor
from mil_hand_detection.features.keypoints import SiftExtractor, SurfExtractor

__all__ = ["EXTRACTORS", "Extractor", "create_extractor"]

EXTRACTORS: dict[str, type[Extractor]] = {"cnn": CnnExtractor, "surf": SurfExtractor, "sift": SiftExtractor}
"""By the choices of the setting `features`."""

# ONNX Runtime's wheels upload usage events unless this is set before they are imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")


def create_extractor(config: Config) -> Extractor:
    return EXTRACTORS[config.features](config)
