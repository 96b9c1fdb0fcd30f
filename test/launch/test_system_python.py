"""`ros2 launch` reads the launch files with the system's Python, which has only what package.xml asks for."""

import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
THIRD_PARTY = """
import sys
before = set(sys.modules)
import {}
files = (str(getattr(sys.modules[name], "__file__", "")) for name in set(sys.modules) - before)
print(*(file.partition("-packages/")[2].partition("/")[0] for file in files))
"""


def test_the_launch_files_need_only_what_rosdep_installs():
    files = [*ROOT.glob("launch/*.py"), *ROOT.glob("mil_hand_detection/nodes/runtime/*launching.py")]
    ours = re.findall(r"^from (mil_hand_detection\S*)", "".join(map(Path.read_text, files)), re.M)
    code = THIRD_PARTY.format(", ".join(name for name in ours if not name.endswith("launching")))
    found = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert {name for name in found if not re.search("ruamel|mil_hand", name)} == {"numpy", "cv2", "scipy"}
