import os
from pathlib import Path

import pytest

from mil_hand_detection import Config, Frame, HandDetector, InputError, Label
from mil_hand_detection.learning.model_store import ModelStore
from mil_hand_detection.learning.model_writing import sole_writer
from mil_hand_detection.learning.trainer import Trainer

LEARNED = 45
"""Of the 60 frames of the fixture `trained`, 15 show a bare wall and give empty bags."""


def learned(path):
    return Trainer.load(path).learned


@pytest.fixture
def store(model):
    return ModelStore(model, model.parent, Trainer.load(model), {})


@pytest.fixture
def teach(store, trained, scene):
    bag = trained.extractor(Frame.from_image(1, scene.picture(True), 320))
    return lambda: store.trainer.learn(bag, Label(1, True))


def named(message):
    return Path(message.rpartition(" ")[2])


def test_a_reset_keeps_even_the_unsaved_frames_where_no_later_save_goes(store, teach, model):
    teach()
    kept = named(store.reset())
    assert not store.trainer.trained
    assert not store.unsaved
    assert learned(model) == LEARNED

    teach()
    store.save()
    again = named(store.reset())
    assert (learned(kept), learned(again), learned(model)) == (LEARNED + 1, 1, 1)
    store.load(kept.name)
    assert store.trainer.trained
    assert store.unsaved


def test_loading_the_model_path_keeps_what_was_learned_since_it_was_saved(store, teach):
    teach()
    assert learned(named(store.load())) == LEARNED + 1
    assert store.trainer.learned == LEARNED
    assert not store.unsaved


def test_saving_over_another_model_keeps_it(store, teach, model):
    store.save("sub/other.mil")
    teach()
    assert learned(named(store.save("sub/other.mil"))) == LEARNED
    assert learned(model.parent / "sub/other.mil") == LEARNED + 1
    assert store.unsaved


def test_a_model_that_someone_else_put_at_the_model_path_is_kept(store, teach, model, small):
    teach()
    store.save()
    assert os.listdir(model.parent) == ["hand.mil"]
    HandDetector(Config.create(values=small)).save(model)
    assert learned(named(store.save())) == 0


@pytest.mark.parametrize("name", ["../out.mil", "{outside}/out.mil", "link/out.mil", "file.mil", ".", "../models2/a"])
@pytest.mark.parametrize("action", ["save", "load"])
def test_services_stay_inside_the_folder(store, model, tmp_path, name, action):
    outside = tmp_path / "out.mil"
    outside.write_bytes(model.read_bytes())
    (model.parent / "link").symlink_to(tmp_path)
    (model.parent / "file.mil").symlink_to(outside)
    before = outside.stat().st_mtime_ns
    with pytest.raises(InputError, match="not inside the model folder"):
        getattr(store, action)(name.format(outside=tmp_path))
    assert outside.stat().st_mtime_ns == before
    assert sorted(os.listdir(tmp_path)) == ["models", "out.mil"]


@pytest.mark.parametrize("name", ["a\0b", "x" * 5000])
def test_an_impossible_name_is_refused(store, name):
    with pytest.raises(InputError, match="cannot be a file"):
        store.save(name)


@pytest.mark.parametrize("spoil", [lambda data: b"my notes", lambda data: data[:-100]])
def test_a_file_that_is_no_model_is_neither_loaded_nor_replaced(store, model, spoil):
    model.write_bytes(content := spoil(model.read_bytes()))
    running = store.trainer
    for action in (store.load, store.save):
        with pytest.raises(InputError, match=r"hand\.mil"):
            action()
    assert store.trainer is running
    assert model.read_bytes() == content


def test_the_last_save_goes_beside_a_file_that_cannot_be_replaced(store, teach, model):
    teach()
    model.write_text("my notes")
    with pytest.raises(InputError, match="not a mil-hand model") as error:
        store.close()
    assert learned(named(str(error.value))) == LEARNED + 1
    assert model.read_text() == "my notes"


def test_a_model_of_other_features_is_refused(store, model, small):
    HandDetector(Config.create(values=small | {"features": "surf"})).save(model.parent / "surf.mil")
    with pytest.raises(InputError, match=r"needs surf.* but the nodes run sift"):
        store.load("surf.mil")
    assert store.trainer.trained


def test_a_model_of_other_weights_is_refused(store):
    running = store.trainer
    with pytest.raises(InputError, match="other weights"):
        store.load(fingerprint="0123456789ab")
    assert store.trainer is running


def test_no_reset_if_the_model_cannot_be_kept(model):
    store = ModelStore(model, model / "below_a_file", Trainer.load(model), {})
    with pytest.raises(InputError, match="cannot save"):
        store.reset()
    assert store.trainer.trained


def test_a_service_does_not_save_over_another_writers_model(store, model):
    with sole_writer(model.parent / "other.mil"), pytest.raises(InputError, match="in use"):
        store.save("other.mil")
    assert os.listdir(model.parent) == ["hand.mil"]
