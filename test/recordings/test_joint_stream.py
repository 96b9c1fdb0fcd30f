import math

import numpy as np
import pytest

from mil_hand_detection.data import SECOND, Joints
from mil_hand_detection.errors import InputError
from mil_hand_detection.recordings import open_recording
from mil_hand_detection.recordings.joint_stream import JointMessage, JointStream

START, TICK = 1_700_000_000 * SECOND, SECOND // 50
TIMES = [START + n * TICK for n in range(400)]


def pose(time, shift=0.0):
    seconds = (time - START) / SECOND
    return {"elbow": 1 + math.sin(seconds) / 2 + shift, "wrist": -1 + math.cos(seconds) / 2 + shift, "neck": 0.2}


def robot(topic="/joint_states", times=TIMES, pose=pose, clock=0):
    return [(topic, time, time + clock, pose(time)) for time in times]


@pytest.fixture
def read(bags):
    def read(messages, clock=0, late=lambda _: 0, **options):
        frames = [("/image", time + late(time), time + clock, bags.picture(0)[:2, :2]) for time in TIMES[::5]]
        recording = open_recording(bags.write("mcap", sorted(frames + messages, key=lambda m: m[1])), **options)
        joints = [item for item in recording if isinstance(item, Joints)]
        poses = [(j.stamp - clock, dict(zip(j.names, j.positions, strict=True))) for j in joints]
        return poses, " ".join(recording.notes.values())

    return read


CLEAN = [(time, pose(time)) for time in TIMES]


@pytest.mark.parametrize(
    ("camera", "joints", "said"),
    [(2, 0, "2.000 s behind"), (0, 37, "37.000 s ahead of"), (-1_699_999_000, 1, "1699999001.000 s ahead of")],
)
def test_joints_on_another_clock_are_moved_to_the_cameras(read, camera, joints, said):
    poses, notes = read(robot(clock=joints * SECOND), camera * SECOND)
    assert poses == CLEAN
    assert f"/joint_states are {said} the camera's" in notes


def test_moved_joints_keep_their_own_spacing_through_the_recorders_jitter(read):
    jitter = np.random.default_rng(0).integers(0, TICK, len(TIMES)).tolist()
    messages = [(m[0], m[1] + late, *m[2:]) for m, late in zip(robot(clock=5 * SECOND), jitter, strict=True)]
    (error,) = {stamp - time for (stamp, _), time in zip(read(messages)[0], TIMES, strict=True)}
    assert abs(error) <= TICK


def test_a_simulators_clock_that_runs_slower_than_the_cameras_is_followed(read):
    poses, _ = read([(topic, time, (time - START) // 2 + SECOND, what) for topic, time, _, what in robot()])
    assert poses[50:] == CLEAN[50:]


@pytest.mark.parametrize(
    "late", [lambda _: SECOND // 2, lambda time: (START + 5 * SECOND - time) * (3 <= (time - START) / SECOND < 5)]
)
def test_a_slow_or_stalled_camera_is_not_on_another_clock(read, late):
    assert read(robot(), late=late) == (CLEAN, "")


def test_two_robots_with_the_same_names_must_be_chosen_between(read):
    messages = robot("/right/joints") + robot("/left/joints", pose=lambda time: pose(time, 0.01))
    with pytest.raises(
        InputError, match=r"/left/joints and /right/joints both have .* elbow, neck, wrist.*--joint-topic"
    ):
        read(messages)


def test_a_topic_that_relays_another_is_left_out(read):
    relay = [("/all", time + 7, time + 7, pose(time - TICK)) for time in TIMES[1::3]]
    assert read(robot() + relay) == (CLEAN, "")


@pytest.mark.parametrize("period", [TICK // 4, 5 * TICK, 25 * TICK])
@pytest.mark.parametrize(
    "default", [{"elbow": 0.0, "wrist": 0.0, "neck": 0.0}, {"neck": 0.0, "wrist": 1.5, "elbow": 0.0}]
)
def test_a_second_publisher_that_never_moves_is_left_out(read, period, default):
    poses, notes = read(robot() + robot(times=range(START + 9, TIMES[-1], period), pose=lambda _: default))
    assert poses == CLEAN
    assert "two publishers on /joint_states disagree" in notes


def test_a_second_publisher_of_zeros_is_told_from_a_robot_at_rest(read):
    zeros = robot(times=[time + 9 for time in TIMES[::5]], pose=lambda _: dict.fromkeys([*pose(START), "finger"], 0.0))
    poses, _ = read(robot(pose=lambda _: pose(START)) + zeros)
    assert [found for _, found in poses if "elbow" in found] == [pose(START)] * len(TIMES)


def test_two_publishers_that_both_move_are_refused(read):
    with pytest.raises(
        InputError, match="two publishers on /joint_states disagree about the joints elbow, neck, wrist"
    ):
        read(robot() + robot(times=[time + 9 for time in TIMES[::2]], pose=lambda time: pose(time, 1.0)))


RANDOM = np.random.default_rng(0)
ONE_PUBLISHER = {
    "noise in degrees": RANDOM.normal(0, 0.3, (20_000, 2)),
    "ticks that flicker": RANDOM.integers(2047, 2049, (20_000, 6)),
    "an angle that wraps": np.c_[RANDOM.choice([-3.14, 3.14], 2000), np.linspace(0, 1, 2000)],
    "held commands": RANDOM.uniform(-1, 1, (200, 6)).repeat(10, axis=0),
    "fast swings": np.sin(np.arange(2000)[:, None] * [0.5, 0.7, 0.2]),
}


@pytest.mark.parametrize("positions", ONE_PUBLISHER.values(), ids=ONE_PUBLISHER)
def test_one_publisher_is_never_taken_for_two(positions):
    stream, names = JointStream(), "abcdef"[: positions.shape[1]]
    assert all(stream.add(JointMessage("/j", n * TICK, names, row), n * TICK) for n, row in enumerate(positions))
    assert stream.notes() == {}


def test_more_names_than_positions_are_counted(read, bags):
    with pytest.raises(InputError, match="messages on /joint_states have 4 names and 3 positions"):
        read(robot(pose=lambda time: pose(time) | {"gripper": None}))
    assert len(open_recording(bags.folder / "bag").stamps()) == 80
