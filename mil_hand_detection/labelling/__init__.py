"""Images and joint states in, labels out: present, absent or unsure."""

from mil_hand_detection.labelling.labeller import SelfLabeller

__all__ = ["SelfLabeller"]
