"""pip's build: the C++ core and, in an environment that has the ROS 2 wheels, the messages. colcon does not use it."""

import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

from pybind11.setup_helpers import ParallelCompile, Pybind11Extension, build_ext
from setuptools import Distribution, setup

PACKAGE = "mil_hand_detection"
PREFIX = Path(sys.prefix)


def build_ros_files() -> Path:
    """Have CMake make everything that ROS needs besides our Python and the core. Returns its install folder."""
    folder = Path("build", "ros-" + hashlib.sha256(bytes(PREFIX)).hexdigest()[:8]).resolve()
    staged = folder / "staged"
    # The generators live in the environment itself, which pip's build isolation hides through PYTHONPATH.
    env = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    env |= {"AMENT_PREFIX_PATH": str(PREFIX), "PATH": f"{PREFIX / 'bin'}{os.pathsep}{env['PATH']}"}
    options = {
        "CMAKE_PREFIX_PATH": PREFIX,
        "CMAKE_INSTALL_PREFIX": staged,
        "Python3_EXECUTABLE": sys.executable,
        "PYTHON_INSTALL_DIR": "python",
        "BUILD_TESTING": "OFF",
        "BUILT_BY_PIP": "ON",
    }
    shutil.rmtree(staged, ignore_errors=True)
    defines = [f"-D{name}={value}" for name, value in options.items()]
    subprocess.run(["cmake", "-S.", "-B", folder, "-GNinja", "-Wno-dev", *defines], env=env, check=True)
    subprocess.run(["cmake", "--build", folder, "--target", "install"], env=env, check=True)
    return staged


class BuildWithMessages(build_ext):
    def run(self) -> None:
        super().run()
        if not (PREFIX / "share/rosidl_default_generators").is_dir():
            return
        staged = build_ros_files()
        package = Path(PACKAGE) if self.inplace else Path(self.build_lib, PACKAGE)
        generated = shutil.ignore_patterns("*.c", "__pycache__")
        (staged / "python" / PACKAGE / "__init__.py").unlink()
        shutil.copytree(staged / "python" / PACKAGE, package, ignore=generated, dirs_exist_ok=True)
        # ROS loads type support libraries by name, so they belong in the environment's lib.
        files = [file for top in ("lib", "share") for file in (staged / top).rglob("*") if file.is_file()]
        self.distribution.data_files = [(str(file.parent.relative_to(staged)), [str(file)]) for file in files]


class WithData(Distribution):
    """setuptools asks `has_data` before it puts data files in an editable install, but does not define it."""

    has_data = Distribution.has_data_files


ParallelCompile("CMAKE_BUILD_PARALLEL_LEVEL").install()
core = Pybind11Extension(
    f"{PACKAGE}._core",
    sorted(map(str, Path("mil_core_cpp").rglob("*.cpp"))),
    depends=sorted(map(str, Path("mil_core_cpp").rglob("*.h*"))),
    include_dirs=["mil_core_cpp"],
    cxx_std=17,
    extra_compile_args=["-O3"],
)
setup(ext_modules=[core], cmdclass={"build_ext": BuildWithMessages}, distclass=WithData)
