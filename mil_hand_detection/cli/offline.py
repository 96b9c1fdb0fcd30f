"""`mil-hand train`, `detect` and `label`."""

from pathlib import Path
from typing import Annotated

import typer

from mil_hand_detection.cli import options, printing
from mil_hand_detection.config import Config
from mil_hand_detection.errors import InputError


def register(app: typer.Typer) -> None:
    for command in (train, detect, label):
        app.command()(command)


def train(
    recording: options.RecordingPath,
    model: Annotated[Path, typer.Option(metavar="FILE", help="The model to write.")],
    labels: options.LabelTable = None,
    resume: Annotated[bool, typer.Option("--resume", help="Go on learning from the model in FILE.")] = False,
    overwrite: options.Overwrite = False,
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
    threads: options.Threads = None,
) -> None:
    """Learn the hand from a recording."""
    from mil_hand_detection.learning.model_file import check_replaceable
    from mil_hand_detection.offline import loops
    from mil_hand_detection.offline.outputs import check_output
    from mil_hand_detection.pipeline import HandDetector
    from mil_hand_detection.reading import Reading
    from mil_hand_detection.recordings import open_recording
    from mil_hand_detection.recordings.labels import read_labels

    if resume and overwrite:
        raise InputError("give --resume or --overwrite, not both")
    settings = options.given(
        config, preset=preset, features=features, seed=seed, arm_joints=arm_joints, gaze_joints=gaze_joints
    )
    source = open_recording(recording, *options.topics(config, image_topic, joint_topic), joints, fps)
    check_output(model, [*source.files, labels, config], replaceable=True)
    check_replaceable(model)
    if model.exists() and not (resume or overwrite):
        raise InputError(f"{model} exists; give --resume to go on learning or --overwrite to start again")
    given = read_labels(labels, source) if labels else None

    detector = HandDetector.load(model, **Config.own(settings)) if resume else HandDetector(Config.among(settings))
    reading = Reading(source, threads, printing.track)
    loops.train(detector, reading, given)
    detector.save(model)

    facts = printing.reading_facts(reading)
    if given is None:
        facts |= printing.labeller_facts(detector.labeller)
    else:
        present = sum(truth.present for truth in given.values())
        facts["Labels"] = f"{present} present, {len(given) - present} absent, from {labels}"
    printing.warn(reading.notes())
    printing.show(facts | {"Model": model})


def detect(
    recording: options.RecordingPath,
    model: Annotated[Path, typer.Option(metavar="FILE", help="A trained model; it carries its own settings.")],
    csv: Annotated[Path | None, typer.Option(metavar="FILE", help="The detections, a row for each frame.")] = None,
    video: Annotated[Path | None, typer.Option(metavar="FILE.mp4", help="An overlay video.")] = None,
    overwrite: options.OverwriteOutputs = False,
    preset: options.Preset = None,
    config: options.ConfigFile = None,
    features: options.Features = None,
    image_topic: options.ImageTopic = None,
    fps: options.FrameRate = None,
    threads: options.Threads = None,
) -> None:
    """Find the hand in every frame of a recording."""
    from mil_hand_detection.offline import loops
    from mil_hand_detection.offline.outputs import begins_with, check_output
    from mil_hand_detection.pipeline import HandDetector
    from mil_hand_detection.reading import Reading
    from mil_hand_detection.recordings import open_recording

    if not (csv or video):
        raise InputError("give --csv FILE, --video FILE.mp4 or both")
    settings = options.given(config, preset=preset, features=features)
    source = open_recording(recording, options.topics(config, image_topic)[0], fps=fps)
    inputs = [*source.files, model, config]
    if csv:
        check_output(csv, [*inputs, video], overwrite or begins_with(loops.DETECTIONS_HEADER))
    if video:
        from mil_hand_detection.recordings.video import is_overlay

        if video.suffix.lower() != ".mp4":
            raise InputError(f"the video is an MP4 file; name it {video.stem}.mp4")
        check_output(video, inputs, overwrite or is_overlay)
    detector = HandDetector.load(model, **Config.own(settings))

    reading = Reading(source, threads, printing.track)
    found = loops.write_detections(loops.detect(detector, reading), source, csv, video)

    printing.warn(reading.notes())
    if not detector.trainer.trained:
        printing.warn([f"{model} has not learned anything yet, so every frame is reported absent"])
    written = " and ".join(str(path) for path in (csv, video) if path)
    printing.show(
        printing.reading_facts(reading) | {"Hand": f"present in {found} frames", "Wrote": written}, csv, video
    )


def label(
    recording: options.RecordingPath,
    csv: Annotated[Path, typer.Option(metavar="FILE", help="The labels, a row for each frame.")],
    overwrite: options.OverwriteOutputs = False,
    preset: options.Preset = None,
    config: options.ConfigFile = None,
    image_topic: options.ImageTopic = None,
    joint_topic: options.JointTopics = None,
    joints: options.JointTable = None,
    fps: options.FrameRate = None,
    arm_joints: options.ArmJoints = None,
    gaze_joints: options.GazeJoints = None,
    threads: options.Threads = None,
) -> None:
    """Write the robot's own labels: present, absent or unsure."""
    from mil_hand_detection.labelling import SelfLabeller
    from mil_hand_detection.offline import loops
    from mil_hand_detection.offline.outputs import begins_with, check_output
    from mil_hand_detection.reading import Reading
    from mil_hand_detection.recordings import open_recording

    chosen = Config.among(options.given(config, preset=preset, arm_joints=arm_joints, gaze_joints=gaze_joints))
    source = open_recording(recording, *options.topics(config, image_topic, joint_topic), joints, fps)
    check_output(csv, [*source.files, config], overwrite or begins_with(loops.LABELS_HEADER))

    labeller, reading = SelfLabeller(chosen), Reading(source, threads, printing.track)
    copy = loops.write_labels(labeller, reading, chosen.working_size, csv)

    kept = f"the earlier table is now {copy}" if copy else None
    printing.warn(filter(None, [*reading.notes(), labeller.problem(), kept]))
    printing.show(printing.reading_facts(reading) | printing.labeller_facts(labeller) | {"Wrote": csv}, csv)
