"""The two forms in which a recording is written, and its tables and masks."""

import csv
import gzip
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from mil_hand_detection.config.robots import CAMERA_INFO, IMAGE, JOINTS, WorldSettings
from mil_hand_detection.data import SECOND, Image, Joints
from mil_hand_detection.recordings.stamps import format_stamp
from mil_hand_detection.robots.gazebo.simulator import StampedImage
from mil_hand_detection.robots.gazebo.world import camera_info
from mil_hand_detection.robots.icub import CAMERA_FRAME

TOPICS = {"CompressedImage": f"{IMAGE}/compressed", "CameraInfo": CAMERA_INFO, "JointState": JOINTS}
JPEG_QUALITY = 92
VIDEO_QUALITY = 20
"""H.264's constant rate factor."""


@contextmanager
def table(path: Path, columns: Sequence[str]) -> Iterator[Any]:
    with (gzip.open if path.suffix == ".gz" else open)(path, "wt", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(columns)
        yield writer


def write_mask(folder: Path, frame: int, mask: Image) -> None:
    folder.mkdir(exist_ok=True)
    (folder / f"{frame:06d}.png").write_bytes(cv2.imencode(".png", mask)[1].tobytes())


def write_bag(path: Path, items: Iterable[StampedImage | Joints], world: WorldSettings) -> None:
    """A rosbag2 in MCAP with JPEG images, the camera's calibration and the joints."""
    from rosbags.rosbag2 import StoragePlugin, Writer
    from rosbags.typesys import Stores, get_typestore

    store = get_typestore(Stores.ROS2_JAZZY)
    types: dict[str, Any] = {name.rpartition("/")[2]: kind for name, kind in store.types.items()}
    connections: dict[str, Any] = {}

    def write(kind: str, stamp: int, frame: str, **fields: Any) -> None:
        message = types[kind](types["Header"](types["Time"](*divmod(stamp, SECOND)), frame), **fields)
        if kind not in connections:
            connections[kind] = bag.add_connection(TOPICS[kind], message.__msgtype__, typestore=store)
        bag.write(connections[kind], stamp, store.serialize_cdr(message, message.__msgtype__))

    whole = {"binning_x": 0, "binning_y": 0, "roi": types["RegionOfInterest"](0, 0, 0, 0, False)}
    with Writer(path, version=8, storage_plugin=StoragePlugin.MCAP) as bag:
        for item in items:
            if isinstance(item, Joints):
                unknown = {"velocity": np.empty(0), "effort": np.empty(0)}
                write("JointState", item.stamp, "", name=list(item.names), position=item.positions, **unknown)
            else:
                jpeg = cv2.imencode(".jpg", item.image, [cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY])[1].ravel()
                write("CameraInfo", item.stamp, CAMERA_FRAME, **camera_info(world.size), **whole)
                write("CompressedImage", item.stamp, CAMERA_FRAME, format="bgr8; jpeg compressed bgr8", data=jpeg)


def write_video(path: Path, items: Iterable[StampedImage | Joints], world: WorldSettings) -> None:
    """A folder with video.mp4, the frames' stamps and the joints: about a tenth of a bag's size."""
    import av

    path.mkdir()
    joints = []
    with av.open(str(path / "video.mp4"), "w") as video, table(path / "frames.csv", ["stamp"]) as stamps:
        options = {"crf": str(VIDEO_QUALITY), "preset": "slow", "threads": "1"}
        stream = video.add_stream("libx264", Fraction(SECOND, world.period), options)
        stream.width, stream.height = world.size
        for item in items:
            if isinstance(item, Joints):
                joints.append(item)
            else:
                stamps.writerow([format_stamp(item.stamp)])
                video.mux(stream.encode(av.VideoFrame.from_ndarray(item.image, "bgr24")))
        video.mux(stream.encode())
    if joints:
        with table(path / "joints.csv.gz", ["stamp", *joints[0].names]) as rows:
            rows.writerows([format_stamp(j.stamp), *(j.positions.round(4) + 0.0).tolist()] for j in joints)
