"""Every setting once, and one rule for what wins.

A flag or launch argument wins over the parameters file (`file.gather`). Both win over their preset, and that over a
saved model's own settings or else the defaults (`Config.updated`).
"""

from mil_hand_detection.config.detector import Config

__all__ = ["Config"]
