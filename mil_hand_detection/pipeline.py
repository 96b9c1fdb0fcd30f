"""The one loop: features, labels, learning, localisation."""

from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from mil_hand_detection.config import Config
from mil_hand_detection.data import Bag, Detection, Frame, Joints, Label, check_fingerprint
from mil_hand_detection.features import create_extractor
from mil_hand_detection.labelling import SelfLabeller
from mil_hand_detection.learning.pairing import Pairing
from mil_hand_detection.learning.trainer import Trainer
from mil_hand_detection.learning.workers import Workers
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
        self._pairing: Pairing[Frame | Bag] = Pairing()
        self._workers = Workers(1)
        check_fingerprint(self.trainer.fingerprint, self.extractor.fingerprint)

    def add_joints(self, joints: Joints) -> None:
        self.labeller.add_joints(joints)

    def learn(self, frame: Frame, bag: Bag | None = None, label: Label | None = None) -> None:
        """Learn from a frame: now if `label` is given, otherwise once the robot has labelled it.

        Pass `bag` if the frame's features are at hand. If not, they are extracted only if the label is of use.
        """
        item = bag or replace(frame, image=frame.image.copy())  # Cameras reuse their buffers.
        if label is not None:
            return self._train([(item, label)])
        self._train(self._pairing.add_frame(frame.stamp, item, bag.nbytes if bag else frame.image.nbytes))
        for earlier in self.labeller.add_frame(frame):
            self._train(self._pairing.add_label(earlier))

    def finish(self) -> None:
        """Learn from the frames that still wait for their label."""
        for label in self.labeller.flush():
            self._train(self._pairing.add_label(label))

    def detect(self, frame: Frame, bag: Bag | None = None) -> Detection:
        return self.localiser(bag or self.extractor(frame), self.trainer.classifier())

    def save(self, path: str | Path) -> None:
        self.trainer.save(path)

    @classmethod
    def load(cls, path: str | Path, **settings: Any) -> "HandDetector":
        """A saved detector. `settings` may change whatever the learned model does not depend on."""
        trainer = Trainer.load(path, settings)
        return cls(trainer.config, trainer)

    @contextmanager
    def threads(self, count: int) -> Iterator[None]:
        """In this block `learn` works in the background, to the same model. Use the model only after the block."""
        with closing(Workers(count)) as self._workers:
            try:
                yield
                self._workers.wait()
            finally:
                self._workers = Workers(1)

    def _train(self, pairs: Iterable[tuple[Frame | Bag, Label]]) -> None:
        for item, label in pairs:
            if self.trainer.needs(label):
                self._workers.submit(partial(self._bag, item), partial(self.trainer.learn, label=label))

    def _bag(self, item: Frame | Bag) -> Bag:
        return item if isinstance(item, Bag) else self.extractor(item)
