"""Bags of every kind, made by other people's writers."""

from pathlib import Path

import mcap.writer
import numpy as np
import pytest
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

START, PERIOD = 1_700_000_000 * 10**9, 66_666_667
IMAGE, JOINTS = "sensor_msgs/msg/Image", "sensor_msgs/msg/JointState"
ROI = "sensor_msgs/msg/RegionOfInterest"
DEFINITIONS = {
    "foxglove_msgs/msg/CompressedVideo": "builtin_interfaces/Time timestamp; "
    "string frame_id; uint8[] data; string format",
    "ffmpeg_image_transport_msgs/msg/FFMPEGPacket": "std_msgs/Header header; int32 width; int32 height; "
    "string encoding; uint64 pts; uint8 flags; bool is_bigendian; uint8[] data",
}


class Bags:
    """A message is (topic, time of recording, stamp, content): a picture, positions by name, or (type, *fields)."""

    def __init__(self, folder):
        self.folder = folder

    @staticmethod
    def picture(number):
        return np.random.default_rng(number).integers(0, 32, (48, 64, 3), np.uint8)

    def messages(self, frames=12):
        """Each frame is followed by two joint states."""
        messages = []
        for n in range(frames):
            time = START + n * PERIOD
            messages.append(("/eye/image", time, time, self.picture(n)))
            messages += [("/joint_states", time + k, time + k, {"r_elbow": n / 10}) for k in (10**7, 4 * 10**7)]
        return messages

    def write(self, kind, messages, name="bag"):
        """`kind` is container[-compression]."""
        container, _, compression = kind.partition("-")
        ros1 = container in ("ros1", "ros1mcap")
        store = get_typestore(Stores.ROS1_NOETIC if ros1 else Stores.ROS2_JAZZY)
        records = [(topic, time, *_serialised(store, ros1, stamp, content)) for topic, time, stamp, content in messages]
        if container in ("ros1mcap", "foxglove"):
            return _write_mcap(self.folder / f"{name}.mcap", records, ros1, compression)
        if ros1:
            writer = rosbag1.Writer(self.folder / f"{name}.bag")
            writer.chunk_threshold = 50_000
            if compression:
                writer.set_compression(writer.CompressionFormat[compression.upper()])
        else:
            writer = rosbag2.Writer(
                self.folder / name, version=8, storage_plugin=rosbag2.StoragePlugin[container.upper()]
            )
            if compression:
                writer.set_compression(rosbag2.CompressionMode[compression.upper()], rosbag2.CompressionFormat.ZSTD)
        connections = {}
        with writer:
            for topic, time, kind, data in records:
                if topic not in connections:
                    connections[topic] = writer.add_connection(topic, kind, typestore=store)
                writer.write(connections[topic], time, data)
        return Path(writer.path)

    @staticmethod
    def file_of(bag):
        return bag if bag.is_file() else next(file for file in bag.iterdir() if file.name != "metadata.yaml")


def _serialised(store, ros1, stamp, content):
    if isinstance(content, bytes):
        return IMAGE, content
    time = store.types["builtin_interfaces/msg/Time"](*divmod(stamp, 10**9))
    header = store.types["std_msgs/msg/Header"](*([0] if ros1 else []), time, "eye")
    lead = [header]
    if isinstance(content, tuple):
        kind, *fields = content
        if kind in DEFINITIONS:
            store.register(get_types_from_msg(DEFINITIONS[kind].replace("; ", "\n"), kind))
        fields = [store.types[ROI](*field) if isinstance(field, tuple) else field for field in fields]
        lead = [] if kind.endswith("String") else [time, "eye"] if kind.startswith("foxglove") else [header]
    elif isinstance(content, dict):
        positions = np.array([value for value in content.values() if value is not None], float)
        kind, fields = JOINTS, (list(content), positions, np.full(len(positions), np.nan), np.empty(0))
    else:
        kind, fields = IMAGE, (*content.shape[:2], "bgr8", 0, 3 * content.shape[1], content.ravel())
    return kind, bytes((store.serialize_ros1 if ros1 else store.serialize_cdr)(store.types[kind](*lead, *fields), kind))


def _write_mcap(path, records, ros1, compression):
    chunked = compression != "unchunked"
    packing = mcap.writer.CompressionType[compression.upper() if compression and chunked else "NONE"]
    with path.open("wb") as file:
        writer = mcap.writer.Writer(file, chunk_size=50_000, compression=packing, use_chunking=chunked)
        writer.start("ros1" if ros1 else "ros2")
        channels = {}
        for topic, time, kind, data in records:
            if topic not in channels:
                name = kind.replace("/msg/", "/") if ros1 else kind
                schema = writer.register_schema(name, "ros1msg" if ros1 else "ros2msg", b"")
                channels[topic] = writer.register_channel(topic, "ros1" if ros1 else "cdr", schema)
            writer.add_message(channels[topic], time, data, time)
        writer.finish()
    return path


@pytest.fixture
def bags(tmp_path):
    return Bags(tmp_path)
