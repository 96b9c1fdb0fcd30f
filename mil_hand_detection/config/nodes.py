"""The nodes' own settings. The detector's are in `config`."""

import os
import time
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mil_hand_detection.config.settings import Settings, setting


@dataclass(frozen=True)
class NodeOptions(Settings):
    """Every node takes all of these, so that one parameters file serves the whole graph."""

    image_topic: str = setting("", "The camera, raw or compressed. Empty: `image`, or else the only camera.")
    joint_topic: tuple[str, ...] = setting((), "JointState topics to merge. Empty: all that are not commands.")
    queue_size: int = setting(10, "Frames that may wait for a node. Past that the oldest are dropped.", (1, 1000))
    threads: int = setting(1, "Threads that OpenCV may use in each node.", (1, 64))

    model_path: str = setting("", "Model file, resumed if it exists. Empty: a new file in model_folder.")
    model_folder: str = setting(
        "", "The only folder that services read and write. Empty: model_path's, or else ~/.ros/mil_hand."
    )
    autosave: float = setting(60.0, "Seconds between saves while learning; 0 saves only on exit.", (0.0, 86400.0))
    learning: bool = setting(True, "Whether the trainer learns until set_learning is called.")
    label_hold: float = setting(3.0, "Seconds for which a label with no stamp holds.", (0.01, 3600.0))

    @classmethod
    def among(cls, parameters: Mapping[str, Any]) -> "NodeOptions":
        """The options in a set of parameters that may hold other settings too."""
        return cls(**{name: value for name, value in parameters.items() if name in cls.specs()})

    @property
    def model_file(self) -> Path | None:
        """A relative `model_path` starts from `model_folder`, or else from the working directory."""
        if not self.model_path:
            return None
        return (Path(self.model_folder).expanduser() / Path(self.model_path).expanduser()).absolute()

    def own_or_new_file(self) -> Path:
        """`model_file`, or else a name in `folder` that no earlier run has used."""
        return self.model_file or self.folder / time.strftime(f"hand-%Y%m%d-%H%M%S-{os.getpid()}.mil")

    @property
    def folder(self) -> Path:
        if self.model_folder:
            return Path(self.model_folder).expanduser().absolute()
        if self.model_file:
            return self.model_file.parent
        return Path(os.environ.get("ROS_HOME") or "~/.ros", "mil_hand").expanduser()
