import json
import subprocess
from contextlib import closing
from xml.etree import ElementTree

import cv2
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from mil_hand_detection.config.robots import BabblingSettings, WorldSettings
from mil_hand_detection.data import SECOND, Joints
from mil_hand_detection.recordings import open_recording
from mil_hand_detection.recordings.images import decode_full
from mil_hand_detection.recordings.tables.labels import read_labels
from mil_hand_detection.robots.gazebo.description import write_description
from mil_hand_detection.robots.gazebo.segmentation import HAND, Segmentation
from mil_hand_detection.robots.gazebo.simulator import Simulator
from mil_hand_detection.robots.kinematics import hand_view


def record(*arguments):
    return subprocess.run(["mil-hand", "record", *map(str, arguments)], capture_output=True, text=True, timeout=900)


@pytest.mark.parametrize("arm", ["right", "left"])
def test_a_recording_agrees_with_its_truth_and_its_joints(tmp_path, arm):
    assert record(tmp_path, "--room", "plain", "--arm", arm, "--train", 90, "--test", 90, "--seed", 5).returncode == 0
    train, test = open_recording(tmp_path / "train"), open_recording(tmp_path / "test")
    assert (train.frame_count, test.frame_count, list(test.joint_topics)) == (90, 90, [])
    assert set(np.diff(train.stamps())) == {66 * SECOND // 1000} and train.camera_info().k[0] == 220

    joints = [item for item in train if type(item) is Joints]
    stamps, angles = [item.stamp for item in joints], np.array([item.positions for item in joints])
    columns = [joints[0].names.index(name) for name in BabblingSettings(arm=arm).ranges()]
    poses = np.array([np.interp(train.stamps(), stamps, angles[:, column]) for column in columns]).T
    offsets = hand_view(poses[:, :4], poses[:, 4:], arm).offset
    labels = read_labels(tmp_path / "labels.csv", train)
    assert {label.present for label in labels.values()} == {True, False}
    assert all(label.present == (offsets[index] < 1.05) for index, label in labels.items())

    truth = read_labels(tmp_path / "truth.csv", test)
    shown = [(shot, truth[shot.index]) for shot in test.shots() if shot.index in truth and truth[shot.index].present]
    assert len(shown) > 10
    for shot, known in shown:  # In the plain room, the only black thing is the hand.
        y, x = np.nonzero(decode_full(shot.message).max(axis=2) < 60)
        assert np.hypot(np.median(x) - known.place[0], np.median(y) - known.place[1]) < 30
        mask = cv2.imread(str(tmp_path / "masks" / f"{shot.index:06d}.png"), cv2.IMREAD_UNCHANGED)
        assert mask.shape == (240, 320) and (mask[y, x] > 0).mean() > 0.95 and (mask[y, x] == HAND).mean() > 0.5
        assert np.argwhere(mask == HAND).mean(axis=0)[::-1] == pytest.approx(known.place[:2], abs=0.1)
    assert len(list((tmp_path / "masks").iterdir())) == 90


def link_pose(urdf, link, angles):
    """In the root link, as a 4x4 matrix."""
    if link == "root_link":
        return np.eye(4)
    joint = urdf.find(f"joint/child[@link='{link}']/..")

    def vector(tag, key):
        return np.array(joint.find(tag).get(key).split(), float)

    turn = Rotation.from_euler("xyz", vector("origin", "rpy"))
    if joint.get("type") != "fixed":
        turn *= Rotation.from_rotvec(vector("axis", "xyz") * angles[joint.get("name")])
    return link_pose(urdf, joint.find("parent").get("link"), angles) @ matrix(turn, vector("origin", "xyz"))


def matrix(rotation, translation):
    return np.block([[rotation.as_matrix(), np.reshape(translation, (3, 1))], [np.eye(4)[3:]]])


@pytest.mark.parametrize(("side", "arm", "hand"), [("right", 1, 2), ("left", 3, 4)])
def test_the_urdf_and_the_cameras_pose_put_the_fingertips_on_their_mask(tmp_path, side, arm, hand):
    """The right arm is in view, as the one that the truth is about and as the other."""
    world = WorldSettings(room="plain", width=640, arm=side)
    with closing(Simulator(world)) as simulator:
        write_description(tmp_path, simulator.urdf, world)
        simulator.segment(True)
        pose = np.radians([-21, 3, -19, -7, -56, 59, 56, 74, 55, -34, 4])
        simulator.command(dict(zip(BabblingSettings().ranges(), pose, strict=True)))
        images = []
        while not images or images[-1].stamp < SECOND:
            joints = simulator.tick()
            images += simulator.segmentations()
    mask = Segmentation.from_labels(images[-1].image, world.size).mask
    urdf, camera = ElementTree.parse(tmp_path / "robot.urdf"), json.loads((tmp_path / "camera.json").read_text())
    assert {joint.get("name") for joint in urdf.iterfind("joint[@type='revolute']")} == set(joints.names)

    angles = dict(zip(joints.names, joints.positions, strict=True))
    mounting = matrix(Rotation.from_quat(camera["rotation_xyzw"]), camera["translation"])
    to_camera = np.linalg.inv(link_pose(urdf, camera["parent_frame"], angles) @ mounting)
    links = {f"r_hand_{finger}_tip": hand for finger in ("index", "middle", "ring", "little")} | {"r_forearm": arm}
    for link, label in links.items():
        x, y, z = np.reshape(camera["k"], (3, 3)) @ (to_camera @ link_pose(urdf, link, angles))[:3, 3]
        assert mask[round(y / z), round(x / z)] == label


def test_a_seed_gives_the_same_recording_as_bags_and_as_videos(tmp_path):
    bags, videos = tmp_path / "bags", tmp_path / "videos"
    for options in ([bags], [videos, "--video"]):
        assert record(*options, "--train", 60, "--test", 1).returncode == 0
    for name in ("labels.csv", "truth.csv", "masks/000000.png", "robot.urdf", "camera.json"):
        assert (bags / name).read_bytes() == (videos / name).read_bytes()
    for one, other in zip(*(open_recording(folder / "train").shots() for folder in (bags, videos)), strict=True):
        assert np.abs(decode_full(one.message).astype(int) - decode_full(other.message)).mean() < 8


def test_it_never_writes_over_a_recording(tmp_path):
    (tmp_path / "truth.csv").write_text("mine")
    result = record(tmp_path)
    assert result.returncode == 1 and "not empty" in result.stderr and (tmp_path / "truth.csv").read_text() == "mine"
