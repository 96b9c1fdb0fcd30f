import csv
import shutil

import cv2
import pytest

from mil_hand_detection.errors import InputError
from mil_hand_detection.recordings import open_recording


def rows(path):
    with path.open() as file:
        return list(csv.DictReader(file))


@pytest.fixture
def train(mil_hand, scene):
    return lambda model, *more: mil_hand(
        "train",
        scene / "train",
        "--labels",
        scene / "train.csv",
        "--config",
        scene / "small.yaml",
        "--model",
        model,
        *more,
    )


@pytest.fixture
def detect(mil_hand, scene):
    return lambda *more, frames=scene / "test": mil_hand("detect", frames, "--model", scene / "model.mil", *more)


@pytest.fixture
def copy(scene, tmp_path):
    return shutil.copytree(scene / "test", tmp_path / "copy")


def test_a_trained_model_finds_the_patch_with_no_further_settings(detect, scene, tmp_path):
    printed = detect("--csv", tmp_path / "out.csv", "--video", tmp_path / "out.mp4")
    found = rows(tmp_path / "out.csv")
    assert list(found[0])[:5] == ["stamp", "score", "present", "x", "y"]
    assert found[1]["stamp"] == "100.200000000"
    for row, truth in zip(found, rows(scene / "test.csv"), strict=True):
        assert row["present"] == truth["present"]
        if truth["present"] == "1":
            assert max(abs(float(row[axis]) - float(truth[axis])) for axis in "xy") <= 24
        else:
            assert row["x"] == row["y"] == ""
    assert open_recording(tmp_path / "out.mp4").stamps() == [n * 2 * 10**8 for n in range(30)]
    assert "present in 15 frames" in printed.out


def test_the_output_depends_on_the_seed_and_not_on_the_threads(train, detect, tmp_path):
    for name, more in {"1": ("--threads", 1), "3": ("--threads", 3), "seeded": ("--seed", 1)}.items():
        train(tmp_path / f"{name}.mil", *more)
    for threads in (1, 3):
        detect("--csv", tmp_path / f"{threads}.csv", "--threads", threads)
    content = {file.name: file.read_bytes() for file in tmp_path.iterdir()}
    assert content["1.mil"] == content["3.mil"] != content["seeded.mil"]
    assert content["1.csv"] == content["3.csv"]


def test_a_model_is_only_resumed_or_replaced_when_asked(mil_hand, train, scene, tmp_path):
    model = tmp_path / "hand.mil"
    with pytest.raises(InputError, match="cannot read the model"):
        train(model, "--resume")
    assert "40 present, 40 absent" in train(model).out
    for more, cause in {
        (): "--resume .* --overwrite",
        ("--resume", "--features", "surf"): "trained with features sift",
    }.items():
        with pytest.raises(InputError, match=cause):
            train(model, *more)
    assert model.read_bytes() == (scene / "model.mil").read_bytes()
    train(model, "--resume")
    assert "80 frames with the hand, 80 without" in mil_hand("info", model).out
    train(model, "--overwrite")
    assert model.read_bytes() == (scene / "model.mil").read_bytes()


def test_a_file_that_is_not_a_model_is_never_replaced_by_one(train, tmp_path):
    (tmp_path / "notes").write_text("mine")
    with pytest.raises(InputError, match="not a mil-hand model"):
        train(tmp_path / "notes", "--overwrite")
    assert (tmp_path / "notes").read_text() == "mine"


def test_inputs_are_never_outputs(detect, scene, copy, tmp_path):
    (tmp_path / "link.csv").symlink_to(copy / "frames.csv")
    for path in (scene / "model.mil", copy / "3.png", tmp_path / "link.csv"):
        with pytest.raises(InputError, match="another of this command's files"):
            detect("--csv", path, "--overwrite", frames=copy)


