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


def angles(recording):
    joints = (item for item in recording if isinstance(item, Joints))
    return [(j.stamp - START, j.names[0], np.degrees(j.positions).round().tolist()) for j in joints]


@pytest.mark.parametrize(
    "times", ["1800000000.070000", "0.000000 1800000000.070000", "1800000000.070000 1800000000.080000"]
)
def test_the_data_tell_what_an_empty_info_log_does_not(tmp_path, times):
    arm = dump(tmp_path / "icub/right_arm/state_o", "", "", "", [f"-1 {times} 10.0 20.0"])
    for folder in (camera(tmp_path / "icub/cam/right"), arm):
        (folder / "info.log").write_text("")
    recording = open_recording(tmp_path)
    assert angles(recording) == [(7 * 10**7, "r_shoulder_pitch", [10, 20])]
    assert recording.stamps() == [START, START + 10**8, START + 2 * 10**8]


def test_a_port_without_stamps_has_two_times_though_only_the_senders_was_asked_for(tmp_path):
    camera(tmp_path / "cam")
    dump(tmp_path / "arm", "/icub/left_arm/state:o", "Bottle", "tx", ["-1 0.000000 1800000000.070000 10.0 20.0"])
    assert angles(open_recording(tmp_path)) == [(7 * 10**7, "l_shoulder_pitch", [10, 20])]


@pytest.mark.parametrize(
    ("port", "payload", "first"),
    [
        ("/sim/rightArm", "10.0 20.0", "r_shoulder_pitch"),
        ("/robot/arm/encoders", "10.0 20.0", "arm_0"),
        ("/icub/head/stateExt:o", "(10.0 20.0) [ok] (0.0 0.0) [ok]", "neck_pitch"),
    ],
)
def test_encoders_on_other_ports(tmp_path, port, payload, first):
    camera(tmp_path / "cam")
    dump(tmp_path / "a", port, "Bottle", "rx", [f"7 1800000000.07 {payload}"])
    for name in ("right_arm/analog:o", "cartesianController/right_arm/state:o"):
        dump(tmp_path / name[:4], f"/icub/{name}", "Bottle", "rx", ["7 1800000000.07 1.0 2.0"])
    assert angles(open_recording(tmp_path)) == [(7 * 10**7, first, [10, 20])]


def test_a_port_that_may_be_anything_is_offered(tmp_path):
    camera(tmp_path / "cam")
    dump(tmp_path / "q", "/lab/out", "Bottle", "rx", ["7 1800000000.07 10.0"])
    with pytest.raises(InputError, match="--joint-topic: q"):
        open_recording(tmp_path).require_joints()
    assert angles(open_recording(tmp_path, joint_topic="q")) == [(7 * 10**7, "lab_0", [10])]


@pytest.mark.parametrize(("lines", "damage"), [(3, None), (5, "the video in cam is cut off")])
def test_a_dump_of_type_video_has_the_times_of_its_log(tmp_path, lines, damage):
    folder = dump(
        tmp_path / "cam", "/cam", "Image", "rx", [f"{n} 1800000000.{n * n:02} frame_{n:08}" for n in range(lines)]
    )
    writer = cv2.VideoWriter(str(folder / "video.mkv"), cv2.VideoWriter.fourcc(*"HFYU"), 25, (64, 48))
    for n in range(3):
        writer.write(np.full((48, 64, 3), 50 * n, np.uint8))
    writer.release()
    recording = open_recording(tmp_path)
    frames = [
        (step.frame.stamp - START, round(step.frame.image.mean() / 50)) for step in Reading(recording).steps("", 64)
    ]
    assert (frames, recording.damage) == ([(0, 0), (10**7, 1), (4 * 10**7, 2)], damage)


def test_an_eye_that_sends_raw_bayer_gets_its_colours(tmp_path):
    folder = dump(tmp_path / "cam", "/icub/cam/right", "Image", "rx", ["0 1800000000.0 00000000.pgm [mono]"])
    cv2.imwrite(str(folder / "00000000.pgm"), np.tile(np.uint8([[100, 220], [30, 100]]), (24, 32)))
    reading = Reading(open_recording(folder))
    assert [step.frame.image[9, 9].tolist() for step in reading.steps("", 64)] == [[30, 100, 220]]
    assert "raw Bayer" in reading.notes()[0]
