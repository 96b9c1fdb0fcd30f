import shutil
import sqlite3
from contextlib import closing

import cv2
import mcap.writer
import numpy as np
import pytest
from rosbags import rosbag1
from rosbags.typesys import Stores, get_typestore

from mil_hand_detection.data import Joints
from mil_hand_detection.errors import InputError
from mil_hand_detection.reading import Reading
from mil_hand_detection.recordings import Shot, open_recording
from mil_hand_detection.recordings.images import decode_full

PLAIN = ["mcap", "sqlite3", "ros1", "ros1mcap", "foxglove-unchunked"]
PACKED = ["mcap-file", "mcap-message", "mcap-storage", "sqlite3-file", "sqlite3-message", "ros1-bz2", "ros1-lz4"]
PACKED += ["ros1mcap-lz4", "foxglove-zstd"]


def content(recording):
    return [
        (item.stamp, decode_full(item.message).tobytes())
        if isinstance(item, Shot)
        else (item.stamp, dict(zip(item.names, item.positions, strict=True)))
        for item in recording
    ]


def expected(messages):
    return [(stamp, what if isinstance(what, dict) else what.tobytes()) for _, _, stamp, what in messages]


def is_in(picture, data):
    return picture.tobytes()[:32] in data and picture.tobytes()[-32:] in data


@pytest.mark.parametrize("kind", PLAIN + PACKED)
def test_every_kind_gives_the_same_stream_as_a_folder_or_a_bare_file(bags, kind):
    messages = bags.messages()
    bag = bags.write(kind, messages)
    for path in (bag, bags.file_of(bag)):
        recording = open_recording(path)
        for _ in ("first reading", "second reading"):
            assert content(recording) == expected(messages)
        assert (recording.frame_count, recording.damage, recording.repaired_stamps) == (12, None, 0)


@pytest.mark.parametrize("kind", ["mcap", "sqlite3", "ros1"])
def test_split_files_without_metadata_are_read_in_the_order_of_their_numbers(bags, tmp_path, kind):
    messages, folder = bags.messages(), tmp_path / "split #1?"
    folder.mkdir()
    for n in range(12):
        part = bags.file_of(bags.write(kind, messages[3 * n : 3 * n + 3], f"part{n}"))
        part.rename(folder / f"run_{n}{part.suffix}")
    assert content(open_recording(folder)) == expected(messages)


def test_a_part_that_the_metadata_lists_is_missed(bags):
    bag = bags.write("mcap", bags.messages())
    metadata = bag / "metadata.yaml"
    metadata.write_text(metadata.read_text().replace("  - bag.mcap", "  - bag.mcap\n  - bag_1.mcap"))
    assert "bag_1.mcap is missing" in open_recording(bag).damage


