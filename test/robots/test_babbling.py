import numpy as np
import pytest

from mil_hand_detection.config.robots import BabblingSettings
from mil_hand_detection.errors import InputError
from mil_hand_detection.robots.babbling import ARM, GAZE, NEAREST, Babbler
from mil_hand_detection.robots.kinematics import hand_view

STEP = 0.05


def babble(seconds=60, robot_limits=None, start=None, **values):
    settings = BabblingSettings(**values)
    ranges = settings.ranges()
    pose = {name: sum(ends) / 2 for name, ends in ranges.items()} | (start or {})
    babbler = Babbler(settings, dict.fromkeys(ranges, (-4.0, 4.0)) | (robot_limits or {}), pose)
    poses = [pose] + [babbler.advance(STEP) for _ in range(round(seconds / STEP))]
    return {name: np.array([pose[name] for pose in poses]) for name in ranges}


def test_a_known_pose_shows_the_back_of_the_hand():
    gaze, arm = np.radians([[-21, 0, -19, -7]]), np.radians([[-56, 59, 56, 74, 55, -34, 4]])
    seen = hand_view(gaze, arm, "right")
    assert seen.offset < 0.6 and seen.facing > 0.7 and 0.2 < seen.distance < 0.4
    assert hand_view(gaze, np.zeros((1, 7)), "right").offset > 2


@pytest.mark.parametrize(("arm", "hand"), [("right", "back"), ("left", "back"), ("right", "varied")])
def test_it_gives_a_self_labeller_what_it_needs(arm, hand):
    poses = np.array(list(babble(120, arm=arm, hand=hand, max_speed=70).values())).T
    seen = hand_view(poses[1:, GAZE], poses[1:, ARM], arm)
    in_view, moves = seen.offset < 1, np.abs(np.diff(poses, axis=0)) > 1e-4
    arm_alone = moves[:, ARM].any(axis=1) & ~moves[:, GAZE].any(axis=1)
    assert 0.4 < in_view.mean() < 0.6
    assert (arm_alone & in_view).mean() > 0.15 and (arm_alone & ~in_view).mean() > 0.15
    assert moves[:, GAZE].any(axis=1).mean() > 0.1 and (~moves.any(axis=1)).mean() > 0.1
    assert seen.distance.min() > 0.9 * NEAREST
    least = np.percentile(seen.facing[in_view], 10)
    assert least > 0.6 if hand == "back" else least < 0.1


def test_it_keeps_to_both_sets_of_limits_and_to_the_speed_cap():
    joints = babble(robot_limits={"r_elbow": (0.0, 1.2)}, limits=("r_elbow:50:100", "neck_roll: 0 : 0"), max_speed=20)
    elbow = joints["r_elbow"][200:]
    assert np.radians(50) <= elbow.min() < elbow.max() - 0.1 and elbow.max() <= 1.2
    assert not joints["neck_roll"].any() and "torso_yaw" not in joints
    speeds = np.degrees(np.diff(list(joints.values()))) / STEP
    assert 18 < np.abs(speeds).max() <= 20
    assert np.abs(np.diff(speeds)).max() / STEP < 150


def test_a_pose_outside_the_limits_is_left_smoothly_and_inwards():
    elbow = np.degrees(babble(20, start={"r_elbow": 0.0})["r_elbow"])
    inside = np.argmax(elbow >= 25)
    assert elbow[1] == 0 and inside > 0 and (np.diff(elbow[:inside]) >= 0).all() and elbow[inside:].min() >= 25
    assert np.abs(np.diff(elbow)).max() <= 30 * STEP


def test_the_seed_decides_the_moves():
    first, again, other = (babble(5, seed=seed)["r_elbow"] for seed in (1, 1, 2))
    assert (first == again).all() and (first != other).any()


def test_limits_that_leave_no_room_are_refused():
    with pytest.raises(InputError, match="r_elbow lie outside"):
        babble(robot_limits={"r_elbow": (0.0, 0.1)})
