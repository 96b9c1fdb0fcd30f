"""The nodes' own settings. The detector's are in `detector`."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mil_hand_detection.config.settings import Settings, setting

NAMESPACE = "/mil_hand"
NODES = ("feature_extractor", "self_labeller", "mil_trainer", "hand_localiser")


@dataclass(frozen=True)
class NodeOptions(Settings):
    """Every node takes all of these, so that one parameters file serves the whole graph."""

    image_topic: str = setting("", "The camera, raw or compressed. Empty: `image`, or else the only camera.")
    joint_topic: tuple[str, ...] = setting((), "JointState topics to merge. Empty: all that are not commands.")
    queue_size: int = setting(10, "Frames that may wait for a node. Past that the oldest are dropped.", (1, 1000))
    threads: int = setting(1, "Threads that OpenCV may use in each node.", (1, 64))

    model_path: str = setting("", "Model file, resumed if it exists. Empty: NAMESPACE.mil in model_folder.")
    model_folder: str = setting(
        "", "The only folder that services read and write. Empty: model_path's, or else ~/.ros/mil_hand."
    )
    autosave: float = setting(60.0, "Seconds between saves while learning; 0 saves only on exit.", (0.0, 86400.0))
    learning: bool = setting(True, "Whether the trainer learns until set_learning is called.")
    label_hold: float = setting(3.0, "Seconds for which a label with no stamp holds.", (0.01, 3600.0))

    @property
    def named_model(self) -> Path | None:
        """A relative `model_path` starts from `model_folder`, or else from the working directory."""
        if not self.model_path:
            return None
        return (Path(self.model_folder).expanduser() / Path(self.model_path).expanduser()).absolute()

    @property
    def folder(self) -> Path:
        if self.model_folder:
            return Path(self.model_folder).expanduser().absolute()
        if self.named_model:
            return self.named_model.parent
        return Path(os.environ.get("ROS_HOME") or "~/.ros", "mil_hand").expanduser()


def model_path(given: Mapping[str, Any], namespace: str) -> Path:
    """The file that a graph resumes and saves, however it was started.

    By default it is named after the namespace. What is learned on simulated time is kept apart from the robot's own.
    """
    options = NodeOptions.among(given)
    name = (namespace.strip("/").replace("/", "_") or "hand") + ("-sim" if given.get("use_sim_time") else "")
    return options.named_model or options.folder / f"{name}.mil"
