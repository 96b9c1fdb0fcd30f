import gzip
import math

import av
import cv2
import numpy as np
import pytest

from mil_hand_detection.data import Joints
from mil_hand_detection.errors import InputError
from mil_hand_detection.reading import Reading
from mil_hand_detection.recordings import open_recording
from mil_hand_detection.recordings.images import decode_full
from mil_hand_detection.recordings.video import VideoWriter, is_overlay

TENTH = 10**8


def images(folder, names):
    for shade, name in enumerate(names):
        cv2.imwrite(str(folder / name), np.full((24, 32, 3), 10 * shade, np.uint8))
    return folder


def video(path, frames=20, codec="mjpeg"):
    with av.open(str(path), "w") as container:
        stream = container.add_stream(codec, 10)
        encoder = stream.codec_context
        encoder.width, encoder.height, encoder.pix_fmt = 64, 48, "yuvj420p" if codec == "mjpeg" else "yuv420p"
        for n in range(frames):
            noise = np.random.default_rng(n).integers(-4, 5, (48, 64, 3)) if codec == "mjpeg" else np.zeros((48, 64, 3))
            container.mux(stream.encode(av.VideoFrame.from_ndarray((10 * n + 5 + noise).astype(np.uint8), "bgr24")))
        container.mux(stream.encode())
    return path


