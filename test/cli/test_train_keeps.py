"""Whatever ends `mil-hand train`, neither what it has learned nor the earlier model is lost."""

import os
import re
import shutil
import signal
import subprocess
import sys

import pytest

from mil_hand_detection import HandDetector, InputError
from mil_hand_detection.evaluation.demo import SAMPLE
from mil_hand_detection.labelling import SelfLabeller
from mil_hand_detection.learning.model_writing import sole_writer
from mil_hand_detection.offline.training import Training
from mil_hand_detection.reading import Reading
from mil_hand_detection.recordings import open_recording

AT_FRAME = """
import itertools, os, signal, time
from mil_hand_detection import HandDetector
from mil_hand_detection.cli import main

def learn(self, *arguments, learn=HandDetector.learn, frames=itertools.count(1), **options):
    learn(self, *arguments, **options)
    if next(frames) == {}:
        {}

HandDetector.learn = learn
main()
"""


@pytest.fixture
def model(tmp_path):
    (tmp_path / "models").mkdir()
    return tmp_path / "models" / "hand.mil"


@pytest.fixture
def train(scene, model, tmp_path):
    """The command's arguments, with a checkpoint after every frame if `often`."""

    def train(*more, often=False, name="train"):
        (config := tmp_path / "config.yaml").write_text(
            (scene / "small.yaml").read_text() + ("autosave: 1.0e-9\n" if often else "")
        )
        return ["train", scene / name, "--labels", scene / f"{name}.csv", "--config", config, "--model", model, *more]

    return train


@pytest.fixture
def signalled(process):
    return lambda frame, number, arguments: process(
        "-c", AT_FRAME.format(frame, f"signal.raise_signal({number:d})"), *arguments
    )


@pytest.fixture
def whole(scene):
    return (scene / "model.mil").read_bytes()


def learned(path):
    return HandDetector.load(path).trainer.learned


def names(model):
    return sorted(os.listdir(model.parent))


def test_resume_and_overwrite_keep_the_model_that_they_replace(mil_hand, train, model, whole):
    mil_hand(*train())
    assert names(model) == ["hand.mil"]
    assert "hand.previous-1.mil" in mil_hand(*train("--resume")).out
    assert "hand.previous-2.mil" in mil_hand(*train("--overwrite")).out
    assert [learned(model.with_name(name)) for name in names(model)] == [80, 80, 160]
    assert model.with_name("hand.previous-1.mil").read_bytes() == whole


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_saves_and_resume_goes_on_from_that_frame(mil_hand, signalled, train, model, whole, number):
    model.write_bytes(whole)
    default = signal.signal(signal.SIGHUP, signal.SIG_DFL)  # The tests may run under nohup.
    stopped = signalled(50, number, train("--overwrite", "--threads", 2))
    signal.signal(signal.SIGHUP, default)
    assert stopped.returncode == 128 + number
    assert "after 50 frames; --resume goes on" in stopped.stdout
    assert (learned(model), model.with_name("hand.previous-1.mil").read_bytes()) == (50, whole)
    mil_hand(*train("--resume"))
    assert model.read_bytes() == whole


def test_a_signal_before_anything_is_learned_replaces_nothing(signalled, train, model, whole):
    model.write_bytes(whole)
    stopped = signalled(3, signal.SIGINT, train("--overwrite", often=True))
    assert stopped.returncode == 1
    assert "stopped, and saved nothing" in stopped.stderr
    assert (names(model), model.read_bytes()) == (["hand.mil"], whole)


def test_a_second_signal_ends_it_at_once(process, train, model):
    stopped = process("-c", AT_FRAME.format(50, "while True: signal.raise_signal(2); time.sleep(0.01)"), *train())
    assert stopped.returncode == -signal.SIGINT
    assert not model.exists()


def test_a_refusal_stops_every_save(mil_hand, train, model, monkeypatch):
    monkeypatch.setattr(Training, "refusal", lambda self: "it is no good")
    with pytest.raises(InputError, match="it is no good"):
        mil_hand(*train(often=True))
    assert names(model) == []


@pytest.mark.parametrize("flags", [[], ["--resume"]])
def test_a_killed_pass_goes_on_from_its_checkpoint_to_the_same_model(mil_hand, signalled, train, model, whole, flags):
    assert signalled(50, signal.SIGKILL, train("--threads", 2, often=True)).returncode == -signal.SIGKILL
    assert learned(model.with_name("hand.checkpoint.mil")) == 49
    assert "after the 49 frames" in mil_hand(*train(*flags)).out
    assert (names(model), model.read_bytes()) == (["hand.mil"], whole)


@pytest.mark.parametrize(("other", "frames"), [({"name": "test"}, 30), ({}, 80)])
def test_another_pass_neither_uses_nor_loses_the_checkpoint(mil_hand, signalled, train, model, other, frames):
    signalled(50, signal.SIGKILL, train(often=True))
    printed = mil_hand(*train(*([] if other else ["--seed", 1]), often=True, **other))
    assert "hand.checkpoint.previous-1.mil" in printed.err
    assert [learned(model.with_name(name)) for name in names(model)] == [49, frames]


def test_a_model_that_is_newer_than_the_checkpoint_is_the_one_resumed(mil_hand, signalled, train, model, whole):
    signalled(50, signal.SIGKILL, train(often=True))
    model.write_bytes(whole)
    mil_hand(*train("--resume"))
    assert learned(model) == 160


def test_frames_that_wait_for_a_label_are_not_done_until_a_stop_has_labelled_them(monkeypatch):
    detector, fed = HandDetector(), []
    monkeypatch.setattr(
        SelfLabeller, "add_frame", lambda *arguments, add=SelfLabeller.add_frame: fed.append(1) or add(*arguments)
    )
    training = Training(detector, Reading(open_recording(SAMPLE / "train")))
    waiting = [len(fed) - training.done for _ in training.run(lambda: len(fed) == 100, period=0)]
    assert min(waiting) > 0
    assert (training.done, training.complete) == (100, False)


def test_a_second_writer_is_refused_under_any_name(mil_hand, train, model, tmp_path):
    (tmp_path / "link.mil").symlink_to(model)
    with sole_writer(tmp_path / "link.mil"), pytest.raises(InputError, match=r"hand\.mil is in use"):
        mil_hand(*train())
    assert names(model) == []


@pytest.mark.parametrize("temporary_is_full_too", [False, True])
def test_a_full_disk_does_not_cost_the_pass(train, model, whole, tmp_path, temporary_is_full_too):
    mount = 'mount -t tmpfs -o size=16k tmpfs "$0" && exec "$@"'
    on_small_disk = ["unshare", "--map-root-user", "--mount", "sh", "-c", mount, str(model.parent)]
    if not shutil.which("unshare") or subprocess.run([*on_small_disk, "true"], capture_output=True).returncode:
        pytest.skip("cannot mount a private tmpfs here")
    command = [*on_small_disk, sys.executable, "-m", "mil_hand_detection", *map(str, train(often=True))]
    variables = os.environ | {"TMPDIR": str(model.parent if temporary_is_full_too else tmp_path)}
    failed = subprocess.run(command, env=variables, capture_output=True, text=True)
    rescued = re.search(r"error: .*No space left on device; .* it is in (.*)", failed.stderr)[1]
    assert shutil.move(rescued, model).read_bytes() == whole
    assert (failed.returncode, failed.stderr.count("going on without a checkpoint")) == (1, 1)
