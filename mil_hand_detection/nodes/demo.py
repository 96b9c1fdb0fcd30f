"""The demo's way through the four nodes."""

import tempfile
from dataclasses import asdict
from pathlib import Path

from mil_hand_detection.config import Config
from mil_hand_detection.data import Detection
from mil_hand_detection.errors import InputError
from mil_hand_detection.features import create_extractor
from mil_hand_detection.nodes.client import private_graph
from mil_hand_detection.pipeline import HandDetector
from mil_hand_detection.reading import Track
from mil_hand_detection.recordings import Recording


def in_nodes(config: Config, train: Recording, test: Recording, track: Track) -> tuple[HandDetector, list[Detection]]:
    create_extractor(config)  # Fetches the weights, or says how to, before a node needs them.
    with tempfile.TemporaryDirectory(prefix="mil-hand-") as folder:
        model = Path(folder, "demo.mil")
        with private_graph({**asdict(config), "model_path": str(model)}, log=Path(folder, "nodes.log")) as client:
            client.learn(train, lambda shots: track(shots, "Learning", train.frame_count))
            client.call("set_learning", data=False)
            detections = client.detect(test, lambda shots: track(shots, "Detecting", test.frame_count))
            if not (saved := client.call("save_model")).success:
                raise InputError(f"the trainer saved no model: {saved.message}")
        return HandDetector.load(model), detections
