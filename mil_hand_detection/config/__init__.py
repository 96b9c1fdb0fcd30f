"""Every setting once, the reader of settings files, and the rule for what wins."""

from mil_hand_detection.config.detector import Config

__all__ = ["Config"]
