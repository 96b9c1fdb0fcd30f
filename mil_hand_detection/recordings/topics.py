"""Which topics are the camera and the joints. Recordings and the nodes choose by the same rules."""

import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from mil_hand_detection.errors import InputError

IMAGE_TYPES = (
    "sensor_msgs/msg/Image",
    "sensor_msgs/msg/CompressedImage",
    "foxglove_msgs/msg/CompressedImage",
    "foxglove_msgs/msg/CompressedVideo",
    "ffmpeg_image_transport_msgs/msg/FFMPEGPacket",
)
JOINT_TYPE = "sensor_msgs/msg/JointState"
TRANSPORTS = ("/compressed", "/zstd", "/ffmpeg", "/foxglove", "/h264", "/h265", "/compressed_video")
"""What image_transport adds to the name of a camera's raw topic, the most wanted first."""

_DEPTH_ENCODINGS = ("16UC1", "16SC1", "32FC1", "64FC1")
_KIND = re.compile(r"(?<![a-z])(?:(depth(?!_?(?:cam|ai|sensor))|disparity)|(infra|ir(?![a-z]))|colou?r|rgb)")


class SeveralCameras(InputError):
    def __init__(self, path: Path, topics: list[str]) -> None:
        super().__init__(f"{path} has several image topics; choose one with --image-topic: {', '.join(topics)}")
        self.topics = topics


def camera_of(topic: str) -> str:
    """The name of the raw topic, which stands for the camera."""
    return next((topic[: -len(end)] for end in TRANSPORTS if topic.endswith(end) and topic != end), topic)


def transports(camera: str, raw_first: bool = True) -> list[str]:
    """The topics that the camera may have, the most wanted first."""
    packed = [camera + end for end in TRANSPORTS]
    return [camera, *packed] if raw_first else [*packed, camera]


def cameras(topics: Iterable[str], encodings: Mapping[str, str] | None = None) -> list[str]:
    """The best topic of each camera. Depth is left out, and so is infrared if there is another camera.

    >>> cameras(["/eye/color/image/zstd", "/eye/color/image", "/eye/aligned_depth_to_color/image", "/eye/infra1/image"])
    ['/eye/color/image']
    """
    topics = [topic for topic in topics if not topic.endswith("/compressedDepth")]
    depth = {camera_of(topic) for topic, encoding in (encodings or {}).items() if encoding in _DEPTH_ENCODINGS}
    kinds = {name: _kind(name) for name in map(camera_of, topics) if name not in depth}
    wanted = "colour" if "colour" in kinds.values() else "infrared"
    return [next(t for t in transports(name) if t in topics) for name, kind in kinds.items() if kind == wanted]


def choose(path: Path, what: str, found: Sequence[str], wanted: Sequence[str]) -> list[str]:
    """The `wanted` topics as the recording spells them. The last part of a dataset's column stands for it."""
    chosen = []
    for name in wanted:
        matches = [topic for spelling in transports(name.strip("/")) for topic in found if topic.strip("/") == spelling]
        endings = [topic for topic in found if topic.endswith(f".{name}")]
        if not matches and len(endings) != 1:
            raise InputError(f"{path} has no {what} topic {name}; it has {', '.join(found) or 'none'}")
        chosen.append((matches or endings)[0])
    return list(dict.fromkeys(chosen))


def choose_camera(path: Path, found: Sequence[str], wanted: str | None, best: Sequence[str] | None = None) -> str:
    """The `wanted` topic, or else the only one of the `best`, which by default are told by their names."""
    if wanted:
        return choose(path, "image", found, [wanted])[0]
    chosen = list((cameras(found) if best is None else best) or found)
    if len(chosen) > 1:
        raise SeveralCameras(path, chosen)
    return chosen[0]


def choose_joints(path: Path, found: Sequence[str], wanted: Sequence[str]) -> list[str]:
    return choose(path, "joint", found, wanted) or list(filter(is_measured, found))


def is_measured(joint_topic: str) -> bool:
    """Targets are JointState messages too, but they are not where the joints are."""
    return not any(word in joint_topic for word in ("command", "target", "cmd"))


def is_position(column: str) -> bool:
    """Tables hold velocities and efforts beside the positions."""
    return not re.search(r"(^|[._/ ])(q?vel|velocity|velocities|efforts?|torques?)($|[._/ \[\d])", column.lower())


def info_topic(image_topic: str) -> str:
    """Where the camera's CameraInfo is: beside its images, except in a bag of RealSense Viewer."""
    if image_topic.endswith("/image/data"):
        return image_topic.removesuffix("image/data") + "info/camera_info"
    return camera_of(image_topic).rpartition("/")[0] + "/camera_info"


def is_rectified(image_topic: str) -> bool:
    return bool(re.search(r"(?<![a-z])rect", image_topic))


def _kind(camera: str) -> str:
    """The last part of the name that tells decides, and in it the first word, as in `aligned_depth_to_color`."""
    told = (word for part in reversed(re.split(r"[/.]", camera.lower())) if (word := _KIND.search(part)))
    word = next(told, None)
    return "depth" if word and word[1] else "infrared" if word and word[2] else "colour"