@pytest.mark.parametrize("share", [0.2, 0.55, 0.9])
@pytest.mark.parametrize("kind", PLAIN)
def test_a_cut_file_gives_every_whole_frame(bags, kind, share):
    messages = bags.messages(60)
    file = bags.file_of(bag := bags.write(kind, messages))
    kept = file.read_bytes()[: int(share * file.stat().st_size)]
    file.write_bytes(kept)
    if kind == "sqlite3":  # A page that is cut is lost, and a frame lies in several pages.
        kept = kept[: len(kept) // 4096 * 4096]
    whole = sum(is_in(bags.picture(n), kept) for n in range(60))

    reading = Reading(open_recording(bag))
    steps = list(reading.steps("", 64, joints=True))
    assert len(steps) == whole
    assert all(np.array_equal(step.frame.image, bags.picture(n)) for n, step in enumerate(steps))
    assert sum(len(step.joints) for step in steps) == 2 * (len(steps) - 1)
    assert f"read {len(steps)} whole frames, as far as {(len(steps) - 1) / 15:.1f} s" in reading.notes()[0]


@pytest.mark.parametrize("kind", PACKED)
def test_a_compressed_file_that_lacks_its_end_gives_every_frame_before_the_cut(bags, kind):
    """Pictures are noise, so each takes a like share of the file. One block of zstd holds up to 14 of them."""
    messages = bags.messages(60)
    file = bags.file_of(bag := bags.write(kind, messages))
    file.write_bytes(file.read_bytes()[: int(0.7 * file.stat().st_size)])
    recording = open_recording(bag)
    found = [item for item in content(recording) if isinstance(item[1], bytes)]
    assert 42 - 14 <= len(found) <= 43
    assert found == expected(messages[::3])[: len(found)]
    assert "cut off" in recording.damage


def test_a_long_sqlite_file_survives_the_loss_of_its_inner_pages(bags):
    messages = bags.messages(1200)
    file = bags.file_of(bags.write("sqlite3", messages))
    file.write_bytes(kept := file.read_bytes()[: file.stat().st_size // 40960 * 4096])
    assert open_recording(file).stamps() == [stamp for *_, stamp, picture in messages[:400:3] if is_in(picture, kept)]


def test_messages_left_in_sqlites_write_ahead_log_are_read(bags, tmp_path):
    file = bags.file_of(bags.write("sqlite3", bags.messages()))
    with closing(sqlite3.connect(file)) as recorder:
        recorder.execute("PRAGMA journal_mode=WAL")
        recorder.execute(
            "INSERT INTO messages (topic_id, timestamp, data) SELECT topic_id, timestamp, data FROM messages"
        )
        recorder.commit()
        shutil.copytree(file.parent, tmp_path / "killed", ignore=shutil.ignore_patterns("*-shm", "*.yaml"))
    assert len(open_recording(tmp_path / "killed").stamps()) == 24


def test_a_corrupt_chunk_costs_only_its_own_frames(bags):
    file = bags.write("foxglove", bags.messages(30))
    data = bytearray(file.read_bytes())
    data[data.index(bags.picture(15).tobytes()) + 5] ^= 1
    file.write_bytes(data)
    recording = open_recording(file)
    assert len(recording.stamps()) == 24
    assert "damaged" in recording.damage


@pytest.mark.parametrize("kind", [*PLAIN, "mcap-file", "ros1-lz4", "foxglove-zstd"])
def test_frames_that_damage_costs_are_never_lost_in_silence(bags, kind):
    tiny = [(*head, what if isinstance(what, dict) else what[:2, :2]) for *head, what in bags.messages(4)]
    file = bags.file_of(bags.write(kind, tiny))
    clean, rng = np.fromfile(file, np.uint8), np.random.default_rng(0)
    used = np.flatnonzero((clean != 0) & (clean != 32))
    for trial in range(120):
        data = clean.copy()
        data[(rng.choice(used, 2) + rng.integers(0, 3, 2)) % len(data)] = rng.integers(0, 256, 2)
        data[: None if trial % 3 else rng.integers(len(data))].tofile(file)
        try:
            reading = Reading(open_recording(file), threads=1)
            frames, said = len(list(reading.steps("", 64, joints=True))), bool(reading.notes())
        except InputError as error:
            frames, said = 0, file.name in str(error)
        assert frames == 4 or said, trial


def test_a_message_that_cannot_be_read_is_a_broken_frame_that_keeps_its_index(bags):
    messages = bags.messages(3)
    messages[3] = (*messages[3][:3], b"\0\1\0\0 not an image")
    reading = Reading(open_recording(bags.write("mcap", messages)))
    assert [step.shot.index for step in reading.steps("", 64)] == [0, 2]
    assert reading.skipped == 1


def test_several_cameras_are_listed_and_one_can_be_chosen(bags):
    messages = bags.messages(2)
    bag = bags.write("mcap", [*messages, ("/left/image", *messages[3][1:])])
    with pytest.raises(InputError, match="--image-topic: /eye/image, /left/image"):
        open_recording(bag)
    with pytest.raises(InputError, match="no image topic /lft; it has /eye/image, /left/image"):
        open_recording(bag, "/lft")
    assert open_recording(bag, "left/image").frame_count == 1


def test_joint_topics_are_merged_but_not_with_commands(bags):
    time = 10**18
    topics = {"/arm": {"r_elbow": 1.0}, "/head": {"neck": 2.0}, "/joint_commands": {"neck": 9.0}, "/rates": {"a": None}}
    joints = [(topic, time + n, time + n, state) for n, (topic, state) in enumerate(topics.items())]
    bag = bags.write("mcap", [*joints, *bags.messages(1)[:1]])
    recording = open_recording(bag)
    assert [state for _, state in content(recording)[:-1]] == [{"r_elbow": 1.0}, {"neck": 2.0}]
    assert "1 (some messages on /rates have 1 names and 0 positions)" in recording.notes["unreadable joints"]
    assert [state for _, state in content(open_recording(bag, joint_topic="/head"))[:-1]] == [{"neck": 2.0}]


@pytest.mark.parametrize("kind", ["mcap", "sqlite3", "ros1"])
def test_topics_that_were_written_one_after_another_are_interleaved(bags, kind):
    messages = bags.messages()
    assert content(open_recording(bags.write(kind, sorted(messages, key=lambda m: m[0])))) == expected(messages)


@pytest.mark.parametrize("kind", ["mcap", "sqlite3", "ros1"])
def test_the_runs_around_a_simulators_reset_stay_apart(bags, kind):
    messages = bags.messages(20) + bags.messages(15)
    assert content(open_recording(bags.write(kind, messages))) == expected(messages)


@pytest.mark.parametrize(("given", "since"), [(0, 0), (123 * 10**9, 0), ("last", 15)])
def test_zero_or_frozen_stamps_become_the_time_of_recording(bags, given, since):
    messages = bags.messages()
    stuck = {topic: stamp if given == "last" else given for topic, _, stamp, _ in messages[: since or None]}
    faulty = messages[:since] + [(topic, time, stuck[topic], what) for topic, time, _, what in messages[since:]]
    recording = open_recording(bags.write("mcap", faulty))
    assert content(recording) == expected(messages)
    assert recording.repaired_stamps == len(messages) - since


@pytest.mark.parametrize("unstamped", ["/eye/image", "/joint_states"])
def test_a_topic_without_stamps_keeps_in_step_with_one_on_the_robots_own_clock(bags, unstamped):
    messages = bags.messages()
    faulty = [(topic, time, (topic != unstamped) * (time - 10**18), what) for topic, time, _, what in messages]
    stamps = [item.stamp for item in open_recording(bags.write("mcap", faulty))]
    assert np.diff(stamps).tolist() == np.diff([time for _, time, _, _ in messages]).tolist()


def test_a_simulators_first_stamp_is_really_zero(bags):
    messages = [("/image", 10**18 + n * 10**8, n * 10**8, bags.picture(n)) for n in range(3)]
    assert open_recording(bags.write("mcap", messages)).stamps() == [0, 10**8, 2 * 10**8]


def test_joints_split_over_messages_may_share_a_stamp(bags):
    parts = [("/joints", 10**18 + n * 10**7, 5 + n // 2, {"ab"[n % 2]: 0.0}) for n in range(6)]
    recording = open_recording(bags.write("mcap", parts + bags.messages(1)[:1]))
    assert [item.stamp for item in recording if isinstance(item, Joints)] == [5, 5, 6, 6, 7, 7]


def test_what_is_not_a_recording_is_named(bags, tmp_path):
    with pytest.raises(InputError, match=r"holds no Image.* topics are /joint_states \(sensor_msgs/msg/JointState\)"):
        open_recording(bags.write("mcap", bags.messages()[1:3]))
    with pytest.raises(InputError, match=r"did you mean .*bag\?"):
        open_recording(tmp_path)
    with pytest.raises(InputError, match="there is no recording"):
        open_recording(tmp_path / "nothing")
    (tmp_path / "empty.mcap").touch()
    with pytest.raises(InputError, match="is empty"):
        open_recording(tmp_path / "empty.mcap")


def test_protobuf_is_named_with_the_topics_types(tmp_path):
    with (tmp_path / "run.mcap").open("wb") as file:
        writer = mcap.writer.Writer(file)
        writer.start()
        schema = writer.register_schema("foxglove.CompressedImage", "protobuf", b"\xff")
        writer.add_message(writer.register_channel("/eye", "protobuf", schema), 1, b"\x0a", 1)
        writer.finish()
    with pytest.raises(InputError, match=r"not protobuf, and its topics are /eye \(foxglove.CompressedImage\)"):
        open_recording(tmp_path)


@pytest.mark.parametrize(("kind", "name"), [("ros1", "a.orig.bag"), ("ros1-bz2", "a (copy).bag"), ("mcap", "a.mcap")])
@pytest.mark.parametrize("frames", [12, 5])
def test_a_backup_or_a_conversion_beside_a_bag_is_left_out(bags, tmp_path, kind, name, frames):
    (folder := tmp_path / "run").mkdir()
    bags.write("ros1", bags.messages(), "whole").rename(folder / "a.bag")
    bags.file_of(bags.write(kind, bags.messages(frames), "copy")).rename(folder / name)
    recording = open_recording(folder)
    assert content(recording) == expected(bags.messages())
    assert list(recording.notes.values()) == [f"{name} is left out: it repeats a.bag"]


def test_a_bag_of_realsense_viewer_gives_its_colour_stream(bags):
    source = rosbag1.Reader(bags.write("ros1", bags.messages()[::3], "plain"))
    with source, rosbag1.Writer(bags.folder / "viewer.bag") as writer:
        for stream in ("sensor_0/Depth_0", "sensor_0/Infrared_1", "sensor_1/Color_0"):
            topic = writer.add_connection(
                f"/device_0/{stream}/image/data", "sensor_msgs/msg/Image", typestore=get_typestore(Stores.ROS1_NOETIC)
            )
            for _, time, data in source.messages():
                writer.write(topic, time, bytes(data) + bytes(4))
    recording = open_recording(bags.folder / "viewer.bag")
    assert recording.image_topic == "/device_0/sensor_1/Color_0/image/data"
    assert content(recording) == expected(bags.messages()[::3])


def test_a_camera_with_its_twins_and_depth_needs_no_flag(bags):
    frames = bags.messages(6)[::3]
    depth = ("sensor_msgs/msg/Image", 2, 2, "16UC1", 0, 4, np.zeros(8, np.uint8))
    png = ("sensor_msgs/msg/CompressedImage", "png", cv2.imencode(".png", bags.picture(0))[1].ravel())
    others = {"/eye/image/compressed": png, "/eye/image/zstd": png, "/stereo/image": depth}
    others = [(topic, time, stamp, what) for topic, what in others.items() for _, time, stamp, _ in frames]
    assert open_recording(bags.write("mcap", frames + others)).image_topic == "/eye/image"
    assert open_recording(bags.write("mcap", frames[:2] + others, "throttled")).image_topic == "/eye/image/compressed"


@pytest.mark.parametrize("kind", ["mcap", "sqlite3", "ros1"])
def test_the_robots_description_is_that_beside_its_joints(bags, kind):
    def description(*namespaces):
        texts = [(f"{n}/robot_description", 1, 1, ("std_msgs/msg/String", f"<robot name='{n}'/>")) for n in namespaces]
        messages = [(topic.replace("/joint", "/right/joint"), *rest) for topic, *rest in bags.messages(1)]
        return open_recording(bags.write(kind, texts + messages, f"with{len(texts)}")).robot_description()

    assert description() is None
    assert description("") == "<robot name=''/>"
    assert description("", "/left", "/right") == "<robot name='/right'/>"
