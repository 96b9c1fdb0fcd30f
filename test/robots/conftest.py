import signal
import subprocess
from contextlib import contextmanager
from pathlib import Path
from shutil import which

import pytest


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
