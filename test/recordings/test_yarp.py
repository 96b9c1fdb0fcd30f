import math

import cv2
import numpy as np
import pytest

from mil_hand_detection.data import Joints
from mil_hand_detection.errors import InputError
from mil_hand_detection.reading import Reading
from mil_hand_detection.recordings import open_recording

START = 1_800_000_000 * 10**9


def dump(folder, port, kind, stamp, lines):
    folder.mkdir(parents=True)
    (folder / "info.log").write_text(f"Type: {kind};\nStamp: {stamp};\n[1799999999.5] {port} [connected]\n")
    (folder / "data.log").write_text("".join(f"{line}\n" for line in lines))
    return folder


def camera(folder, port="/icub/cam/right"):
    lines = [f"-1 1800000000.{n}00000 1800000000.{n}50000 {n:08}.ppm [rgb]" for n in range(3)]
    dump(folder, port, "Image", "tx+rx", lines)
    for n in range(3):
        cv2.imwrite(str(folder / f"{n:08}.ppm"), np.full((48, 64, 3), (n, 100, 200), np.uint8))
    return folder


def test_encoders_get_the_icubs_names_and_become_radians(tmp_path):
    camera(tmp_path / "dump" / "cam")
    dump(tmp_path / "dump" / "a", "/icubSim/right_arm/state:o", "Bottle", "rx", ["7 1800000000.07" + " 90.0" * 16])
    dump(
        tmp_path / "dump" / "b",
        "/icub/head/state:o",
        "Bottle",
        "tx+rx",
        ["7 1800000000.16 1800000000.17 -180 0 0 0 0 0"],
    )
    dump(tmp_path / "dump" / "c", "/icub/inertial", "Bottle", "rx", ["7 1800000000.07 1 2 3"])
    items = list(open_recording(tmp_path))
    assert [(item.stamp - START) // 10**7 for item in items] == [0, 7, 10, 16, 20]
    arm, head = (dict(zip(j.names, j.positions, strict=True)) for j in items if isinstance(j, Joints))
    assert (len(arm), arm["r_elbow"], head["neck_pitch"]) == (16, math.pi / 2, -math.pi)


def test_several_cameras_are_chosen_by_folder_or_port(tmp_path):
    camera(tmp_path / "right")
    camera(tmp_path / "left", "/icub/cam/left")
    with pytest.raises(InputError, match="--image-topic: left, right"):
        open_recording(tmp_path)
    for name, folder in (("/icub/cam/left", "left"), ("left", "left"), ("/icub/cam/right", "right")):
        assert open_recording(tmp_path, name).image_topic == folder


def test_a_dump_that_lost_power_gives_its_whole_frames(tmp_path):
    folder = camera(tmp_path / "cam")
    with (folder / "data.log").open("a") as log:
        log.write("-1 1800000000.3 1800000")
    (folder / "00000002.ppm").write_bytes((folder / "00000002.ppm").read_bytes()[:999])
    reading = Reading(open_recording(folder))
    assert [step.frame.image[0, 0].tolist() for step in reading.steps("", 64)] == [[0, 100, 200], [1, 100, 200]]
    assert reading.skipped == 1
    assert "cut off" in reading.notes()[0]
