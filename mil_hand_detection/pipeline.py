"""The stages in order: features, labels, learning, localisation."""

from collections import deque
from dataclasses import replace
from pathlib import Path
from typing import Any

from mil_hand_detection.config.detector import Config
from mil_hand_detection.data import Bag, Detection, Frame, Joints, Label, check_fingerprint
from mil_hand_detection.features import create_extractor
from mil_hand_detection.labelling import SelfLabeller
from mil_hand_detection.learning.model_file import load_model, save_model
from mil_hand_detection.learning.trainer import Trainer
from mil_hand_detection.localisation.point import Localiser


class HandDetector:
    """Learns what the robot's hand looks like from frames and joints, and finds it in frames.

    Ciliberto, Smeraldi, Natale and Metta, "Online Multiple Instance Learning Applied to Hand
    Detection in a Humanoid Robot", IROS 2011.

    >>> import numpy as np
    >>> detector = HandDetector(Config(features="sift"))
    >>> frame = Frame.from_image(0, np.zeros((480, 640, 3), np.uint8), detector.config.working_size)
    >>> detector.learn(frame)
    >>> detector.detect(frame).present
    False
    """

    def __init__(self, config: Config | None = None, trainer: Trainer | None = None) -> None:
        self.config = config or Config()
        self.extractor = create_extractor(self.config)
        self.labeller = SelfLabeller(self.config)
        self.trainer = trainer or Trainer(self.config)
        self.localiser = Localiser(self.config)
        self._unlabelled: deque[tuple[Frame, Bag | None]] = deque()
        check_fingerprint(self.trainer.fingerprint, self.extractor.fingerprint)

    def add_joints(self, joints: Joints) -> None:
        self.labeller.add_joints(joints)

    def learn(self, frame: Frame, bag: Bag | None = None, label: Label | None = None) -> None:
        """Learn from a frame: now if `label` is given, otherwise once the robot has labelled it.

        Pass `bag` if the frame's features are at hand. If not, they are extracted only if the label is of use.
        """
        if label is not None:
            return self._teach(frame, bag, label)
        self._unlabelled.append((replace(frame, image=frame.image.copy()), bag))  # cameras reuse their buffers
        for earlier in self.labeller.add_frame(frame):
            self._teach(*self._unlabelled.popleft(), earlier)

    def finish(self) -> None:
        """Learn from the frames that still wait for their label."""
        for label in self.labeller.flush():
            self._teach(*self._unlabelled.popleft(), label)

    def _teach(self, frame: Frame, bag: Bag | None, label: Label) -> None:
        if self.trainer.needs(label):
            self.trainer.learn(bag or self.extractor(frame), label)

    def detect(self, frame: Frame, bag: Bag | None = None) -> Detection:
        return self.localiser(bag or self.extractor(frame), self.trainer.classifier())

    def save(self, path: str | Path) -> None:
        save_model(Path(path), self.config, self.trainer.state())

    @classmethod
    def load(cls, path: str | Path, **settings: Any) -> "HandDetector":
        """A saved detector. `settings` may change whatever the learned model does not depend on."""
        saved, state = load_model(Path(path))
        config = saved.resumed(settings)
        return cls(config, Trainer.from_state(config, state))
