"""The values of `Label.region`."""

UNKNOWN = 0
BACKGROUND = 1
"""Did not move with the arm."""
ARM = 2
"""Moved with the arm, on the robot's side of the wrist."""
HAND = 3
