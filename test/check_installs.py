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
FROM_APT = (
    "numpy==1.26.4 opencv-python-headless==4.6.0.66 ruamel.yaml==0.17.21 typing_extensions==4.10.0 typer==0.9.0 "
    "click==8.1.6 rich==13.7.1 scipy==1.11.4 pillow==10.2.0 protobuf==4.21.12 setuptools==68.1.2 "
    "pybind11==2.11.1 pytest==7.4.4 hypothesis psutil colcon-common-extensions"
)
"""What a desktop with Jazzy may hold, and pip cannot replace."""

needs_wheels = pytest.mark.skipif(
    (sys.platform, platform.machine()) != ("linux", "x86_64"), reason="the ROS 2 wheels are for x86-64 Linux"
)


class Environment:
    def __init__(self, folder, version, pins=()):
        pyenv = Path(os.environ.get("PYENV_ROOT", Path.home() / ".pyenv"), "versions")
        if not (python := next(pyenv.glob(f"{version}.*/bin/python"), None) or shutil.which(f"python{version}")):
            pytest.skip(f"there is no Python {version}")
        self.base = Path(python).resolve().parents[1]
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
def test_the_documented_colcon_steps_on_an_externally_managed_python_3_12(tmp_path):
    """A copy of the interpreter, with the ROS wheels, stands for Ubuntu's Python and /opt/ros."""
    environment = Environment(tmp_path, "3.12")
    if environment.base.parent.name != "versions":
        pytest.skip("only an interpreter of pyenv can be copied")
    system, workspace = environment.prefix, tmp_path / "ros2_ws"
    shutil.rmtree(system)
    shutil.copytree(environment.base, system, ignore=shutil.ignore_patterns("site-packages"))
    environment.run("python3", "-m", "ensurepip", "--default-pip")
    environment.install("-r", ROOT / "requirements-ros.txt", *FROM_APT.split())
    (system / "lib/python3.12/EXTERNALLY-MANAGED").write_text("[externally-managed]\n")
    environment.variables.pop("PIP_BREAK_SYSTEM_PACKAGES", None)
    assert "externally-managed-environment" in environment.run("pip", "install", "av", code=1)
    installed = environment.run("pip", "freeze")
    environment.variables |= dict.fromkeys(("AMENT_PREFIX_PATH", "CMAKE_PREFIX_PATH"), str(system))
    libraries = system / "lib", *system.glob("lib/python3.12/site-packages/ros_*.libs")
    environment.variables["LD_LIBRARY_PATH"] = os.pathsep.join(map(str, libraries))
    (workspace / "src").mkdir(parents=True)
    environment.clone = shutil.move(environment.clone, workspace / "src/mil_hand_detection")
    environment.folder = workspace

    steps = re.search(r"```sh\n(.*?)```", (environment.clone / "docs/install.md").read_text(), re.S)[1].splitlines()
    steps = [step for step in steps if not step.startswith(("cd ", "source /opt/ros/", "rosdep "))]
    assert "lacks packages" not in environment.run("bash", "-ec", "\n".join(steps))
    assert environment.run("pip", "freeze") == installed

    environment.variables["PYTEST_ADDOPTS"] = "-k 'test_released_models or test_messages'"
    environment.run("colcon", "test", "--return-code-on-test-failure")
    summary = re.search(r"Summary: (\d+) tests, 0 errors, 0 failures", environment.run("colcon", "test-result"))
    assert int(summary[1]) > 2
    shutil.rmtree(workspace / "build")
    environment.check(True, "bash", "-c", 'source install/setup.bash && exec "$@"', "bash")


@needs_wheels
def test_git_url_on_python_3_13(tmp_path):
    environment = Environment(tmp_path, "3.13")
    environment.install("-r", ROOT / "requirements-ros.txt")
    environment.install(f"git+{environment.clone.as_uri()}")
    environment.check(with_ros=True)


@needs_wheels
def test_the_build_stops_at_once_on_humble(tmp_path):
    (tmp_path / "ament_cmakeConfig.cmake").touch()
    (tmp_path / "ament_cmakeConfig-version.cmake").write_text('set(PACKAGE_VERSION "1.3.12")\n')
    options = f"-Dament_cmake_DIR={tmp_path}", f"-DPython3_EXECUTABLE={sys.executable}"
    cmake = Path(sys.executable).with_name("cmake")
    failed = subprocess.run([cmake, "-S", ROOT, "-B", tmp_path / "build", *options], capture_output=True, text=True)
    assert failed.returncode
    assert "needs ROS 2 Jazzy or newer" in failed.stderr
