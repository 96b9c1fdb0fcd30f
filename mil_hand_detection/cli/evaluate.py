"""`mil-hand evaluate`."""

from pathlib import Path
from typing import Annotated

import typer

from mil_hand_detection.cli import options, printing
from mil_hand_detection.config import Config


def register(app: typer.Typer) -> None:
    app.command()(evaluate)


def evaluate(
    train: Annotated[Path, typer.Option(metavar="RECORDING", help="The frames to learn from.")],
    test: Annotated[Path, typer.Option(metavar="RECORDING", help="The frames to test on.")],
    truth: Annotated[Path, typer.Option(metavar="CSV", help="Presence, and any positions, in the test frames.")],
    report: Annotated[Path, typer.Option(metavar="DIR", help="The folder for report.html and results.json.")],
    labels: options.LabelTable = None,
    runs: Annotated[int, typer.Option(metavar="N", min=1, max=1000, help="Runs of each condition.")] = 20,
    overwrite: options.OverwriteOutputs = False,
    seed: options.Seed = None,
    preset: options.Preset = None,
    config: options.ConfigFile = None,
    features: options.Features = None,
    image_topic: options.ImageTopic = None,
    joint_topic: options.JointTopics = None,
    joints: options.JointTable = None,
    fps: options.FrameRate = None,
    arm_joints: options.ArmJoints = None,
    gaze_joints: options.GazeJoints = None,
    threads: Annotated[int | None, typer.Option(metavar="N", min=1, max=256, help="By default one a core.")] = None,
) -> None:
    """Redo the paper's experiments on your recordings."""
    from mil_hand_detection.evaluation import protocol, results
    from mil_hand_detection.evaluation.report import prepare_folder, write_report
    from mil_hand_detection.reading import Reading
    from mil_hand_detection.recordings import open_recording
    from mil_hand_detection.recordings.labels import read_labels

    settings = options.given(
        config, preset=preset, features=features, seed=seed, arm_joints=arm_joints, gaze_joints=gaze_joints
    )
    chosen = Config.among(settings)
    image_topic, joint_topic = options.topics(config, image_topic, joint_topic)
    training = Reading(open_recording(train, image_topic, joint_topic, joints, fps), threads, printing.track)
    testing = Reading(open_recording(test, image_topic, fps=fps), threads, printing.track)
    known = read_labels(truth, testing.recording)
    given = read_labels(labels, training.recording) if labels else None
    prepare_folder(report, [*training.recording.files, *testing.recording.files, truth, labels, config], overwrite)

    found = write_report(protocol.evaluate(chosen, training, testing, known, given, runs), report)

    printing.warn(found["notes"])
    paragraphs = (
        "Table IV, one run" if runs == 1 else f"Table IV, mean ± standard deviation of {runs} runs",
        results.markdown(results.table_iv(found)),
        results.markdown(results.localisation_table(found)),
        results.self_label_sentence(found),
        f"Wrote {report / 'report.html'} and {report / 'results.json'}",
    )
    print("\n\n".join(filter(None, paragraphs)))
