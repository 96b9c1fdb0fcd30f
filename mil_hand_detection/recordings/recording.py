"""What every kind of recording offers: one stream of pictures and joints."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

from mil_hand_detection.data import SECOND, Joints, Size
from mil_hand_detection.errors import InputError
from mil_hand_detection.recordings.camera_model import CameraModel
from mil_hand_detection.recordings.topics import is_rectified

EPISODE_GAP = 10 * SECOND
"""The least time from the last stamp of an episode to the first of the next."""


@dataclass(frozen=True)
class Shot:
    """A picture that is not yet decoded: give `message` to `images.decode_message`.

    `index` counts from 0, through all episodes, whether they are read or not. `episode` is None if there are none.
    """

    stamp: int
    index: int
    message: Any
    frame_id: str = "camera"
    episode: int | None = None


Timed = tuple[int, Shot | Joints]
"""An item with the time at which it was recorded."""


class UnusableJoints(InputError):
    """The pictures can still be read without them."""


class Recording(ABC):
    """Can be read any number of times, in constant memory."""

    def __init__(self, path: Path, kind: str) -> None:
        self.path = path
        self.kind = kind
        self.files: list[Path] = []
        """Every file that is read."""
        self.image_topic = ""
        self.joint_topics: list[str] = []
        self.joint_hint = ""
        """If there are no `joint_topics`, what the recording has in their place."""
        self.frame_count: int | None = None
        self.episodes: list[int] = []
        """Those that are read, if it has any."""
        self.partial = False
        """Whether some episodes are left out."""
        self.damage: str | None = None
        """In words, where the recording is cut off or damaged. Final once it has been read through."""
        self.repaired_stamps = 0
        """Zero or frozen stamps that the last reading replaced."""
        self.notes: dict[str, str] = {}
        """What else was left out or corrected, in words, by subject. Final once it has been read through."""

    @abstractmethod
    def timed(self, joints: bool = True) -> Iterator[Timed]:
        """Pictures, and joints if wanted, in the order in which they were recorded."""

    def by_episode(self, joints: bool = True) -> Iterator[Iterator[Timed]]:
        """`timed`, an episode at a time. Read each to its end before the next."""
        yield self.timed(joints)

    def camera_info(self) -> Any | None:
        """The camera's first sensor_msgs/CameraInfo, if there is one."""
        return None

    def camera_model(self, size: Size) -> CameraModel | None:
        """The calibration of the pictures, which have this size, if the recording holds one."""
        info = self.camera_info()
        return CameraModel.from_info(info, size, is_rectified(self.image_topic)) if info else None

    def robot_description(self) -> str | None:
        """The text of the robot's URDF, if the recording holds it."""
        return None

    def require_joints(self) -> None:
        """Raise `UnusableJoints` if there are none, or if the first few seconds show that they cannot be used."""
        if not self.joint_topics:
            raise UnusableJoints(
                f"{self.path} holds no joint states, so the robot cannot label its frames; "
                f"{self.joint_hint or 'record the joints too'}, or train with --labels"
            )
        next(self.timed(), None)

    def joint_fault(self) -> str | None:
        """In words, why the joints that it has cannot be used."""
        try:
            if self.joint_topics:
                self.require_joints()
        except UnusableJoints as fault:
            return str(fault)
        return None

    def __iter__(self) -> Iterator[Shot | Joints]:
        return (item for _, item in self.timed())

    def shots(self) -> Iterator[Shot]:
        return (item for _, item in self.timed(joints=False) if isinstance(item, Shot))

    def stamps(self) -> list[int]:
        """The stamp of every frame."""
        return [shot.stamp for shot in self.shots()]


class Episodic(Recording):
    """A recording with breaks, across which nothing may be interpolated, tracked or smoothed."""

    @abstractmethod
    def by_episode(self, joints: bool = True) -> Iterator[Iterator[Timed]]: ...

    def timed(self, joints: bool = True) -> Iterator[Timed]:
        return chain.from_iterable(self.by_episode(joints))
