from dataclasses import replace

import numpy as np
import pytest

from mil_hand_detection import Config, InputError, Label
from mil_hand_detection.data import Bag
from mil_hand_detection.labelling import region
from mil_hand_detection.learning.classifier import Classifier
from mil_hand_detection.learning.trainer import Trainer

CONFIGS = [Config(features="surf", selectors=8), Config.create("paper", {"selectors": 8, "balls": 8})]
pytestmark = pytest.mark.parametrize("config", CONFIGS, ids=lambda config: config.votes)


def example(stamp):
    rng = np.random.default_rng(stamp)
    descriptors = rng.normal(size=(40, 64)).astype(np.float32)
    descriptors[: 10 * (stamp % 2), :8] += 8
    descriptors /= np.linalg.norm(descriptors, axis=1, keepdims=True)
    positions = rng.uniform(0, 240, (40, 2)).astype(np.float32)
    return Bag(stamp, descriptors, positions, (320, 240), "surf"), Label(stamp, bool(stamp % 2))


def taught(trainer, stamps):
    for stamp in stamps:
        trainer.learn(*example(stamp))
    return trainer


def test_learns_and_reports_a_falling_error(config):
    trainer = Trainer(config)
    assert not trainer.trained
    assert trainer.running_error is None
    classifier = taught(trainer, range(400)).classifier()
    assert [classifier.respond(example(stamp)[0]).score > 0.5 for stamp in range(1000, 1020)] == [False, True] * 10
    assert trainer.running_error < 0.2
    assert (trainer.positives, trainer.negatives) == (200, {"soft": 200, "hard": 199}[config.votes])


def test_frames_that_the_learner_skips_are_not_counted(config):
    """Hard balls need a positive instance first. Soft ones skip empty bags, useless maps and long easy runs."""
    trainer, (bag, label) = Trainer(config), example(1)
    if config.votes == "hard":
        assert taught(trainer, [0, 2, 4]).learned == 0
        return
    trainer.learn(replace(bag, descriptors=bag.descriptors[:0], positions=bag.positions[:0]), label)
    trainer.learn(bag, replace(label, region=np.full((3, 4), region.BACKGROUND, np.uint8)))
    assert trainer.learned == 0
    before = taught(trainer, [*range(400), *[0] * 300]).learned
    assert taught(trainer, [0] * 100).learned == before


def test_going_on_from_a_state_is_like_never_stopping(config):
    resumed = Trainer.from_state(config, taught(Trainer(config), range(30)).state())
    np.testing.assert_equal(taught(resumed, range(30, 60)).state(), taught(Trainer(config), range(60)).state())


def test_bad_bags_are_refused_and_change_nothing(config):
    trainer, (bag, label) = taught(Trainer(config), range(30)), example(31)
    before = trainer.state()
    for change in (
        {"fingerprint": "other"},
        {"descriptors": bag.descriptors[:, :5]},
        {"descriptors": bag.descriptors * np.nan},
        {"positions": bag.positions[:3]},
        {"size": (0, 0)},
    ):
        with pytest.raises(InputError):
            trainer.learn(replace(bag, **change), label)
    trainer.learn(bag, Label(31, None))
    np.testing.assert_equal(trainer.state(), before)


def test_a_classifier_survives_its_bytes_and_refuses_others(config):
    classifier, bag = taught(Trainer(config), range(30)).classifier(), example(31)[0]
    copy = Classifier.from_bytes(classifier.to_bytes())
    assert (copy.config, copy.respond(bag).score) == (config, classifier.respond(bag).score)
    assert copy.respond(replace(bag, descriptors=bag.descriptors[:0], positions=bag.positions[:0])).score < 0.5
    with pytest.raises(InputError, match="not a classifier"):
        Classifier.from_bytes(classifier.to_bytes()[:-9])
