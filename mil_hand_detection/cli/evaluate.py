"""`mil-hand evaluate`."""

from pathlib import Path
from typing import Annotated

import typer

from mil_hand_detection.cli import options, printing
from mil_hand_detection.config import Config
from mil_hand_detection.errors import InputError

RUNS = 20


@options.settings()
def evaluate(
    test: Annotated[Path, typer.Option(metavar="RECORDING", help="The frames to test on.")],
    truth: Annotated[Path, typer.Option(metavar="CSV", help="Presence, and any positions, in the test frames.")],
    report: Annotated[Path, typer.Option(metavar="DIR", help="The folder for report.html and results.json.")],
    train: Annotated[Path | None, typer.Option(metavar="RECORDING", help="The frames to learn from.")] = None,
    model: Annotated[Path | None, typer.Option(metavar="FILE", help="A model to score, in place of --train.")] = None,
    labels: options.LabelTable = None,
    runs: Annotated[int | None, typer.Option(metavar="N", min=1, max=1000, help=f"Runs a condition ({RUNS}).")] = None,
    overwrite: options.OverwriteOutputs = False,
    config: options.ConfigFile = None,
    joints: options.JointTable = None,
    fps: options.FrameRate = None,
    episodes: options.Episodes = None,
    test_episodes: Annotated[str | None, typer.Option(metavar="0,2,5-9", help="The same for --test.")] = None,
    threads: Annotated[int | None, typer.Option(metavar="N", min=1, max=256, help="By default one a core.")] = None,
    *,
    given: options.Given,
) -> None:
    """Redo the paper's experiments on your recordings, or score a model."""
    from mil_hand_detection.evaluation import protocol, results
    from mil_hand_detection.evaluation.report import prepare_folder, write_report
    from mil_hand_detection.pipeline import HandDetector
    from mil_hand_detection.reading import Reading
    from mil_hand_detection.recordings import open_recording
    from mil_hand_detection.recordings.tables.labels import read_labels

    if bool(train) == bool(model):
        raise InputError("give either --train RECORDING, to learn and test, or --model FILE, to score that model")
    if model and (labels or joints or episodes or runs):
        raise InputError("--labels, --joints, --episodes and --runs are for --train; --test-episodes is for --test")
    image_topic, runs = given.get("image_topic"), runs or RUNS
    testing = Reading(open_recording(test, image_topic, fps=fps, episodes=test_episodes), threads, printing.track)
    known, inputs = read_labels(truth, testing.recording), [*testing.recording.files, truth, labels, model, config]
    if train:
        source = open_recording(train, image_topic, given.get("joint_topic", ()), joints, fps, episodes)
        table = read_labels(labels, source) if labels else None
        prepare_folder(report, [*source.files, *inputs], overwrite)
        training = Reading(source, threads, printing.track)
        evaluation = protocol.evaluate(Config.among(given), training, testing, known, table, runs)
    elif model:
        detector = HandDetector.load(model, **Config.own(given))
        prepare_folder(report, inputs, overwrite)
        evaluation = protocol.score(model, detector, testing, known)
    found = write_report(evaluation, report)

    printing.warn(found["notes"])
    paragraphs = (
        "Table IV, " + ("one run" if runs == 1 else f"mean ± standard deviation of {runs} runs") if train else "",
        results.markdown(results.table_iv(found)),
        results.markdown(results.localisation_table(found)),
        results.self_label_sentence(found),
        f"Wrote {report / 'report.html'} and {report / 'results.json'}",
    )
    print("\n\n".join(filter(None, paragraphs)))
