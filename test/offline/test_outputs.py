import pytest

from mil_hand_detection.offline.outputs import keep_unless, writing


def test_each_different_table_is_kept_once(tmp_path):
    path = tmp_path / "labels.csv"
    for content in (b"corrected", b"new", b"new", b"newer"):
        keep_unless(path, content)
        path.write_bytes(content)
    assert {file.name: file.read_bytes() for file in tmp_path.iterdir()} == {
        "labels.csv": b"newer",
        "labels.previous-1.csv": b"corrected",
        "labels.previous-2.csv": b"new",
    }


def test_an_interrupted_write_leaves_the_earlier_file(tmp_path):
    (tmp_path / "a.csv").write_text("earlier")
    with pytest.raises(KeyboardInterrupt), writing(tmp_path / "a.csv") as file:
        file.write(b"half")
        raise KeyboardInterrupt
    assert [file.read_text() for file in tmp_path.iterdir()] == ["earlier"]
