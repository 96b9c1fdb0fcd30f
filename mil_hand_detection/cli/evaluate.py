"""`mil-hand evaluate`."""

from pathlib import Path
from typing import Annotated

import typer

from mil_hand_detection.cli import options, printing
from mil_hand_detection.config import Config


@options.settings()
def evaluate(
    train: Annotated[Path, typer.Option(metavar="RECORDING", help="The frames to learn from.")],
    test: Annotated[Path, typer.Option(metavar="RECORDING", help="The frames to test on.")],
    truth: Annotated[Path, typer.Option(metavar="CSV", help="Presence, and any positions, in the test frames.")],
    report: Annotated[Path, typer.Option(metavar="DIR", help="The folder for report.html and results.json.")],
    labels: options.LabelTable = None,
    runs: Annotated[int, typer.Option(metavar="N", min=1, max=1000, help="Runs of each condition.")] = 20,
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
    """Redo the paper's experiments on your recordings."""
    from mil_hand_detection.evaluation import protocol, results
    from mil_hand_detection.evaluation.report import prepare_folder, write_report
    from mil_hand_detection.reading import Reading
    from mil_hand_detection.recordings import open_recording
    from mil_hand_detection.recordings.tables.labels import read_labels

    image_topic, joint_topic = given.get("image_topic"), given.get("joint_topic", ())
    training = Reading(open_recording(train, image_topic, joint_topic, joints, fps, episodes), threads, printing.track)
    testing = Reading(open_recording(test, image_topic, fps=fps, episodes=test_episodes), threads, printing.track)
    known = read_labels(truth, testing.recording)
    table = read_labels(labels, training.recording) if labels else None
    prepare_folder(report, [*training.recording.files, *testing.recording.files, truth, labels, config], overwrite)

    found = write_report(protocol.evaluate(Config.among(given), training, testing, known, table, runs), report)

    printing.warn(found["notes"])
    paragraphs = (
        "Table IV, one run" if runs == 1 else f"Table IV, mean ± standard deviation of {runs} runs",
        results.markdown(results.table_iv(found)),
        results.markdown(results.localisation_table(found)),
        results.self_label_sentence(found),
        f"Wrote {report / 'report.html'} and {report / 'results.json'}",
    )
    print("\n\n".join(filter(None, paragraphs)))
