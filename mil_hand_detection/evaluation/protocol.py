"""The experiments of the paper's section V: given and self-made labels, recorded and shuffled, online and batch."""

import errno
import tempfile
from collections import deque
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from joblib import Parallel, delayed

from mil_hand_detection.config.detector import Config
from mil_hand_detection.data import Label
from mil_hand_detection.errors import InputError
from mil_hand_detection.evaluation.bags import BagStore
from mil_hand_detection.evaluation.examples import Example, choose_examples
from mil_hand_detection.evaluation.metrics import label_figures
from mil_hand_detection.evaluation.runs import SAVED, Condition, Experiment, Run
from mil_hand_detection.features import Extractor, create_extractor
from mil_hand_detection.labelling import SelfLabeller
from mil_hand_detection.offline.loops import self_label
from mil_hand_detection.pipeline import HandDetector
from mil_hand_detection.reading import Reading, available_cores
from mil_hand_detection.recordings.tables.labels import Truth

LabelSets = dict[str, dict[int, Label]]


@dataclass(frozen=True)
class Evaluation:
    config: Config
    train: Reading | Path
    """Or the file of a model that is trained already."""
    test: Reading
    runs: dict[Condition, list[Run]]
    self_labels: dict[str, Any] | None
    shown: Condition
    """The examples come from this condition's first run."""
    examples: list[Example]
    notes: list[str]


def evaluate(
    config: Config,
    train: Reading,
    test: Reading,
    truth: Mapping[int, Truth],
    given: Mapping[int, Truth] | None,
    runs: int,
) -> Evaluation:
    """Run every condition that the inputs allow, `runs` times. `train.threads` also limits the worker processes."""
    if given is None:
        train.recording.require_joints()
    extractor = create_extractor(config)
    with _scratch_folder() as folder:
        train_bags = BagStore(Path(folder, "train"), extractor.length)
        label_sets, self_labels, notes = _read_training(config, extractor, train, train_bags, given)
        experiment = Experiment(config, train_bags, _read_test(config, extractor, test, folder), truth)

        jobs = list(_jobs(experiment, label_sets, runs, notes))
        workers = Parallel(min(train.threads or available_cores(), len(jobs)), return_as="generator", batch_size=1)
        results: dict[Condition, list[Run]] = {}
        for run in (run for done in train.track(workers(jobs), "Training and testing", len(jobs)) for run in done):
            results.setdefault(run.condition, []).append(run)

        for condition in [condition for condition, done in results.items() if not all(run.trained for run in done)]:
            notes.append(f"{condition.name} learned nothing, and is left out")
            del results[condition]
        if not results:
            raise InputError("; ".join(["nothing was learned", *notes]))
        results = dict(sorted(results.items(), key=lambda item: (item[0].labels, item[0].order or "~")))

        apart = train.recording.episodes and set(train.recording.episodes).isdisjoint(test.recording.episodes)
        if train.recording.path.resolve() == test.recording.path.resolve() and not apart:
            notes.append("the test recording is the training recording, so these figures flatter the learner")
        notes += [f"{train.recording.path}: {note}" for note in train.notes()]
        return _concluded(experiment, train, test, results, self_labels, notes)


def score(model: Path, detector: HandDetector, test: Reading, truth: Mapping[int, Truth]) -> Evaluation:
    """Test the `detector` that was loaded from `model`."""
    if not detector.trainer.trained:
        raise InputError(f"{model} has not learned anything yet")
    with _scratch_folder() as folder:
        bags = _read_test(detector.config, detector.extractor, test, folder)
        experiment = Experiment(detector.config, BagStore(Path(folder, "train"), bags.length), bags, truth)
        return _concluded(experiment, model, test, {SAVED: [experiment.saved(detector.trainer.classifier())]}, None, [])


def _concluded(
    experiment: Experiment,
    train: Reading | Path,
    test: Reading,
    results: dict[Condition, list[Run]],
    self_labels: dict[str, Any] | None,
    notes: list[str],
) -> Evaluation:
    shown = min(results, key=lambda condition: (condition.order != "recorded", condition.labels != "self"))
    sample = results[shown][0].sample
    assert sample is not None
    examples = choose_examples(sample, experiment.test.load(), test.recording)
    if len(classes := set(sample.comparison.hand.tolist())) < 2:
        missing = "without" if True in classes else "with"
        notes.append(f"the truth has no frame {missing} the hand, so there is no equal error rate and no ROC curve")
    notes += [f"{test.recording.path}: {note}" for note in test.notes()]
    return Evaluation(experiment.config, train, test, results, self_labels, shown, examples, notes)


def _read_test(config: Config, extractor: Extractor, test: Reading, folder: str) -> BagStore:
    bags = BagStore(Path(folder, "test"), extractor.length)
    deque(bags.filled_by(test.steps("Describing test frames", config.working_size, extractor)), maxlen=0)
    return bags


@contextmanager
def _scratch_folder() -> Iterator[str]:
    try:
        with tempfile.TemporaryDirectory(prefix="mil-hand-") as folder:
            yield folder
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT):
            raise
        raise InputError(
            f"{tempfile.gettempdir()} has no room for the features; set TMPDIR to another folder"
        ) from error


def _read_training(
    config: Config, extractor: Extractor, train: Reading, store: BagStore, given: Mapping[int, Truth] | None
) -> tuple[LabelSets, dict[str, Any] | None, list[str]]:
    """Fill `store`. Gives the usable sets of labels, the figures of the robot's own, and notes on those left out."""
    fault = train.recording.joint_fault()
    steps = store.filled_by(train.steps("Describing training frames", config.working_size, extractor, not fault))
    label_sets: LabelSets = {}
    figures, notes = None, []
    if train.recording.joint_topics and not fault:
        labeller = SelfLabeller(config)
        made = {shot.index: label for shot, label in self_label(labeller, train, steps)}
        rates = label_figures({index: label.present for index, label in made.items()}, given or {})
        figures = {**labeller.counts, **rates, "joint_delay": labeller.delay}
        if problem := labeller.problem():
            notes.append(f"the robot cannot label the training frames: {problem}")
        else:
            label_sets["self"] = made
    else:
        deque(steps, maxlen=0)
        notes.append(fault or "the training recording has no joint states, so there are no self-made labels")

    if given is not None:
        label_sets["given"] = {i: Label(store.entries[i][0], given[i].present) for i in given if i in store.entries}
    elif not label_sets:
        raise InputError(notes[0])
    else:
        notes.append("without --labels there are no rows for given labels, and the self-labels' error is unknown")
    return label_sets, figures, notes


def _jobs(experiment: Experiment, label_sets: LabelSets, runs: int, notes: list[str]) -> Iterator[Any]:
    """The longest first, so that the workers finish together."""
    for name, labels in label_sets.items():
        if {True, False} <= {label.present for label in labels.values()}:
            yield delayed(experiment.batch)(Condition(name, "batch", None), labels, runs)
        else:
            notes.append(f"the batch learner needs frames with and without the hand, and the {name} labels lack one")
    for number in range(runs):
        for name, labels in label_sets.items():
            for order in ("recorded", "shuffled"):
                yield delayed(experiment.online)(Condition(name, "online", order), labels, number)
