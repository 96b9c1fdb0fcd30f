"""The loops over recordings, and what they write."""

from mil_hand_detection.offline.loops import detect
from mil_hand_detection.offline.training import train

__all__ = ["detect", "train"]
