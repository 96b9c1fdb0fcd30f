"""`make test-install`: installs the last commit in each way, and runs the demo outside the checkout.

Each case compiles the core and fills an environment, so this is not part of `make test`.
"""

import os
import platform
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
JAZZY = ["numpy==1.26.4", "opencv-contrib-python-headless==4.6.0.66"]
"""What Ubuntu 24.04 has. The other cases get the newest of everything."""

needs_wheels = pytest.mark.skipif(
    (sys.platform, platform.machine()) != ("linux", "x86_64"), reason="the ROS 2 wheels are for x86-64 Linux"
)


class Environment:
    def __init__(self, folder, version, pins=()):
        pyenv = Path(os.environ.get("PYENV_ROOT", Path.home() / ".pyenv"), "versions")
        if not (python := next(pyenv.glob(f"{version}.*/bin/python"), None) or shutil.which(f"python{version}")):
            pytest.skip(f"there is no Python {version}")
        self.folder, self.prefix, self.clone = folder, folder / "venv", folder / "clone"
        inherited = ("PYTHONPATH", "LD_LIBRARY_PATH", "AMENT_PREFIX_PATH", "_ROS_WHEELS_BOOTSTRAP_COMPLETE")
        self.variables = {name: value for name, value in os.environ.items() if name not in inherited}
        self.variables["PATH"] = f"{self.prefix / 'bin'}{os.pathsep}{os.environ['PATH']}"
        (folder / "pins.txt").write_text("\n".join(pins))
        self.run(python, "-m", "venv", self.prefix)
        self.run("git", "clone", "--quiet", ROOT, self.clone)

    def run(self, *command, code=0):
        result = subprocess.run(command, cwd=self.folder, env=self.variables, capture_output=True, text=True)
        assert result.returncode == code, (result.stdout + result.stderr)[-6000:]
        return result.stdout + result.stderr

    def install(self, *requirements):
        self.run("pip", "install", "--quiet", "--no-compile", "--constraint", "pins.txt", *requirements)

    def build(self, kind):
        self.install("build")
        self.run("python", "-m", "build", kind, "--outdir", "dist", self.clone)
        return next((self.folder / "dist").iterdir())

    def check(self, with_ros, *wrapper):
        """The demo learns the hand, with the source gone."""
        shutil.rmtree(self.clone)
        print(self.run(*wrapper, "python", "-c", "import cv2, numpy; print(cv2.__version__, numpy.__version__)"))
        print(output := self.run(*wrapper, "mil-hand", "demo"))
        assert ("four ROS 2 nodes" in output) == with_ros
        assert float(re.search(r"Equal error rate +([\d.]+)", output)[1]) <= 3
        assert float(re.search(r"Points on the hand +([\d.]+)", output)[1]) >= 95
        if not with_ros:
            assert "rclpy is not installed" in self.run("mil-hand", "run", code=1)
        shutil.rmtree(self.prefix)


def test_sdist_on_python_3_10_with_old_libraries(tmp_path):
    environment = Environment(tmp_path, "3.10", JAZZY)
    environment.install(environment.build("--sdist"))
    environment.check(with_ros=False)


def test_wheel_on_python_3_11(tmp_path):
    environment = Environment(tmp_path, "3.11")
    environment.install(environment.build("--wheel"))
    environment.check(with_ros=False)


@needs_wheels
def test_colcon_on_python_3_12_with_old_libraries(tmp_path):
    """As on Jazzy, with the wheels standing for /opt/ros."""
    environment = Environment(tmp_path, "3.12", JAZZY)
    environment.install("-r", ROOT / "requirements-ros.txt", "colcon-common-extensions", "pybind11")
    listing = "import sys, tomllib; print(*tomllib.load(open(sys.argv[1], 'rb'))['project']['dependencies'], sep='\\n')"
    environment.install(*environment.run("python", "-c", listing, ROOT / "pyproject.toml").splitlines())
    environment.variables |= dict.fromkeys(("AMENT_PREFIX_PATH", "CMAKE_PREFIX_PATH"), str(environment.prefix))
    environment.run("colcon", "build", "--base-paths", environment.clone)
    environment.install("hypothesis", "psutil", "pytest<9")
    environment.variables["PYTEST_ADDOPTS"] = "-k 'test_released_models or test_messages'"
    environment.run("colcon", "test", "--base-paths", environment.clone, "--return-code-on-test-failure")
    assert (
        int(re.search(r"Summary: (\d+) tests, 0 errors, 0 failures", environment.run("colcon", "test-result"))[1]) > 2
    )
    shutil.rmtree(tmp_path / "build")
    environment.check(True, "bash", "-c", 'source install/setup.bash && exec "$@"', "bash")


@needs_wheels
def test_git_url_on_python_3_13(tmp_path):
    environment = Environment(tmp_path, "3.13")
    environment.install("-r", ROOT / "requirements-ros.txt")
    environment.install(f"git+{environment.clone.as_uri()}")
    environment.check(with_ros=True)
