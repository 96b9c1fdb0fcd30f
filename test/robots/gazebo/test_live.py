"""The robot learns its hand in the live simulation. `make test-gazebo` prints the figures."""

import signal
import subprocess
from contextlib import closing

import numpy as np
import pytest

from mil_hand_detection.config.robots import CAMERA_INFO
from mil_hand_detection.data import SECOND
from mil_hand_detection.evaluation.metrics import Comparison
from mil_hand_detection.learning.model_file import load_model
from mil_hand_detection.recordings.stamps import header_stamp
from mil_hand_detection.recordings.tables import labels
from mil_hand_detection.robots.gazebo.segmentation import HAND, SIZE, Segmentation

pytestmark = pytest.mark.ros

LEARNING, TESTING = 180, 60
"""Simulated seconds."""


@pytest.fixture
def simulation(domain, tmp_path):
    """`mil-hand sim` as a user starts it, but with the truth on offer."""
    (config := tmp_path / "truth.yaml").write_text("/**:\n  ros__parameters:\n    truth: true\n")
    process = subprocess.Popen(["mil-hand", "sim", "--model", tmp_path / "hand.mil", "--config", config, "--seed", "7"])
    yield process
    process.terminate()
    process.wait()


def test_it_learns_its_hand_with_no_labels(simulation, tmp_path):
    from rosgraph_msgs.msg import Clock
    from sensor_msgs.msg import CameraInfo, Image

    from mil_hand_detection import msg
    from mil_hand_detection.nodes.client import Client
    from mil_hand_detection.nodes.gazebo_icub import TRUTH
    from mil_hand_detection.nodes.transport.messages import to_detection

    with closing(Client()) as client, client.listening(Clock, "/clock", 1) as clock:

        def simulate_until(seconds):
            client.wait(lambda: simulation.poll() is not None or (clock and clock[-1].clock.sec >= seconds), 1800)
            assert simulation.poll() is None and clock[-1].clock.sec >= seconds

        simulate_until(LEARNING)
        assert client.call("set_learning", data=False).success
        frozen = clock[-1].clock.sec
        simulate_until(frozen + 3)
        with (
            client.listening(Image, TRUTH) as hands,
            client.listening(msg.Detection, "/mil_hand/detection") as detections,
            client.listening(CameraInfo, CAMERA_INFO) as infos,
        ):
            simulate_until(frozen + 3 + TESTING)
    simulation.send_signal(signal.SIGINT)
    assert simulation.wait(120) == 0 and load_model(tmp_path / "hand.mil")[1]

    size = infos[0].width, infos[0].height
    truths = {
        header_stamp(hand) // 1000: Segmentation.from_labels(np.reshape(hand.data, SIZE[::-1]) // 255 * HAND, size)
        for hand in hands
    }
    found = {d.stamp // 1000: d for d in map(to_detection, detections) if d.stamp // 1000 in truths}
    known = {key: labels.Truth(t.present, (np.nan,) * 6, 0) for key, t in truths.items() if t.present is not None}
    comparison = Comparison.of(found.items(), known)
    figures = comparison.figures()
    on_mask = 100 * np.mean([truths[key].on_hand(found[key].point) for key in comparison.frames[comparison.found]])
    print(
        f"After {frozen} simulated seconds, on {len(comparison.frames)} frames: EER {figures['eer']:.2f}%, "
        f"found {figures['found']:.1f}%, false alarms {figures['false_alarms']:.1f}%, on the mask {on_mask:.1f}%"
    )
    assert frozen <= 240 and min(found) * 1000 > frozen * SECOND
    assert len(comparison.frames) > 8 * TESTING and 0.3 < comparison.hand.mean() < 0.7
    assert figures["eer"] <= 3 and figures["found"] >= 90 and on_mask >= 95
