import math

import pytest

from mil_hand_detection.config.robots import BabblingSettings
from mil_hand_detection.errors import InputError
from mil_hand_detection.robots.safety import LONGEST_STEP, GuardedBabbler

POSE = {name: sum(ends) / 2 for name, ends in BabblingSettings().ranges().items()}


@pytest.fixture
def ready():
    babbler = GuardedBabbler(BabblingSettings())
    babbler.lower, babbler.upper = dict.fromkeys(POSE, -3.0), dict.fromkeys(POSE, 3.0)
    babbler.measure(POSE, 0)
    return babbler


def follow(babbler, start, end, change=lambda pose: pose, pose=POSE):
    """The targets while a robot follows them, and its encoders say `change(pose)`."""
    targets = []
    for tick in range(round(start * 50), round(end * 50)):
        babbler.measure(change(pose), tick / 50)
        if target := babbler.step(tick / 50):
            targets.append(pose := target)
    return targets


def test_it_moves_only_between_start_and_stop(ready):
    assert not follow(ready, 0, 1)
    ready.start(1)
    targets = follow(ready, 1, 3)
    assert targets[0] == POSE and targets[-1] != POSE
    ready.stop("disabled")
    assert not follow(ready, 3, 4)


def test_it_starts_again_from_where_the_robot_is_by_then(ready):
    ready.start(0)
    follow(ready, 0, 2)
    ready.stop("disabled")
    moved = POSE | {"r_elbow": 0.5}
    ready.measure(moved, 5)
    ready.start(5)
    assert ready.step(5.02) == moved


def test_it_does_not_start_blind(ready):
    with pytest.raises(InputError, match=r"encoders of neck_pitch, .* are silent"):
        ready.start(1)
    del ready.upper["r_elbow"]
    with pytest.raises(InputError, match="limits of r_elbow;"):
        ready.start(0)
    assert ready.step(0) is None


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda pose: {name: angle for name, angle in pose.items() if name != "r_elbow"}, "r_elbow are silent"),
        (lambda pose: pose | {"neck_yaw": math.nan}, "neck_yaw are silent"),
        (lambda pose: POSE, "off its target"),
    ],
)
def test_a_fault_stops_it_for_good(ready, change, reason):
    ready.start(0)
    targets = follow(ready, 0, 10, change)
    assert reason in ready.stopped
    assert 0 < len(targets) <= (16 if "silent" in reason else 250)
    assert not follow(ready, 10, 11)


@pytest.mark.parametrize("jump", [60, -60])
def test_a_stall_or_a_jump_of_the_clock_is_no_jump_of_the_robot(ready, jump):
    ready.start(0)
    before = follow(ready, 0, 1)[-1]
    ready.measure(before, jump)
    after = ready.step(jump)
    assert max(abs(after[name] - before[name]) for name in POSE) <= math.radians(30 * LONGEST_STEP)


def test_its_own_stall_is_no_silence_but_it_never_moves_blind_for_long(ready):
    ready.start(0)
    steps = [ready.step(second) for second in range(1, 20)]
    assert steps[0] and sum(map(bool, steps)) <= round(0.3 / LONGEST_STEP) and "silent" in ready.stopped
