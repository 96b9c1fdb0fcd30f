"""The parts of the Gazebo world that need no Gazebo."""

import math
from pathlib import Path
from xml.etree import ElementTree

import cv2
import numpy as np
import pytest

from mil_hand_detection.config.robots import WorldSettings
from mil_hand_detection.robots.gazebo import segmentation
from mil_hand_detection.robots.gazebo.room import REACH, TABLE, room_visuals
from mil_hand_detection.robots.gazebo.segmentation import Segmentation
from mil_hand_detection.robots.gazebo.textures import PATTERNS, texture
from mil_hand_detection.robots.gazebo.world import camera_info, write_world


def world(folder, **values):
    robot = ElementTree.fromstring("<model name='icub'><link name='eyes_tilt_frame'/></model>")
    return ElementTree.parse(write_world(WorldSettings(**values), robot, folder))


def test_the_cameras_share_the_focal_length_of_a_real_eye(tmp_path):
    cameras = world(tmp_path, room="plain", width=640).findall(".//link[@name='eyes_tilt_frame']/sensor/camera")
    focal = [int(c.findtext("image/width")) / 2 / math.tan(float(c.findtext("horizontal_fov")) / 2) for c in cameras]
    assert focal == pytest.approx([440, 440]) and camera_info((640, 480))["k"][0] == 440
    assert not list(tmp_path.glob("*.png"))


def test_the_cluttered_room_has_its_textures_whatever_the_folder_is_called(tmp_path):
    (folder := tmp_path / "a & <b>").mkdir()
    pictures = [Path(element.text) for element in world(folder).iter("albedo_map")]
    assert len(pictures) > 40 and all(path.parent == folder and path.exists() for path in pictures)


@pytest.mark.parametrize("kind", PATTERNS)
def test_textures_follow_the_seed_and_have_detail(kind):
    first, again, other = (texture(kind, np.random.default_rng(seed)) for seed in (1, 1, 2))
    assert (first == again).all() and (first != other).any()
    assert cv2.Laplacian(first, cv2.CV_32F).std() > 1


def test_rooms_differ_by_seed_and_nothing_stands_within_reach():
    rooms = [room_visuals(True, np.random.default_rng(seed)) for seed in range(5)]
    assert len({tuple(room) for room in rooms}) == 5
    standing = [visual for room in rooms for visual in room if visual.centre[2] > TABLE + 0.02]
    assert standing and all(math.hypot(*visual.centre[:2]) > REACH for visual in standing)


@pytest.mark.parametrize("multiple", [1, 2])
@pytest.mark.parametrize(("left", "present"), [(100, True), (-10, True), (-25, None), (-40, False)])
def test_presence_goes_by_the_share_of_the_hand_in_view(left, present, multiple):
    hand = np.zeros(segmentation.SIZE[::-1], np.uint8)
    hand[64 + 50 : 64 + 70, 64 + left : 64 + left + 40] = segmentation.HAND
    hand[64 + 70 :, :200], hand[:90] = segmentation.ARM, segmentation.OTHER_HAND
    known = Segmentation.from_labels(np.kron(hand, np.ones((multiple, multiple), np.uint8)), (640, 480))
    assert known.present is present and known.row()[0] == {True: "1", None: "", False: "0"}[present]
    if left == 100:
        assert known.row() == ["1", "239.5", "119.5", "200", "100", "279", "139"]
        assert known.on_hand((200.2, 139.4)) and not known.on_hand((199, 120)) and not known.on_hand((1000, -5))


def test_no_hand_is_absent():
    assert Segmentation.from_labels(np.zeros(segmentation.SIZE[::-1], np.uint8), (320, 240)).row() == ["0", *[""] * 6]