@pytest.mark.parametrize(("flag", "name"), [("--csv", "truth.csv"), ("--video", "holiday.mp4")])
def test_only_our_own_outputs_are_replaced_without_asking(detect, tmp_path, flag, name):
    (tmp_path / name).write_text("stamp,present\n")
    with pytest.raises(InputError, match="--overwrite"):
        detect(flag, tmp_path / name)
    detect(flag, tmp_path / name, "--overwrite")
    assert name in detect(flag, tmp_path / name).out


@pytest.mark.parametrize(
    ("flag", "name", "cause"),
    [("--csv", "no/a.csv", "no folder"), ("--csv", ".", "is a folder"), ("--video", "a.avi", "a.mp4")],
)
def test_a_bad_output_is_refused_before_the_model_is_even_read(mil_hand, scene, tmp_path, flag, name, cause):
    with pytest.raises(InputError, match=cause):
        mil_hand("detect", scene / "test", "--model", tmp_path / "missing.mil", flag, tmp_path / name)


def test_broken_frames_are_counted_and_a_failure_keeps_the_earlier_outputs(detect, copy, tmp_path):
    outputs = "--csv", tmp_path / "a.csv", "--video", tmp_path / "a.mp4"
    (copy / "2.png").write_text("broken")
    assert "broken frames skipped: 1 (the first is frame 2" in detect(*outputs, frames=copy).err
    assert [row["frame"] for row in rows(tmp_path / "a.csv")[:3]] == ["0", "1", "3"]

    before = {file: file.read_bytes() for file in tmp_path.iterdir() if file.is_file()}
    for image in copy.glob("*.png"):
        image.write_text("broken")
    with pytest.raises(InputError, match=r"no frame of .* can be read: frame 0"):
        detect(*outputs, frames=copy)
    assert {file: file.read_bytes() for file in tmp_path.iterdir() if file.is_file()} == before


def test_a_change_of_size_moves_the_point_with_it_and_black_is_absent(detect, copy, tmp_path):
    image = cv2.imread(str(copy / "1.png"))
    cv2.imwrite(str(copy / "3.png"), image.repeat(3, axis=0).repeat(3, axis=1))
    cv2.imwrite(str(copy / "5.png"), 0 * image)
    detect("--csv", tmp_path / "a.csv", "--video", tmp_path / "a.mp4", frames=copy)
    small, large, black = rows(tmp_path / "a.csv")[1:6:2]
    assert [float(large[axis]) for axis in "xy"] == pytest.approx([3 * float(small[axis]) + 1 for axis in "xy"], abs=1)
    assert black["present"] == "0"


@pytest.mark.parametrize(
    ("heading", "cause"),
    [(None, "holds no joint states"), ("elbow", "no joint matches .* seen are elbow"), ("r_elbow", "has not moved")],
)
def test_learning_nothing_fails_with_the_cause(mil_hand, scene, copy, tmp_path, heading, cause):
    if heading:
        (copy / "joints.csv").write_text(f"stamp,{heading}\n" + "".join(f"{100 + n / 50},0.5\n" for n in range(300)))
    with pytest.raises(InputError, match=cause):
        mil_hand("train", copy, "--model", tmp_path / "hand.mil", "--config", scene / "small.yaml")
    assert not (tmp_path / "hand.mil").exists()


def test_labels_of_one_class_teach_nothing(mil_hand, scene, tmp_path):
    (tmp_path / "labels.csv").write_text("frame,present\n0,1\n1,1\n")
    with pytest.raises(InputError, match="every label says present"):
        mil_hand("train", scene / "train", "--model", tmp_path / "hand.mil", "--labels", tmp_path / "labels.csv")


def test_info_on_a_recording(mil_hand, copy):
    (copy / "joints.csv").write_text("stamp_s,neck,[red]elbow\n100,0,0\n101,0,nan\n200,0,1\n")
    facts = [line.split("  ", 1) for line in mil_hand("info", copy).out.splitlines()]
    facts = {name: fact.strip() for name, fact in facts}
    assert facts["Images"] == "160x120 (5.0 Hz)"
    assert (facts["Joints that move"], facts["Joints at rest"]) == ("[red]elbow", "neck")
