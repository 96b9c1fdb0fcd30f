"""Bags, yarpdatadumper folders, videos and image folders as one stream of pictures and joints."""

import re
from collections.abc import Sequence
from pathlib import Path

from mil_hand_detection.errors import InputError
from mil_hand_detection.recordings.bag_files import BAG_NAME
from mil_hand_detection.recordings.recording import Recording, Shot
from mil_hand_detection.recordings.rosbag import Rosbag

__all__ = ["Recording", "Shot", "open_recording"]


def open_recording(
    path: str | Path, image_topic: str | None = None, joint_topic: Sequence[str] | None = None
) -> Recording:
    path = Path(path)
    if not path.exists():
        raise InputError(f"there is no recording {path}")
    topics = [joint_topic] if isinstance(joint_topic, str) else list(joint_topic or ())
    files = (
        sorted(path.iterdir(), key=lambda f: [int(p) if p.isdigit() else p for p in re.split(r"(\d+)", f.name)])
        if path.is_dir()
        else [path]
    )
    return Rosbag(path, [file for file in files if BAG_NAME.fullmatch(file.name)], image_topic, topics)
