"""The arm's constraints, as properties of babbling and of the bridge's steps."""

import itertools

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from mil_hand_detection.config.robots import BabblingSettings
from mil_hand_detection.errors import InputError
from mil_hand_detection.robots.babbling import GAZE, Babbler
from mil_hand_detection.robots.constraints import ArmConstraints
from mil_hand_detection.robots.graphs import hardware
from mil_hand_detection.robots.safety import approach

AXES = "shoulder_pitch", "shoulder_roll", "shoulder_yaw", "elbow", "wrist_prosup"
RIGHT = ArmConstraints([f"r_{axis}" for axis in AXES])
ROUNDING = 1e-6

angles = st.floats(-180, 180)
poses = st.tuples(*[angles] * 5).map(np.array)
ranges = st.tuples(st.integers(-180, 180), st.integers(-180, 180)).map(sorted)
repeatable = settings(derandomize=True, deadline=None)


@pytest.fixture(autouse=True, scope="module")
def few_candidates():
    """Quicker, and harder: safety must not depend on a lucky draw."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("mil_hand_detection.robots.babbling.CANDIDATES", 20)
        yield


def babble(seconds, start=None, **values):
    """The gaze and the arm's first five joints in degrees, from a usual home pose."""
    wanted = BabblingSettings(max_speed=120, **values)
    names = list(wanted.ranges())
    pose = dict.fromkeys(names, 0.0) | dict(zip(names[4:], np.radians(start or (-30, 30, 0, 45, 0)), strict=False))
    babbler = Babbler(wanted, dict.fromkeys(names, (-4.0, 4.0)), pose)
    path = np.degrees([list(babbler.advance(0.1).values()) for _ in range(10 * seconds)])
    return path[:, GAZE], path[:, 4:9]


def test_the_constraints_are_those_of_ikin(arm_excess):
    some = np.random.default_rng(0).uniform(-180, 180, (5000, 5))
    assert [bool(RIGHT.broken(np.radians(pose))) for pose in some] == list(arm_excess(some).max(axis=1) > 0)


@pytest.mark.parametrize("arm", ["right", "left"])
def test_no_pose_within_the_default_ranges_breaks_them(arm_excess, arm):
    corners = itertools.product(*list(BabblingSettings(arm=arm).ranges().values())[4:9])
    assert arm_excess(np.degrees(list(corners))).max() < 0


@pytest.mark.parametrize("arm", ["right", "left"])
@pytest.mark.parametrize("wide", [False, True], ids=["default", "the boards' whole range"])
def test_long_babbling_keeps_them(arm_excess, arm, wide):
    whole = "shoulder_pitch:-95:10", "shoulder_roll:0:160", "shoulder_yaw:-37:80", "elbow:15:106", "wrist_prosup:-90:90"
    _, path = babble(1800, arm=arm, hand="varied", limits=tuple(f"{arm[0]}_{text}" for text in whole if wide))
    assert arm_excess(path).max() <= ROUNDING and np.ptp(path, axis=0).min() > 30


@settings(repeatable, max_examples=150)
@given(st.sampled_from(["right", "left"]), st.dictionaries(st.sampled_from(AXES), ranges), st.integers(0, 99))
@example("left", {"shoulder_roll": [0, 24]}, 0)
@example("right", {"elbow": [104, 106], "wrist_prosup": [42, 90]}, 0)
def test_any_limits_are_babbled_safely_or_refused(arm_excess, arm, limits, seed):
    values = {"arm": arm, "seed": seed, "limits": [f"{arm[0]}_{axis}:{a}:{b}" for axis, (a, b) in limits.items()]}
    low, high = np.degrees(list(BabblingSettings(**values).ranges().values())[4:9]).T
    try:
        _, path = babble(20, **values)
    except InputError:
        grid = np.array(list(itertools.product(*np.linspace(low, high, 6).T)))
        assert arm_excess(grid).max(axis=1).min() > -ROUNDING
    else:
        assert arm_excess(path).max() <= ROUNDING
        assert (low - ROUNDING <= path[-1]).all() and (path[-1] <= high + ROUNDING).all()


def test_limits_with_no_safe_pose_are_refused_before_any_node_starts():
    with pytest.raises(InputError, match=r"l_shoulder_roll, l_shoulder_yaw leave no safe pose \(arm against torso\)"):
        hardware({"arm": "left", "limits": "l_shoulder_roll:5:20"})


def test_limits_with_little_room_still_leave_the_gaze_at_rest_in_most_moves():
    gaze, arm = babble(60, limits=["r_shoulder_roll:0:24"])
    gaze_moves, arm_moves = (np.diff(path, axis=0).any(axis=1) for path in (gaze, arm))
    assert (arm_moves & ~gaze_moves).sum() > gaze_moves.sum()


def test_babbling_from_an_unsafe_pose_only_makes_it_safer(arm_excess):
    excess = arm_excess(babble(10, start=(0, 5, 0, 105, 80))[1]).clip(0)
    assert np.count_nonzero(excess[0]) == 2 and np.diff(excess, axis=0).max() <= ROUNDING and not excess[-1].any()


@repeatable
@given(poses, poses, st.floats(0, 400))
def test_a_step_of_the_bridge_is_short_and_makes_no_constraint_worse(arm_excess, pose, goal, longest):
    step = np.degrees(approach(np.radians(pose), np.radians(goal), np.radians(longest), RIGHT))
    assert np.abs(step - pose).max() <= longest + ROUNDING
    assert (np.minimum(pose, goal) - ROUNDING <= step).all() and (step <= np.maximum(pose, goal) + ROUNDING).all()
    assert (arm_excess(step) <= arm_excess(pose).clip(0) + ROUNDING).all()


def test_the_bridge_reaches_every_safe_goal_from_anywhere(arm_excess):
    starts, goals = np.random.default_rng(0).uniform(-180, 180, (2, 1000, 5))
    safe = arm_excess(goals).max(axis=1) < 0
    assert safe.sum() > 30
    for pose, goal in zip(np.radians(starts[safe]), np.radians(goals[safe]), strict=True):
        for _ in range(37):
            pose = approach(pose, goal, np.radians(10), RIGHT)
        assert pose == pytest.approx(goal)
