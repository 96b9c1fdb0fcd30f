"""Bags, LeRobot datasets, yarpdatadumper folders, videos and image folders as one stream of pictures and joints."""

from collections.abc import Sequence
from pathlib import Path

from mil_hand_detection.errors import InputError
from mil_hand_detection.recordings.bags.files import BAG_NAME, is_bag
from mil_hand_detection.recordings.image_names import natural
from mil_hand_detection.recordings.media import IMAGE_SUFFIXES, ImageFolder, MediaOptions, Video
from mil_hand_detection.recordings.recording import Recording, Shot
from mil_hand_detection.recordings.yarp import YarpDump, dump_folders

__all__ = ["Recording", "Shot", "could_be_recording", "open_recording"]

VIDEO_SUFFIXES = (".mp4", ".m4v", ".mov", ".avi", ".mkv", ".webm", ".mpg", ".mpeg", ".ts", ".ogv", ".wmv", ".mjpeg")
_DATASET_INFO = Path("meta", "info.json")


def open_recording(
    path: str | Path,
    image_topic: str | None = None,
    joint_topic: str | Sequence[str] | None = None,
    joints: Path | None = None,
    fps: float | None = None,
    episodes: str | None = None,
) -> Recording:
    """Open a recording of any kind.

    The topics choose among those of a bag, the columns of a dataset or the dumps of YARP; by default all joint topics
    are merged. `joints`, a table, and `fps`, which sets the frames' stamps, are for a video or a folder of images.
    `episodes`, such as "0,2,5-9", are for a dataset.
    """
    path = Path(path)
    if not path.exists():
        raise InputError(f"there is no recording {path}")
    if path.name == "metadata.yaml":
        path = path.parent
    elif path.parts[-2:] == _DATASET_INFO.parts:
        path = path.parent.parent
    topics = [joint_topic] if isinstance(joint_topic, str) else list(joint_topic or ())

    recording: Recording | None
    if (path / _DATASET_INFO).is_file():
        from mil_hand_detection.recordings.lerobot.dataset import Dataset

        recording = Dataset(path, image_topic, topics, episodes)
    elif episodes:
        raise InputError(f"--episodes is for a LeRobot dataset, and {path} has no {_DATASET_INFO}")
    else:
        recording = _with_topics(path, image_topic, topics)
    if recording and (joints or fps):
        raise InputError(f"--joints and --fps are for a video or a folder of images, not for a {recording.kind}")
    return recording or _media(path, image_topic, MediaOptions(joints, topics, fps))


def could_be_recording(path: Path) -> bool:
    named = BAG_NAME.fullmatch(path.name) or path.suffix.lower() in VIDEO_SUFFIXES
    return bool(named) or path.name in ("metadata.yaml", _DATASET_INFO.name) or path.is_dir() or is_bag(path)


def _with_topics(path: Path, image_topic: str | None, joint_topics: list[str]) -> Recording | None:
    files = _listing(path) if path.is_dir() else [path]
    if bags := [file for file in files if BAG_NAME.fullmatch(file.name) or (file == path and is_bag(file))]:
        from mil_hand_detection.recordings.bags.rosbag import Rosbag

        return Rosbag(path, bags, image_topic, joint_topics)
    if path.is_dir() and (folders := dump_folders(path)):
        return YarpDump(path, folders, image_topic, joint_topics)
    return None


def _media(path: Path, image_topic: str | None, options: MediaOptions) -> Recording:
    from mil_hand_detection.recordings.video import is_overlay

    folder = path if path.is_dir() else path.parent
    files = _listing(folder)
    videos = [file for file in files if file.suffix.lower() in VIDEO_SUFFIXES]
    if path.is_dir() or len(videos) > 1:
        videos = [video for video in videos if not is_overlay(video)]
    images = [file for file in files if file.suffix.lower() in IMAGE_SUFFIXES]
    if not path.is_dir():
        if path.suffix.lower() in VIDEO_SUFFIXES:  # Beside several videos, a table could belong to any.
            return Video(path, folder if videos == [path] else None, options)
    elif videos and len(videos) + (len(images) > 1) > 1:
        raise InputError(f"{path} holds several recordings; name the video: {', '.join(v.name for v in videos)}")
    elif videos:
        return Video(videos[0], folder, options)
    elif images:
        return ImageFolder(path, images, image_topic, options)
    inner = sorted(str(item) for item in path.iterdir() if item.is_dir())[:5] if path.is_dir() else []
    hint = f"; did you mean {' or '.join(inner)}?" if inner else ""
    raise InputError(
        f"{path} is not a bag, a LeRobot dataset, a yarpdatadumper folder, a video or a folder of images{hint}"
    )


def _listing(folder: Path) -> list[Path]:
    """Files that are not hidden, with part_2 before part_10."""
    files = (file for file in folder.iterdir() if not file.name.startswith(".") and file.is_file())
    return sorted(files, key=lambda file: natural(file.name))
