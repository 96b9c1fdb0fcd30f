"""What every kind of features offers."""

from abc import ABC, abstractmethod

from mil_hand_detection.data import Bag, Floats, Frame, Image, rescale


class Extractor(ABC):
    """Deterministic. Several threads may call one extractor at once, and they run in parallel."""

    length: int
    """Values in a descriptor."""

    fingerprint: str
    """Equal for two extractors exactly when their descriptors can be compared."""

    @abstractmethod
    def describe(self, image: Image) -> tuple[Floats, Floats]:
        """Descriptors (n x `length`, of unit length) of a BGR image, and their x and y in its pixels (n x 2)."""

    def __call__(self, frame: Frame) -> Bag:
        descriptors, positions = self.describe(frame.image)
        positions = rescale(positions, frame.working_shape, frame.size)
        return Bag(frame.stamp, descriptors, positions, frame.size, self.fingerprint)
