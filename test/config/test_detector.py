import pytest

from mil_hand_detection import Config, InputError


def test_the_paper_preset_is_the_papers_system():
    paper = Config.create("paper")
    assert (paper.features, paper.selectors, paper.balls, paper.votes, paper.sigma) == ("surf", 100, 50, "hard", 10)


def test_values_are_taken_as_people_type_them():
    config = Config.create(values={"arm_joints": "a*, b", "gaze_joints": [""], "sigma": 12, "selectors": 20.0})
    assert (config.arm_joints, config.gaze_joints, config.sigma, config.selectors) == (("a*", "b"), (), 12.0, 20)


@pytest.mark.parametrize(
    ("values", "words"),
    [
        ({"selecters": 3}, "did you mean selectors"),
        ({"selectors": 0}, "from 1 to 1000"),
        ({"selectors": True}, "whole number"),
        ({"sigma": float("nan")}, "sigma must be from"),
        ({"features": "orb"}, "one of cnn, surf, sift"),
    ],
)
def test_a_bad_setting_is_named(values, words):
    with pytest.raises(InputError, match=words):
        Config.create(values=values)


def test_a_saved_model_takes_only_the_settings_that_it_does_not_depend_on():
    assert Config().resumed({"sigma": 5, "features": "cnn"}).sigma == 5
    with pytest.raises(InputError, match="trained with features cnn"):
        Config().resumed({"features": "sift"})
