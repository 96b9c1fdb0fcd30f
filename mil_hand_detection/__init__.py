"""Online multiple instance learning of a robot's own hand (Ciliberto et al., IROS 2011)."""

from typing import TYPE_CHECKING, Any

from mil_hand_detection.config import Config
from mil_hand_detection.errors import InputError

if TYPE_CHECKING:
    from mil_hand_detection.data import Detection, Frame, Joints, Label
    from mil_hand_detection.pipeline import HandDetector

__all__ = ["Config", "Detection", "Frame", "HandDetector", "InputError", "Joints", "Label"]


def __getattr__(name: str) -> Any:
    """Import on first use, so that `mil-hand --help` loads neither NumPy nor OpenCV."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from mil_hand_detection import data, pipeline

    return getattr(pipeline if name == "HandDetector" else data, name)
