"""`mil-hand train`, `detect` and `label`."""

import math
from pathlib import Path
from typing import Annotated

import typer

from mil_hand_detection.cli import options, printing
from mil_hand_detection.config import Config
from mil_hand_detection.config.nodes import NodeOptions
from mil_hand_detection.errors import InputError


@options.settings()
def train(
    recordings: Annotated[list[Path], typer.Argument(metavar="RECORDING...", help="One or more, learned in turn.")],
    model: Annotated[Path, typer.Option(metavar="FILE", help="The model to write.")],
    labels: Annotated[list[Path] | None, typer.Option(metavar="CSV", help="Your labels; a table a recording.")] = None,
    resume: Annotated[bool, typer.Option("--resume", help="Go on learning from FILE or its checkpoint.")] = False,
    overwrite: options.Overwrite = False,
    config: options.ConfigFile = None,
    joints: options.JointTable = None,
    fps: options.FrameRate = None,
    episodes: options.Episodes = None,
    threads: options.Threads = None,
    *,
    given: options.Given,
) -> None:
    """Learn the hand from recordings. Ctrl-C saves what has been learned."""
    from mil_hand_detection.cli.interruption import Interruption
    from mil_hand_detection.learning.model_writing import sole_writer
    from mil_hand_detection.offline.checkpoints import TrainingFiles, identify
    from mil_hand_detection.offline.outputs import check_output
    from mil_hand_detection.offline.training import Training
    from mil_hand_detection.reading import Reading
    from mil_hand_detection.recordings import open_recording
    from mil_hand_detection.recordings.series import joined

    if resume and overwrite:
        raise InputError("give --resume or --overwrite, not both")
    if joints and len(recordings) > 1:
        raise InputError("--joints is for one recording; put a joints.csv in the folder of each")
    topics = given.get("image_topic"), given.get("joint_topic", ())
    sources = [open_recording(recording, *topics, joints, fps, episodes) for recording in recordings]
    inputs = [*(file for source in sources for file in source.files), *(labels or ())]
    check_output(model, [*inputs, config], replaceable=True)

    with sole_writer(model):
        source, table = joined(sources, labels or ())
        files = TrainingFiles(model, identify(inputs, topics, fps, episodes), lambda note: printing.warn([note]))
        detector, done = files.start(Config.own(given), resume, overwrite)
        reading = Reading(source, threads, printing.track)
        training = Training(detector, reading, table, done)
        with Interruption() as stop:
            files.run(training, lambda: stop, NodeOptions.among(given).autosave or math.inf)

    facts = printing.reading_facts(reading)
    if table is None:
        facts |= printing.labeller_facts(detector.labeller)
    else:
        present = sum(truth.present for truth in table.values())
        facts["Labels"] = f"{present} present, {len(table) - present} absent, from {', '.join(map(str, labels or ()))}"
    printing.warn(reading.notes())
    if done:
        facts["Went on"] = f"after the {done} frames of an earlier pass"
    if not training.complete:
        facts["Stopped"] = f"after {training.done} frames; --resume goes on from there"
    printing.show(facts | {"Model": model} | ({"Earlier model": files.kept} if files.kept else {}))
    if not training.complete:
        raise typer.Exit(128 + stop.number)


@options.settings("preset", "features", "image_topic")
def detect(
    recording: options.RecordingPath,
    model: Annotated[Path, typer.Option(metavar="FILE", help="A trained model; it carries its own settings.")],
    csv: Annotated[Path | None, typer.Option(metavar="FILE", help="The detections, a row for each frame.")] = None,
    video: Annotated[Path | None, typer.Option(metavar="FILE.mp4", help="An overlay video.")] = None,
    overwrite: options.OverwriteOutputs = False,
    config: options.ConfigFile = None,
    fps: options.FrameRate = None,
    episodes: options.Episodes = None,
    threads: options.Threads = None,
    *,
    given: options.Given,
) -> None:
    """Find the hand in every frame of a recording."""
    from mil_hand_detection.offline import loops
    from mil_hand_detection.offline.outputs import begins_with, check_output
    from mil_hand_detection.pipeline import HandDetector
    from mil_hand_detection.reading import Reading
    from mil_hand_detection.recordings import open_recording

    if not (csv or video):
        raise InputError("give --csv FILE, --video FILE.mp4 or both")
    source = open_recording(recording, given.get("image_topic"), fps=fps, episodes=episodes)
    inputs = [*source.files, model, config]
    if csv:
        check_output(csv, [*inputs, video], overwrite or begins_with(*loops.DETECTIONS_HEADERS))
    if video:
        from mil_hand_detection.recordings.video import is_overlay

        if video.suffix.lower() != ".mp4":
            raise InputError(f"the video is an MP4 file; name it {video.stem}.mp4")
        check_output(video, inputs, overwrite or is_overlay)
    detector = HandDetector.load(model, **Config.own(given))

    reading = Reading(source, threads, printing.track)
    found = loops.write_detections(loops.detect(detector, reading), source, csv, video)

    printing.warn(reading.notes())
    if not detector.trainer.trained:
        printing.warn([f"{model} has not learned anything yet, so every frame is reported absent"])
    written = " and ".join(str(path) for path in (csv, video) if path)
    printing.show(
        printing.reading_facts(reading) | {"Hand": f"present in {found} frames", "Wrote": written}, csv, video
    )


@options.settings("preset", "image_topic", "joint_topic", "arm_joints", "gaze_joints")
def label(
    recording: options.RecordingPath,
    csv: Annotated[Path, typer.Option(metavar="FILE", help="The labels, a row for each frame.")],
    overwrite: options.OverwriteOutputs = False,
    config: options.ConfigFile = None,
    joints: options.JointTable = None,
    fps: options.FrameRate = None,
    episodes: options.Episodes = None,
    threads: options.Threads = None,
    *,
    given: options.Given,
) -> None:
    """Write the robot's own labels: present, absent or unsure."""
    from mil_hand_detection.labelling import SelfLabeller
    from mil_hand_detection.offline import loops
    from mil_hand_detection.offline.outputs import begins_with, check_output
    from mil_hand_detection.reading import Reading
    from mil_hand_detection.recordings import open_recording

    chosen = Config.among(given)
    source = open_recording(recording, given.get("image_topic"), given.get("joint_topic", ()), joints, fps, episodes)
    check_output(csv, [*source.files, config], overwrite or begins_with(*loops.LABELS_HEADERS))

    labeller, reading = SelfLabeller(chosen), Reading(source, threads, printing.track)
    copy = loops.write_labels(labeller, reading, chosen.working_size, csv)

    kept = f"the earlier table is now {copy}" if copy else None
    printing.warn(filter(None, [*reading.notes(), labeller.problem(), kept]))
    printing.show(printing.reading_facts(reading) | printing.labeller_facts(labeller) | {"Wrote": csv}, csv)
