"""Turns a frame into a bag: descriptors with their positions."""

import os

from mil_hand_detection.config.detector import Config
from mil_hand_detection.features.extractor import Extractor

__all__ = ["Extractor", "create_extractor"]

# ONNX Runtime's wheels upload usage events unless this is set before they are imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")


def create_extractor(config: Config) -> Extractor:
    """The extractor that `config.features` names. Only that one's libraries are imported."""
    if config.features == "cnn":
        from mil_hand_detection.features.cnn import CnnExtractor
        from mil_hand_detection.features.weights import prepared_graph

        return CnnExtractor(prepared_graph(config.weights))

    from mil_hand_detection.features.keypoints import SiftExtractor, SurfExtractor

    return {"sift": SiftExtractor, "surf": SurfExtractor}[config.features](config.max_points)
