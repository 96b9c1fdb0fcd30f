import numpy as np
import pytest

from benchmarks.footage import MEDIUM, Footage, Loop
from mil_hand_detection.data import SECOND, Joints
from mil_hand_detection.recordings import Shot, open_recording
from mil_hand_detection.recordings.images import decode_full


@pytest.fixture
def footage():
    """Ten frames at 10 Hz, each brighter than the last, and a joint that tells the brightness."""
    items = []
    for index in range(10):
        stamp = 5 * SECOND + index * SECOND // 10
        items += [(stamp, Joints(stamp, ("r_elbow",), np.array([20.0 * index]))), (stamp, Shot(stamp, index, None))]
    return Footage([np.full((240, 320, 3), 20 * index, np.uint8) for index in range(10)], items, SECOND / 10)


def test_time_runs_on_from_lap_to_lap_at_the_rate_asked_for(footage):
    stamps = Loop(footage, 25, MEDIUM, rate=30, raw=True).stamps()
    assert len(stamps) == 25
    np.testing.assert_allclose(np.diff(stamps), SECOND / 30, atol=1)


def test_a_written_loop_keeps_frames_and_joints_in_step(footage, tmp_path):
    Loop(footage, 25, MEDIUM).write(tmp_path / "bag")
    recording = open_recording(tmp_path / "bag")
    angles = {item.stamp: item.positions[0] for item in recording if isinstance(item, Joints)}
    pictures = {shot.stamp: decode_full(shot.message) for shot in recording.shots()}
    assert len(pictures) == 25
    for stamp, picture in pictures.items():
        assert picture.shape == (480, 640, 3)
        assert picture.mean() == pytest.approx(angles[stamp], abs=1.5)
