"""Online multiple instance learning of a robot's own hand (Ciliberto et al., IROS 2011)."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from mil_hand_detection.config.detector import Config
    from mil_hand_detection.data import Detection, Frame, Joints, Label
    from mil_hand_detection.errors import InputError
    from mil_hand_detection.pipeline import HandDetector

__all__ = ["Config", "Detection", "Frame", "HandDetector", "InputError", "Joints", "Label"]

_MODULES = {"Config": "config", "InputError": "errors", "HandDetector": "pipeline"}


def __getattr__(name: str) -> Any:
    """Import on first use, so that `mil-hand --help` loads neither NumPy nor OpenCV."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES.get(name, 'data')}"), name)
