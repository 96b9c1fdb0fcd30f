"""`mil-hand info`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from mil_hand_detection.cli import options, printing


def info(
    path: Annotated[Path, typer.Argument(metavar="MODEL|RECORDING")],
    image_topic: options.ImageTopic = None,
    joint_topic: options.JointTopics = None,
    joints: options.JointTable = None,
    fps: options.FrameRate = None,
    episodes: options.Episodes = None,
) -> None:
    """Describe a model or a recording."""
    from mil_hand_detection.learning.model_file import is_model
    from mil_hand_detection.offline.survey import survey
    from mil_hand_detection.recordings import could_be_recording, open_recording
    from mil_hand_detection.recordings.topics import SeveralCameras

    if is_model(path) or not could_be_recording(path):
        _show_model(path)
        return
    try:
        recordings = [open_recording(path, image_topic, joint_topic, joints, fps, episodes)]
    except SeveralCameras as several:
        recordings = [open_recording(path, topic, joint_topic, joints, fps, episodes) for topic in several.topics]
        printing.warn([str(several)])
    for recording in recordings:
        found = survey(recording, printing.track)
        images = [recording.image_topic, ", ".join(f"{w}x{h}" for w, h in found.sizes)]
        printing.warn(found.notes)
        printing.show(
            {
                "Recording": f"{path} ({recording.kind})",
                **({"Episodes": len(recording.episodes)} if recording.episodes else {}),
                "Images": " ".join(images).strip() + (f" ({found.rate:.1f} Hz)" if found.rate else ""),
                **printing.reading_facts(found.reading),
                "Stamps": f"{found.first_stamp} to {found.last_stamp} s",
                "Joints from": ", ".join(recording.joint_topics) or f"none; {recording.joint_hint}",
                "Joints that move": ", ".join(found.moving) or "none",
                "Joints at rest": ", ".join(found.still) or "none",
            }
        )
        if recording is not recordings[-1]:
            print()


def _show_model(path: Path) -> None:
    from mil_hand_detection.learning.model_file import load_model
    from mil_hand_detection.learning.trainer import Trainer

    config, state = load_model(path)
    trainer = Trainer.from_state(config, state)
    learned = f"{trainer.positives} frames with the hand, {trainer.negatives} without"
    facts: dict[str, object] = {
        "Model": f"{path} ({path.stat().st_size / 1e6:.1f} MB)",
        "Learned from": learned if trainer.trained else f"{learned}; not trained yet",
    }
    if trainer.running_error is not None:
        facts["Running error"] = f"{trainer.running_error:.1%}"
    settings = {name: ", ".join(value) if isinstance(value, tuple) else value for name, value in asdict(config).items()}
    printing.show(facts | settings)
