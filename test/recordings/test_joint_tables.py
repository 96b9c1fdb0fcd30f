import gzip
import zlib

import cv2
import numpy as np
import pytest

from mil_hand_detection.data import Joints
from mil_hand_detection.errors import InputError
from mil_hand_detection.reading import Reading
from mil_hand_detection.recordings import open_recording

START = 1_700_000_000 * 10**9
TWO_ROWS = [(0, {"elbow": 0.5, "neck": 1.0}), (10**8, {"elbow": 0.25, "neck": 2.0})]


@pytest.fixture
def read(tmp_path):
    cv2.imwrite(str(tmp_path / f"{START}.png"), np.zeros((8, 8), np.uint8))

    def read(table, name="joints.csv", **options):
        (tmp_path / name).write_bytes(table if isinstance(table, bytes) else table.encode())
        recording = open_recording(tmp_path, **options)
        joints = (item for item in recording if isinstance(item, Joints))
        rows = [(j.stamp - START, dict(zip(j.names, j.positions.tolist(), strict=True))) for j in joints]
        return rows, Reading(recording).notes()

    return read


ECHO = "%time,field.header.seq,field.header.stamp,field.header.frame_id,field.name0,field.name1,field.position0,"
ECHO += (
    "field.position1,field.velocity0,field.velocity1\n{},7,{},,elbow,neck,0.5,1.0,9,9\n{},8,{},,neck,elbow,2.0,0.25\n"
)
EXPORTED = {
    "PlotJuggler": "__time,/imu/x,/joint_states/elbow/effort,/joint_states/elbow/position,/joint_states/header/stamp,"
    "/joint_states/neck/position,/joint_commands/neck/position,\n"
    "1700000000.000000,,3,0.5,1700000000,1,7,\n1700000000.050000,4,,,,,,\n1700000000.100000,,3,0.25,1700000000.1,2,7,\n",
    "PlotJuggler, by field": "__time,/js/position/elbow,/js/position/neck,/js/velocity/neck\n"
    "1700000000.0,0.5,1,9\n1700000000.1,0.25,2,9\n",
    "rostopic": ECHO.format(START + 5000, START, START + 10**8 + 9000, START + 10**8),
    "rostopic, unstamped": ECHO.format(START, 0, START + 10**8, 0),
    "rostopic, on the robot's uptime": ECHO.format(START, 5 * 10**9, START + 10**8, 51 * 10**8),
    "rostopic, with its columns moved": "field.position1,field.name1,field.position0,field.name0,%time\n"
    f"1,neck,0.5,elbow,{START}\n2,neck,0.25,elbow,{START + 10**8}\n",
    "velocities beside": "time,elbow,elbow_vel,neck,neck.effort\n1700000000,0.5,9,1,9\n1700000000.1,0.25,9,2,9",
}


@pytest.mark.parametrize("table", EXPORTED.values(), ids=EXPORTED)
def test_a_table_as_tools_export_it(read, table):
    assert read(table) == (TWO_ROWS, [])


@pytest.mark.parametrize(
    ("headings", "names"),
    [
        ("q[0],q[1]", ["q[0]", "q[1]"]),
        ("q(1) [rad],q(2)", ["q(1)", "q(2)"]),
        ("/j/position.0,/j/position.1", ["position.0", "position.1"]),
    ],
)
def test_a_number_in_a_heading_is_part_of_the_name(read, headings, names):
    assert list(read(f"time,{headings}\n1700000000,1,2\n")[0][0][1]) == names


def test_rostopics_rows_need_not_fit_its_header(read):
    table = f"%time,field.name0,field.name1,field.position0,field.position1\n{START},a,b,1,2\n"
    table += f"{START + 1},grip,3\n{START + 2},c,d,e,4,5,6,0,0,0\n"
    assert read(table)[0] == [(0, {"a": 1, "b": 2}), (1, {"grip": 3}), (2, {"c": 4, "d": 5, "e": 6})]


def test_a_table_with_no_rows_is_named(read):
    with pytest.raises(InputError, match="has no row of joints"):
        read("stamp,a\n")


def test_two_robots_in_one_export_are_chosen_between(read):
    table = "__time,/left/joint_states/a/position,/right/joint_states/a/position\n"
    table += "".join(f"1700000000.{n},{n},{n}.5\n" for n in range(4))
    with pytest.raises(InputError, match="/left/joint_states and /right/joint_states both have the joints a"):
        read(table)
    assert read(table, joint_topic="/right/joint_states")[0][0] == (0, {"a": 0.5})


VALUES = np.random.default_rng(0).uniform(1, 9, (300, 2)).round(4)
LOG = (
    "stamp,a,b\n" + "".join(f"{1700000000 + n / 100:.2f},{a:.4f},{b:.4f}\n" for n, (a, b) in enumerate(VALUES))
).encode()
ROWS = [(n * 10**7, {"a": a, "b": b}) for n, (a, b) in enumerate(VALUES.tolist())]


@pytest.mark.parametrize("zeros", [0, 4096])
def test_a_table_cut_anywhere_in_a_row_gives_the_rows_above(read, zeros):
    start = LOG.index(b"1700000001.00")
    for end in range(start + 1, LOG.index(b"\n", start)):
        rows, (note,) = read(LOG[:end] + bytes(zeros))
        assert rows == ROWS[:100]
        assert note.endswith("joints.csv is cut off; read its whole rows, as far as 1.0 s")


@pytest.mark.parametrize("zeros", [0, 4096])
def test_a_gzipped_table_that_is_cut_gives_its_whole_rows(read, zeros):
    front = gzip.compress(LOG, mtime=0)[:1500]
    rows, (note,) = read(front + bytes(zeros), "joints.csv.gz")
    assert rows == ROWS[: zlib.decompressobj(31).decompress(front).count(b"\n") - 1]
    assert "cut off" in note


def test_a_whole_last_row_needs_no_end(read):
    assert read(LOG.rstrip()) == (ROWS, [])
