"""Runs each launch_testing file beside this one with launch_testing's own runner."""

import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

pytestmark = [
    pytest.mark.ros,
    pytest.mark.skipif(
        not (find_spec("launch_testing") and find_spec("launch_ros")),
        reason="launch_ros and launch_testing come with an installed ROS 2, not with the wheels",
    ),
]


@pytest.mark.parametrize("case", ["live", "replay", "detect", "two_targets"])
def test_launch_file(domain, tmp_path, case):
    runner = "import sys; from launch_testing.launch_test import main; sys.exit(main())"
    file = Path(__file__).with_name(f"{case}_launch.py")
    result = subprocess.run(
        [sys.executable, "-c", f"import sys; sys.path.append({str(file.parent)!r}); {runner}", file],
        cwd=tmp_path,
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert result.returncode == 0, result.stdout + result.stderr
    assert "Ran 0 tests" not in result.stderr
