import signal
import subprocess
from contextlib import contextmanager
from pathlib import Path
from shutil import which

import numpy as np
import pytest


@pytest.fixture(scope="session")
def arm_excess():
    """By how much poses of an arm, in degrees, break each of iKin's constraints; written apart from the product's."""

    def excess(poses):
        pitch, roll, yaw, elbow, prosup = np.transpose(poses)[:5]
        cable = 1.71 * (pitch - roll - yaw)
        tendons = -347 - 1.71 * (pitch - roll), -366.57 - cable, cable - 112.42, -66.6 - roll - yaw, roll + yaw - 213.3
        torso = np.polyval(np.polyfit([-37, 80], [28, 23], 1), yaw) - roll
        forearm = abs(prosup) - np.polyval(np.polyfit([85, 105], [90, 40], 1), elbow)
        return np.transpose([torso, roll - 100, forearm, *tendons])

    return excess


@pytest.fixture
def mosaic():
    """What a Bayer sensor makes of a BGR picture, as three equal channels."""

    def sensed(picture, order):
        raw = np.empty_like(picture)
        for place, colour in enumerate(order):
            cells = np.s_[place // 2 :: 2, place % 2 :: 2]
            raw[cells] = picture[cells][..., ["bgr".index(colour)]]
        return raw

    return sensed


@pytest.fixture
def ros2_launch(domain):
    """Runs one of our launch files meanwhile, and ends it as Ctrl-C does."""
    if not which("ros2"):
        pytest.skip("ros2 launch comes with an installed ROS 2, not with the wheels")

    @contextmanager
    def running(name, *arguments):
        file = Path(__file__).parents[2] / "launch" / f"{name}.launch.py"
        with subprocess.Popen(["ros2", "launch", "--noninteractive", file, *arguments]) as process:
            try:
                yield process
            finally:
                process.send_signal(signal.SIGINT)

    return running
