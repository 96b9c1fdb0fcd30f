"""What every kind of recording offers: one stream of pictures and joints."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mil_hand_detection.data import Joints
from mil_hand_detection.errors import InputError


@dataclass(frozen=True)
class Shot:
    """A picture that is not yet decoded: give `message` to `images.decode_message`. `index` counts from 0."""

    stamp: int
    index: int
    message: Any
    frame_id: str = "camera"


Timed = tuple[int, Shot | Joints]
"""An item with the time at which it was recorded."""


class SeveralCameras(InputError):
    def __init__(self, path: Path, topics: list[str]) -> None:
        super().__init__(f"{path} has several image topics; choose one with --image-topic: {', '.join(topics)}")
        self.topics = topics


class Recording(ABC):
    """Can be read any number of times, in constant memory."""

    def __init__(self, path: Path, kind: str) -> None:
        self.path = path
        self.kind = kind
        self.files: list[Path] = []
        """Every file that is read."""
        self.image_topic = ""
        self.joint_topics: list[str] = []
        self.frame_count: int | None = None
        self.damage: str | None = None
        """In words, where the recording is cut off or damaged. Final once it has been read through."""
        self.repaired_stamps = 0
        """Zero or frozen stamps that the last reading replaced."""
        self.unreadable_joints = 0

    @abstractmethod
    def timed(self, joints: bool = True) -> Iterator[Timed]:
        """Pictures, and joints if wanted, in the order in which they were recorded."""

    def camera_info(self) -> Any | None:
        """The camera's first sensor_msgs/CameraInfo, if there is one."""
        return None

    def __iter__(self) -> Iterator[Shot | Joints]:
        return (item for _, item in self.timed())

    def shots(self) -> Iterator[Shot]:
        return (item for _, item in self.timed(joints=False) if isinstance(item, Shot))

    def stamps(self) -> list[int]:
        """The stamp of every frame."""
        return [shot.stamp for shot in self.shots()]


def choose(path: Path, what: str, found: Sequence[str], wanted: Sequence[str]) -> list[str]:
    """The `wanted` topics as the recording spells them, or all that were `found` if none is wanted."""
    chosen = []
    for name in wanted:
        spellings = (name.strip("/"), f"{name.strip('/')}/compressed")
        matches = [topic for spelling in spellings for topic in found if topic.strip("/") == spelling]
        if not matches:
            raise InputError(f"{path} has no {what} topic {name}; it has {', '.join(found) or 'none'}")
        chosen.append(matches[0])
    return list(dict.fromkeys(chosen or found))


def choose_camera(path: Path, found: Sequence[str], wanted: str | None) -> str:
    chosen = choose(path, "image", found, [wanted] if wanted else [])
    if len(chosen) > 1:
        raise SeveralCameras(path, chosen)
    return chosen[0]


def is_measured(joint_topic: str) -> bool:
    """Targets are JointState messages too, but they are not where the joints are."""
    return not any(word in joint_topic for word in ("command", "target", "cmd"))
