import json
from itertools import pairwise

import numpy as np
import pytest

from mil_hand_detection.data import SECOND
from mil_hand_detection.errors import InputError
from mil_hand_detection.reading import Reading
from mil_hand_detection.recordings import open_recording
from mil_hand_detection.recordings.series import Series
from mil_hand_detection.recordings.tables.labels import read_labels

LENGTHS = (5, 9, 7)
FRAMES = [(episode, sum(LENGTHS[:episode]) + n) for episode, length in enumerate(LENGTHS) for n in range(length)]


@pytest.fixture
def dataset(lerobot):
    """Frame n of the dataset has the shade n, and the state (n, 90)."""
    images = [np.full((64, 96, 3), 10 * n + 5, np.uint8) for _, n in FRAMES]
    return lambda *arguments, **options: lerobot(images, [(n, 90) for _, n in FRAMES], LENGTHS, *arguments, **options)


def read(recording):
    reading = Reading(recording)
    steps = list(reading.steps("", 96, joints=True))
    for step in steps:
        (joints,) = step.joints
        assert (joints.stamp, *joints.positions) == (step.frame.stamp, step.frame.image.mean() // 10, 90)
    for before, step in pairwise(steps):
        seconds = (step.frame.stamp - before.frame.stamp) / SECOND
        assert seconds >= 10 if step.ended is not None else seconds == pytest.approx(0.1)
        assert (step.ended is not None) == (step.shot.episode != before.shot.episode)
    return [(step.shot.episode, step.joints[0].positions[0]) for step in steps], steps, reading.notes()


@pytest.mark.parametrize("codec", ["libx264", "libsvtav1", "png"])
@pytest.mark.parametrize("version", ["v2.0", "v2.1", "v3.0"])
def test_every_format_gives_each_frame_with_its_state(dataset, version, codec):
    frames, steps, notes = read(open_recording(dataset(version, codec)))
    assert (frames, notes) == (FRAMES, [])
    assert [step.shot.index for step in steps] == list(range(21))


@pytest.mark.parametrize("version", ["v2.1", "v3.0"])
@pytest.mark.parametrize(("episodes", "chosen"), [("1", [1]), ("2,0", [0, 2]), ("1-5", [1, 2]), ("[0, 1]", [0, 1])])
def test_chosen_episodes_keep_their_frame_numbers_and_stamps(dataset, version, episodes, chosen):
    frames, steps, _ = read(open_recording(dataset(version), episodes=episodes))
    assert frames == [(step.shot.episode, step.shot.index) for step in steps] == [f for f in FRAMES if f[0] in chosen]
    assert steps[0].frame.stamp == 11 * chosen[0] * SECOND


@pytest.mark.parametrize(
    ("column", "names", "expected"),
    [
        ("observation.state", ["a.pos", "b.pos"], ("a.pos", "b.pos")),
        ("observation.state", {"motors": ["a", "b"]}, ("a", "b")),
        ("observation.state", [["a", "b"]], ("a", "b")),
        ("observation.state", {"b": 1, "a": 0}, ("a", "b")),
        ("observation.state", None, ("state_0", "state_1")),
        ("state", ["state"], ("state_0", "state_1")),
        ("observation.qpos", ["a", "a"], ("qpos_0", "qpos_1")),
    ],
)
def test_the_states_names(dataset, column, names, expected):
    assert read(open_recording(dataset(state=column, names=names)))[1][0].joints[0].names == expected


def test_cameras_are_chosen_by_their_column_or_its_last_part(dataset):
    root = dataset(cameras=("observation.images.top", "observation.images.wrist", "observation.images.top_depth"))
    with pytest.raises(InputError, match=r"--image-topic: observation.images.top, observation.images.wrist$"):
        open_recording(root)
    assert open_recording(root / "meta/info.json", "wrist").image_topic == "observation.images.wrist"


@pytest.mark.parametrize("file", ["data/chunk-000/episode_000001.parquet", "videos/chunk-000/top/episode_000001.mp4"])
@pytest.mark.parametrize(
    ("content", "note"),
    [(None, "files are missing: 1 "), (b"version https://git-lfs.github.com", "git lfs pull"), (b"?", "1 is skipped")],
)
def test_an_episode_that_is_missing_is_skipped_with_a_note(dataset, file, content, note):
    root = dataset(cameras=["top"])
    (root / file).write_bytes(content) if content else (root / file).unlink()
    frames, _, (said,) = read(open_recording(root))
    assert frames == [frame for frame in FRAMES if frame[0] != 1]
    assert note in said


@pytest.mark.parametrize(
    ("change", "episodes", "message"),
    [
        ({}, "7", "there is no episode 7; the dataset has 0-2"),
        ({}, "first", "numbers and ranges"),
        ({"codebase_version": "v1.6"}, None, "of format v1.6"),
        ({"features": {"action": {"dtype": "float32"}}}, None, "has no camera; its columns are action"),
        ({"data_path": "{part}.parquet"}, None, "'part' is missing"),
        ({"data_path": "gone.parquet"}, None, "are missing: such as .*gone.parquet"),
    ],
)
def test_a_fault_is_named(dataset, change, episodes, message):
    info = dataset() / "meta/info.json"
    info.write_text(json.dumps(json.loads(info.read_text()) | change))
    with pytest.raises(InputError, match=message):
        open_recording(info, episodes=episodes)


@pytest.mark.parametrize(
    "table",
    [
        "frame,present\n1,1\n6,0\n16,1\n",
        "stamp,present,episode\n0.1,1,0\n11.1,0,1\n22.2,1,2\n",
        "episode_index,frame_index,present\n0,1,1\n1,1,0\n2,2,1\n",
        "episode,timestamp,present\n0,0.1,1\n1,0.1,0\n2,0.2,1\n",
    ],
)
def test_labels_count_through_the_dataset_or_within_an_episode(dataset, tmp_path, table):
    (tmp_path / "labels.csv").write_text(table)
    labels = read_labels(tmp_path / "labels.csv", open_recording(dataset(), episodes="1-2"))
    assert {index: truth.present for index, truth in labels.items()} == {6: False, 16: True}


def test_several_recordings_follow_each_other_with_breaks(dataset):
    root = dataset()
    frames, steps, _ = read(Series([open_recording(root, episodes="0-1"), open_recording(root, episodes="0")]))
    assert frames == FRAMES[:14] + [(2, n) for n in range(5)]
    assert [step.shot.index for step in steps] == list(range(19))


def test_joints_after_a_recordings_last_frame_stay_with_it(bags):
    bag = open_recording(bags.write("mcap", bags.messages(2)))
    reading = Reading(Series([bag, bag]))
    steps = list(reading.steps("", 64, joints=True))
    assert [(len(step.joints), step.ended and len(step.ended)) for step in steps] == [
        (0, None),
        (2, None),
        (0, 2),
        (2, None),
    ]
    assert steps[2].frame.stamp - steps[2].ended[-1].stamp >= 10 * SECOND
    assert (len(reading.last_joints), reading.seconds) == (2, pytest.approx(2 / 15))
