import numpy as np
import pytest

from mil_hand_detection import Joints
from mil_hand_detection.labelling.motors import Motors

TIMES = np.arange(10, 14, 0.01)


def speeds(messages):
    motors = Motors(("arm*",), ("neck",))
    for time, positions in messages:
        motors.add(Joints(round(time * 1e9), tuple(positions), np.array(list(positions.values()))))
    return motors.speeds(11, 13)


def test_speed_is_the_length_of_each_groups_velocity():
    result = speeds((t, {"arm1": 0.3 * t, "leg": t, "arm2": -0.4 * t, "neck": 0.1 * t}) for t in TIMES)
    assert result.arm == pytest.approx(0.5)
    assert result.gaze == pytest.approx(0.1)


@pytest.mark.parametrize(
    "messages",
    [
        [(t, part) for t in TIMES for part in ({"arm2": -0.4 * t}, {"arm1": 0.3 * t})],
        [(t, {"arm1": np.nan if i % 3 else 0.3 * t, "arm2": -0.4 * t, "arm3": np.nan}) for i, t in enumerate(TIMES)],
        [(t, {"arm1": (0.3 * t + np.pi) % (2 * np.pi) - np.pi, "arm2": (4.8 - 0.4 * t) % (2 * np.pi)}) for t in TIMES],
        [(t, {"arm1": 0.5 * t}) for t in TIMES[::20]],
        [(t + 50, {"arm1": 0.0}) for t in TIMES] + [(t, {"arm1": 0.5 * t}) for t in TIMES],
    ],
    ids=["split", "nan", "wrapping", "5 Hz", "time jumps back"],
)
def test_the_same_motion_gives_the_same_speed(messages):
    result = speeds(messages)
    assert result.arm == pytest.approx(0.5)
    assert not result.gaze.any()


def test_speed_is_unknown_across_a_gap():
    result = speeds((t, {"arm1": 0.5 * t}) for t in TIMES if not 11.5 < t < 12.5)
    assert np.isnan(result.at(np.array([11.2, 12.0, 12.8]))[0]).tolist() == [False, True, False]


def test_encoder_noise_is_not_taken_for_motion():
    rng = np.random.default_rng(0)
    result = speeds((t, {f"arm{i}": rng.normal(0, 0.005) for i in range(7)}) for t in TIMES)
    assert np.median(result.arm) < 0.03