def shades(recording):
    return [int(decode_full(shot.message).mean() + 1) // 10 for shot in recording.shots()]


def joints(recording):
    return [(item.stamp, item.names, item.positions.tolist()) for item in recording if isinstance(item, Joints)]


def test_images_go_by_the_numbers_in_their_names(tmp_path):
    (tmp_path / "._f1.png").write_text("left by macOS")
    recording = open_recording(images(tmp_path, ["f1.png", "f2.JPG", "f10.bmp"]), fps=10)
    assert shades(recording) == [0, 1, 2]
    assert recording.stamps() == [0, TENTH, 2 * TENTH]


@pytest.mark.parametrize("names", [("1700000000.25", "1700000000.5"), ("c1700000000250000000", "c1700000000500000000")])
def test_names_that_are_dates_are_stamps(tmp_path, names):
    recording = open_recording(images(tmp_path, [f"{name}.png" for name in names]))
    assert recording.stamps() == [1700000000_250000000, 1700000000_500000000]
    assert shades(recording) == [0, 1]


@pytest.mark.parametrize(("name", "codec"), [("v.mp4", "libx264"), ("v.avi", "mjpeg"), ("v.mkv", "mpeg4")])
def test_a_video_has_its_own_times(tmp_path, name, codec):
    for path in (video(tmp_path / name, codec=codec), tmp_path):
        recording = open_recording(path)
        assert shades(recording) == list(range(20))
        assert recording.stamps() == [n * TENTH for n in range(20)]
        assert recording.damage is None


@pytest.mark.parametrize("name", ["v.avi", "v.mkv"])
def test_a_cut_video_gives_its_whole_frames_and_says_so(tmp_path, name):
    path = video(tmp_path / name)
    with av.open(str(path)) as container:
        cut = [packet.pos for packet in container.demux()][10] + 40
    path.write_bytes(path.read_bytes()[:cut])
    recording = open_recording(path)
    assert shades(recording) == list(range(10))
    assert "cut off" in recording.damage


def test_an_mp4_without_its_index_is_explained(tmp_path):
    path = video(tmp_path / "v.mp4", codec="libx264")
    path.write_bytes(path.read_bytes()[:500])
    with pytest.raises(InputError, match="no index"):
        open_recording(path)


@pytest.mark.parametrize(
    "table",
    [
        "stamp,r_elbow,Neck\n0,0.5,1\n0.1,0.25,2\n",
        "\ufeffArm log\r\n\r\nTime (s);r_elbow;Neck;\r\n0;0,5;1;\r\n;;;\r\n0,1;0,25;2;\r\n",
        "stamp_ms,r_elbow,Neck\n0,0.5,1\n100,0.25,2\n",
        "r_elbow,Neck,timestamp\n0.5,1,0\n0.25,2,100000000\n",
        "frame,r_elbow,Neck,Remarks\n0,0.5,1,\n1,0.25,2,checked\n",
    ],
)
def test_joints_come_from_the_table_beside_the_video(tmp_path, table):
    with gzip.open(tmp_path / "joints.csv.gz", "wt", encoding="utf-8", newline="") as file:
        file.write(table)
    recording = open_recording(video(tmp_path / "v.avi", 3))
    assert joints(recording) == [(0, ("r_elbow", "Neck"), [0.5, 1]), (TENTH, ("r_elbow", "Neck"), [0.25, 2])]
    assert [type(item).__name__ for item in recording] == ["Joints", "Shot", "Joints", "Shot", "Shot"]


def test_degrees_and_blanks(tmp_path):
    (tmp_path / "arm.csv").write_text("stamp,r_elbow (deg),neck\n0,90,\n")
    ((_, names, positions),) = joints(open_recording(video(tmp_path / "v.avi", 1), joints=tmp_path / "arm.csv"))
    assert names == ("r_elbow", "neck")
    assert positions == pytest.approx([math.pi / 2, math.nan], nan_ok=True)


def test_joints_on_another_clock_need_the_frames_stamps(tmp_path):
    video(tmp_path / "v.avi", 2)
    (tmp_path / "joints.csv").write_text("stamp,a\n1700000000.0,1\n")
    with pytest.raises(InputError, match=r"frames\.csv"):
        joints(open_recording(tmp_path))
    (tmp_path / "frames.csv").write_text("stamp\n1700000000.000000001\n1700000000.1\n")
    assert [item.stamp - 17 * 10**17 for item in open_recording(tmp_path)] == [0, 1, TENTH]
    (tmp_path / "frames.csv").write_text("stamp\n1700000000\n")
    with pytest.raises(InputError, match=r"has 1 stamps, but .* has 2 frames"):
        open_recording(tmp_path)


@pytest.mark.parametrize(("table", "fps", "fix"), [("0,1\n0.1,1\n", None, "--fps"), ("0,1\n20,1\n", 10, "stamp_ms")])
def test_times_are_not_guessed(tmp_path, table, fps, fix):
    (tmp_path / "joints.csv").write_text(f"stamp,a\n{table}")
    with pytest.raises(InputError, match=fix):
        joints(open_recording(images(tmp_path, ["0.png", "1.png"]), fps=fps))


def test_one_table_is_not_shared_by_two_videos(tmp_path):
    (tmp_path / "joints.csv").write_text("stamp,a\n0,1\n")
    video(tmp_path / "train.avi", 1)
    assert open_recording(video(tmp_path / "test.avi", 1)).joint_topics == []
    with pytest.raises(InputError, match=r"name the video: test\.avi, train\.avi"):
        open_recording(tmp_path)


def test_an_overlay_is_h264_of_one_size_and_is_never_taken_for_the_recording(tmp_path):
    with (tmp_path / "overlay.mp4").open("wb") as file:
        writer = VideoWriter(file, 15)
        for shape in ((47, 63, 3), (47, 63, 3), (96, 128, 3)):
            writer.write(np.full(shape, (200, 100, 30), np.uint8))
        writer.close()
    with av.open(str(tmp_path / "overlay.mp4")) as container:
        stream = container.streams.video[0]
        assert (stream.codec_context.name, stream.codec_context.pix_fmt, stream.average_rate) == ("h264", "yuv420p", 15)
    steps = list(Reading(open_recording(tmp_path / "overlay.mp4")).steps("", 64))
    assert [step.frame.size for step in steps] == [(64, 48)] * 3
    assert steps[2].frame.image[20, 20] == pytest.approx((200, 100, 30), abs=5)
    assert not is_overlay(video(tmp_path / "v.avi", 5))
    assert open_recording(tmp_path).frame_count == 5


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("quarters", range(4))
def test_a_video_is_turned_as_players_turn_it(tmp_path, quarters, mirrored):
    stored = np.zeros((48, 64, 3), np.uint8)
    stored[:16, :16] = 255
    with av.open(str(tmp_path / "phone.mp4"), "w") as container:
        stream = container.add_stream("libx264", 10)
        if not hasattr(stream, "set_display_rotation"):
            pytest.skip("this version of PyAV cannot write the flag")
        stream.codec_context.width, stream.codec_context.height = 64, 48
        stream.set_display_rotation(90 * quarters, hflip=mirrored)
        container.mux([*stream.encode(av.VideoFrame.from_ndarray(stored, "bgr24")), *stream.encode()])
    (shot,) = open_recording(tmp_path).shots()
    shown = np.rot90(stored, quarters)[:, :: -1 if mirrored else 1]
    assert np.array_equal(decode_full(shot.message) > 127, shown > 127)


TIMES = [5 * 10**9 + n * 66_700_000 for n in range(24)]
EPOCH = 1_700_000_000 * 10**9
NAMED = {
    "decimal seconds": (lambda ns: f"{ns / 1e9:g}", 0),
    "decimal seconds after a word and a count": (lambda ns: f"cam2_{ns // 10**7}_t{ns / 1e9:g}s", 0),
    "a date with its zeros left off": (lambda ns: str(ns / 10**9), EPOCH),
    "unpadded nanoseconds": (lambda ns: "image_{}.{}".format(*divmod(ns, 10**9)), 0),
    "a date with unpadded nanoseconds": (lambda ns: "{}.{}".format(*divmod(ns, 10**9)), EPOCH),
    "the same with an underscore": (lambda ns: "{}_{}".format(*divmod(ns, 10**9)), EPOCH),
    "unpadded microseconds": (lambda ns: "{}.{}".format(*divmod(ns // 1000, 10**6)), EPOCH),
}


@pytest.mark.parametrize(("name", "start"), NAMED.values(), ids=NAMED)
def test_names_that_are_times_give_the_order_and_the_stamps(tmp_path, name, start):
    recording = open_recording(images(tmp_path, [f"{name(start + ns)}.png" for ns in TIMES]))
    assert shades(recording) == list(range(24))
    assert recording.stamps() == [start + ns for ns in TIMES]


@pytest.mark.parametrize(
    "names",
    [
        [f"take1.{n}" for n in range(12)],
        [f"take2.{n:04}" for n in range(12)],
        [f"1700000000_{n}" for n in range(12)],
        ["10-04-59.500", "10-04-59.900", "10-05-00.300"],
        ["IMG_1", "IMG_2", "wall", "window"],
    ],
)
def test_other_names_give_only_the_order(tmp_path, names):
    recording = open_recording(images(tmp_path, [f"{name}.png" for name in names]))
    assert shades(recording) == list(range(len(names)))
    assert recording.stamps()[1] == 66_666_667


@pytest.mark.parametrize(
    ("colour", "depth", "kind"),
    [
        ("{}_color.jpg", "{}_depth.png", np.uint16),
        ("{}.jpg", "{}.png", np.uint16),
        ("rgb{}.png", "depth{}.png", np.uint8),
    ],
)
def test_depth_files_among_colour_ones_are_left_out(tmp_path, colour, depth, kind):
    for n in range(4):
        cv2.imwrite(str(tmp_path / depth.format(n)), np.full((24, 32), 200, kind))
    recording = open_recording(images(tmp_path, [colour.format(n) for n in range(4)]))
    assert shades(recording) == [0, 1, 2, 3]
    assert "left out: 4" in recording.notes["series"]


@pytest.mark.parametrize("sides", [("left", "right"), ("cam0", "cam1")])
def test_two_cameras_in_one_folder_are_chosen_between(tmp_path, sides):
    images(tmp_path, [f"{side}_{n}.png" for side in sides for n in range(3)])
    with pytest.raises(InputError, match=rf"--image-topic: {sides[0]}_\*.png, {sides[1]}_\*.png"):
        open_recording(tmp_path)
    assert shades(open_recording(tmp_path, f"{sides[1]}_*.png")) == [3, 4, 5]
