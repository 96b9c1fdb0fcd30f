"""What every kind of features offers."""

from abc import ABC, abstractmethod
from typing import ClassVar, NamedTuple

from mil_hand_detection.config import Config
from mil_hand_detection.data import Bag, Floats, Frame, Image, rescale


class Augmentation(NamedTuple):
    """What the soft learner adds to each descriptor, so that its balls hold more than they were shown."""

    noise: float
    """The length of a random vector."""
    mixing: float
    """The largest share of a random negative instance, which stands for another background."""


class Extractor(ABC):
    """Deterministic. Several threads may call one extractor at once, and they run in parallel.

    The learner reads `length` and `augmentation` from the class, so import heavy libraries only in `__init__`.
    """

    length: ClassVar[int]
    """Values in a descriptor."""
    augmentation: ClassVar[Augmentation] = Augmentation(noise=0.2, mixing=0.0)
    fingerprint: str
    """Equal for two extractors exactly when their descriptors can be compared."""

    def __init__(self, config: Config) -> None:
        self.config = config

    @abstractmethod
    def describe(self, image: Image) -> tuple[Floats, Floats]:
        """Descriptors (n x `length`, of unit length) of a BGR image, and their x and y in its pixels (n x 2)."""

    def __call__(self, frame: Frame) -> Bag:
        descriptors, positions = self.describe(frame.image)
        positions = rescale(positions, frame.working_shape, frame.size)
        return Bag(frame.stamp, descriptors, positions, frame.size, self.fingerprint)
