import pickle
import subprocess
import sys

import numpy as np
import pytest
from sklearn.base import clone, is_classifier
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_score

from mil_hand_detection.learning import BatchMILBoost, OnlineMILBoost


def make_bags(seed, count=60):
    """The first instance of each odd bag is the target."""
    random = np.random.default_rng(seed)
    bags, labels = [random.normal(size=(random.integers(2, 9), 4)) for _ in range(count)], np.arange(count) % 2
    for bag, label in zip(bags, labels, strict=True):
        bag[0] += 5 * label
    return bags, labels


BAGS, LABELS = make_bags(0)
NEW_BAGS, NEW_LABELS = make_bags(1)


def online(**settings):
    return OnlineMILBoost(n_selectors=10, n_balls=8, history=30, cache=200, n_epochs=2, random_state=0, **settings)


@pytest.fixture(params=[online(), BatchMILBoost(n_rounds=10, random_state=0)], ids=["online", "batch"])
def model(request):
    return clone(request.param)


def test_model_selection(model):
    assert is_classifier(model)
    assert cross_val_score(model, BAGS, LABELS, cv=3, scoring="roc_auc").min() > 0.95
    search = GridSearchCV(model, {"two_sided": [False, True]}, cv=3, error_score="raise").fit(BAGS, LABELS)
    assert search.score(NEW_BAGS, NEW_LABELS) > 0.9


@pytest.mark.parametrize("names", [(-1, 1), ("absent", "present"), ("rest", "hand"), (False, True), (7.0, 2.0)])
def test_any_two_labels_in_either_order(model, names):
    model.fit(BAGS, [names[label] for label in LABELS])
    said = model.predict(NEW_BAGS)
    assert model.classes_.tolist() == sorted(names)
    assert np.mean(said == np.array(names)[NEW_LABELS]) > 0.9
    np.testing.assert_array_equal(said == max(names), model.decision_function(NEW_BAGS) > 0)


def test_the_target_fires(model):
    fired = model.fit(BAGS, LABELS).fired(NEW_BAGS)
    assert [len(flags) for flags in fired] == [len(bag) for bag in NEW_BAGS]
    assert np.mean([flags[0] for flags in fired[1::2]]) > 0.9
    assert np.concatenate([flags[1:] for flags in fired]).mean() < 0.1


def test_pickling_refitting_and_cloning_keep_the_model(model):
    scores = model.fit(BAGS, LABELS).decision_function(NEW_BAGS)
    for same in (pickle.loads(pickle.dumps(model)), clone(model).fit(BAGS, LABELS), model.fit(BAGS, LABELS)):
        np.testing.assert_array_equal(same.decision_function(NEW_BAGS), scores)
    assert np.abs(scores).max() <= 1 + 1e-12


def test_units_do_not_matter(model):
    def converted(bags):
        return [bag * [1e-20, 1, 1e20, 3] + [0, 1e9, 0, 0] for bag in bags]

    said = clone(model).fit(converted(BAGS), LABELS).predict(converted(NEW_BAGS))
    np.testing.assert_array_equal(said, model.fit(BAGS, LABELS).predict(NEW_BAGS))


def test_empty_bags_and_bags_in_one_array(model):
    empty = np.empty((0, 4))
    model.set_params(two_sided=False).fit([empty, *BAGS], [0, *LABELS])
    assert model.predict([empty]).tolist() == [0] and model.fired([empty])[0].shape == (0,)
    stacked = np.array([bag[:2] for bag in BAGS])
    assert model.fit(stacked, LABELS).score(stacked, LABELS) > 0.9


def test_partial_fit_goes_on_across_calls_and_pickles():
    whole = online(standardize=False).partial_fit(BAGS, LABELS)
    pieces = online(standardize=False)
    for bag, label in zip(BAGS, LABELS, strict=True):
        pieces = pickle.loads(pickle.dumps(pieces.partial_fit([bag], [label], classes=[0, 1])))
    np.testing.assert_array_equal(pieces.decision_function(NEW_BAGS), whole.decision_function(NEW_BAGS))
    assert pieces.score(NEW_BAGS, NEW_LABELS) > 0.9


def test_a_refused_partial_fit_changes_nothing():
    with pytest.raises(ValueError, match="two classes"):
        online().partial_fit(BAGS[:1], [0])
    model = online().partial_fit(BAGS, LABELS)
    before = pickle.dumps(model)
    for arguments in ((BAGS[:2], [0, 2]), (BAGS[:1], [0], [0, 2]), ([BAGS[0], BAGS[1] * 1e30], [0, 1])):
        with pytest.raises(ValueError):
            model.partial_fit(*arguments)
    assert pickle.dumps(model) == before


@pytest.mark.parametrize(
    ("bags", "labels", "message"),
    [
        (np.ones((2, 3)), [0, 1], "list of 2-D arrays"),
        ([[[0]], [[np.nan]]], [0, 1], "bag 1 contains NaN"),
        ([[[0]], [[0, 1]]], [0, 1], "bag 1 has 2 features"),
        ([[[0]]] * 2, [1, 1], "two classes"),
        ([[[0]]] * 3, [0, 1, 2], "two classes"),
        ([[[0]]] * 3, [0, 1], "3 bags but 2 labels"),
        ([np.ones((0, 2))] * 2, [0, 1], "at least one instance"),
    ],
)
def test_bad_input_is_refused(model, bags, labels, message):
    with pytest.raises(ValueError, match=message):
        model.fit(bags, labels)
    with pytest.raises(NotFittedError):
        model.predict(BAGS)


def test_importing_the_package_does_not_import_scikit_learn():
    code = "import sys, mil_hand_detection.learning.model_file; sys.exit('sklearn' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
