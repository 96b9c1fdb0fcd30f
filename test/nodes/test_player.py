import numpy as np
import pytest
from rosbags import rosbag1
from rosbags.typesys import Stores, get_typestore
from sensor_msgs.msg import CameraInfo, Image

from mil_hand_detection.recordings import open_recording
from mil_hand_detection.recordings.stamps import header_stamp

pytestmark = pytest.mark.ros


def test_a_ros_1_bags_calibration_is_replayed_whole(client, tmp_path):
    store = get_typestore(Stores.ROS1_NOETIC)
    types = {name.rpartition("/")[2]: kind for name, kind in store.types.items()}
    header = types["Header"](0, store.types["builtin_interfaces/msg/Time"](5, 0), "eye")
    arrays, roi = [np.arange(float(n)) for n in (5, 9, 9, 12)], types["RegionOfInterest"](1, 2, 3, 4, True)
    messages = {
        "/eye/camera_info": types["CameraInfo"](header, 48, 64, "plumb_bob", *arrays, 2, 2, roi),
        "/eye/image": types["Image"](header, 2, 2, "mono8", 0, 2, np.zeros(4, np.uint8)),
    }
    with rosbag1.Writer(tmp_path / "old.bag") as bag:
        for topic, message in messages.items():
            kind = message.__msgtype__
            bag.write(bag.add_connection(topic, kind, typestore=store), 1, store.serialize_ros1(message, kind))
    with (
        client.listening(Image, "/eye/image"),
        client.listening(CameraInfo, "/eye/camera_info") as infos,
        client.player(open_recording(tmp_path / "old.bag")) as player,
    ):
        info = client.until(lambda: player.play() or infos, "the calibration")[0]
    assert (list(info.k), info.binning_x, info.roi.y_offset, info.roi.width) == (list(range(9)), 2, 2, 4)


def test_a_dataset_is_replayed_with_its_gaps_in_the_stamps(client, lerobot):
    dataset = open_recording(lerobot([np.zeros((64, 64, 3), np.uint8)] * 4, [[0]] * 4, (2, 2)))
    with client.listening(Image, "/top") as images, client.player(dataset) as player:
        player.play()
        client.until(lambda: len(images) == 4, "the frames")
    assert [header_stamp(image) // 10**8 for image in images] == [0, 1, 110, 111]
