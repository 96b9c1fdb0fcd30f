"""Every released format version has its files in `released/`. They are never regenerated.

`NAME.mil.xz` learned from 30 bags with the target and 30 without. `NAME.npz` holds one more of each, and their scores.
"""

import lzma
from pathlib import Path

import numpy as np
import pytest

from mil_hand_detection import Label
from mil_hand_detection.data import Bag
from mil_hand_detection.learning.model_file import FORMAT_VERSION, load_model
from mil_hand_detection.learning.trainer import Trainer

RELEASED = Path(__file__).with_name("released")


@pytest.mark.parametrize("votes", ["soft", "hard"])
@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_a_released_model_gives_its_scores_and_goes_on_learning(version, votes, tmp_path):
    name = f"format-{version}-{votes}"
    (tmp_path / "hand.mil").write_bytes(lzma.decompress((RELEASED / f"{name}.mil.xz").read_bytes()))
    trainer = Trainer.from_state(*load_model(tmp_path / "hand.mil"))
    with np.load(RELEASED / f"{name}.npz") as probe:
        bags = [Bag(0, rows, probe["positions"], (320, 240)) for rows in probe["descriptors"]]
        np.testing.assert_allclose(
            [trainer.classifier().respond(bag).score for bag in bags], probe["scores"], atol=1e-4
        )

    for present, bag in enumerate(bags):
        trainer.learn(bag, Label(0, bool(present)))
    assert (trainer.positives, trainer.negatives) == (31, 31)
    assert [trainer.classifier().respond(bag).score > 0.5 for bag in bags] == [False, True]
