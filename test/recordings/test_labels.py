import math

import pytest

from mil_hand_detection.errors import InputError
from mil_hand_detection.recordings import open_recording
from mil_hand_detection.recordings.tables.labels import read_labels

SECONDS = ("1700000000.000000000", "1700000000.066666667", "1700000000.133333334", "1700000000.200000001")
WORDS = ("1", "0", "", "1")


def table(stamps=SECONDS, words=WORDS, header="stamp,present", separator=",", end="\n"):
    return "".join(line + end for line in [header, *map(separator.join, zip(stamps, words, strict=True))])


@pytest.fixture
def read(bags, tmp_path):
    def read(text, messages=None, encoding="utf-8"):
        (tmp_path / "labels.csv").write_bytes(text.encode(encoding))
        return read_labels(tmp_path / "labels.csv", open_recording(bags.write("mcap", messages or bags.messages(4))))

    return read


AS_SAVED = {
    "clean": table(),
    "semicolons and decimal commas": table([s.replace(".", ",") for s in SECONDS], WORDS, "stamp;present", ";"),
    "quoted decimal commas": table([f'"{s.replace(".", ",")}"' for s in SECONDS], header='"stamp","present"'),
    "tabs": table(header="stamp\tpresent", separator="\t"),
    "spaces": table(header="stamp present", separator="  "),
    "byte order mark and CRLF": "\ufeff" + table(end="\r\n"),
    "CR": table(end="\r"),
    "letter case and padding": table(header=" Stamp (s) , PRESENT ", separator=" , "),
    "true and false": table(words=("TRUE", "False", "unsure", "true")),
    "yes and no": table(words=("Yes", "no", "n/a", "y")),
    "floats from pandas": table(words=("1.0", "0.0", "NaN", "1.0")),
    "empty rows": table(end="\n\n,\n"),
    "title": "sep=,\nHand present in each frame by time stamp\nRobot:,iCub\n\n" + table(),
    "nanoseconds": table([s.replace(".", "") for s in SECONDS]),
    "nanoseconds through Excel": table([f"{float(s) * 1e9:.14E}" for s in SECONDS]),
    "milliseconds": table([f"{float(s) * 1e3:.0f}" for s in SECONDS]),
    "rounded to milliseconds": table([f"{float(s):.3f}" for s in SECONDS]),
    "cut to milliseconds": table([s[:14] for s in SECONDS]),
    "rounded to hundredths": table([f"{float(s):.2f}" for s in SECONDS]),
    "thousands": table([f'"{float(s):,.3f}"' for s in SECONDS]),
    "frames": table("0123", header="frame,present"),
    "any order, other columns, short rows": "note,present,frame,x\nb,1,3\na,1,0\n,0,1,,\n",
    "two tables joined": table() + table(),
}


@pytest.mark.parametrize("text", AS_SAVED.values(), ids=AS_SAVED)
def test_a_table_as_people_save_it(read, text):
    assert {index: truth.present for index, truth in read(text).items()} == {0: True, 1: False, 3: True}


def test_places(read):
    truth = read("Frame;Present;X;Y;left;top;right;bottom\n0;1;1.234,5;2,25;;;;\n")[0]
    assert truth.place == pytest.approx((1234.5, 2.25, *[math.nan] * 4), nan_ok=True)


FAULTS = {
    "4 of 4 labels match no frame.*from 0 to 0.3, those of .* from 1700000000": table(
        ["0", "0.1", "0.2", "0.3"], "1111"
    ),
    "1 of 3 labels match no frame, the first on line 3": table([SECONDS[0], "1700000000.09", *SECONDS[2:]]),
    "has frames 0 to 3": table("1234", header="frame,present"),
    "line 3: present must be 1, 0.*not 'maybe'": table(words=("1", "maybe", "1", "1")),
    "line 2: 3 values under 2 headings": table([s.replace(".", ",") for s in SECONDS]),
    "line 2: stamp must be a number, not '12:00'": table(["12:00", *SECONDS[1:]]),
    "line 2: the stamp is missing": table(["", *SECONDS[1:]]),
    "line 2: a frame is a whole number": "frame;present\n1.000;1\n",
    "may mark decimals or thousands": 'frame,present,x\n0,1,"1,234"\n',
    "lines 2 and 3 disagree about frame 0": table(["1.7E+09"] * 4),
    "lost digits": table(["1.7E+09"] * 4, "1111"),
    "no header row that names the columns stamp or frame, and present": table(header="stamp,presnt"),
    "2 columns for present": "frame,present,Present\n0,1,0\n",
    "holds no labels": table(words=[""] * 4),
}


@pytest.mark.parametrize("message", FAULTS)
def test_a_fault_is_named(read, message):
    with pytest.raises(InputError, match=message):
        read(FAULTS[message])


def test_another_text_encoding_is_named(read):
    with pytest.raises(InputError, match="UTF-8"):
        read(table(), encoding="utf-16")


@pytest.mark.parametrize(("words", "labels"), [("1001", "10011001"), ("10010110", "10010110")])
def test_frames_that_share_a_stamp_share_its_row_or_take_one_each(read, bags, words, labels):
    found = read(table((SECONDS * 2)[: len(words)], words), bags.messages(4) * 2)
    assert "".join(str(int(found[index].present)) for index in range(8)) == labels


def test_labels_may_outlast_a_recording_that_was_cut_off(bags, tmp_path):
    file = bags.write("foxglove", bags.messages(4))
    file.write_bytes(file.read_bytes()[:22_000])
    (tmp_path / "labels.csv").write_text(table())
    assert list(read_labels(tmp_path / "labels.csv", open_recording(file))) == [0, 1]
