"""What the stages hand to each other. Stamps are nanoseconds; points are pixels of the camera's image."""

from dataclasses import dataclass, field

import cv2
import numpy as np
from numpy.typing import NDArray

from mil_hand_detection.errors import InputError

Image = NDArray[np.uint8]
Floats = NDArray[np.float32]
Point = tuple[float, float]
Size = tuple[int, int]
"""Width and height."""

SECOND = 10**9


def working_shape(size: Size, working_size: int) -> Size:
    """`size` scaled so that its longer side is `working_size`."""
    scale = working_size / max(size)
    return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))


def rescale(points: Floats, source: Size, target: Size) -> Floats:
    """The same places in an image of another size. Whole coordinates are the centres of pixels."""
    return np.asarray((points + 0.5) * np.divide(target, source) - 0.5, np.float32)


def check_fingerprint(learned: str, given: str) -> None:
    """Refuse features that are not those that a model has learned. An empty fingerprint is unknown."""
    if learned and given and learned != given:
        raise InputError(
            f"the model learned from features {learned}, but these are {given}: "
            "use the features and weights that it was trained with"
        )


@dataclass(frozen=True)
class Frame:
    """A BGR picture at the working size, and the size that the camera gave it."""

    stamp: int
    image: Image
    size: Size

    @classmethod
    def from_image(cls, stamp: int, image: Image, working_size: int, size: Size | None = None) -> "Frame":
        """Bring a BGR or grey picture to the working size. Give `size` if the decoder already reduced it."""
        if image.dtype != np.uint8 or image.size == 0 or image.ndim < 2 or image.shape[2:] not in ((), (3,)):
            raise InputError(f"an image must be 8-bit BGR or grey, not {image.dtype} of shape {image.shape}")
        given = (image.shape[1], image.shape[0])
        shape = working_shape(size or given, working_size)
        picture = image if shape == given else cv2.resize(image, shape, interpolation=cv2.INTER_AREA)
        if picture.ndim == 2:
            picture = cv2.cvtColor(picture, cv2.COLOR_GRAY2BGR)
        return cls(stamp, np.ascontiguousarray(picture, np.uint8), size or given)

    @property
    def working_shape(self) -> Size:
        return self.image.shape[1], self.image.shape[0]


@dataclass(frozen=True)
class Joints:
    """Positions in radians or metres of some of the robot's joints, in any order."""

    stamp: int
    names: tuple[str, ...]
    positions: NDArray[np.float64]


@dataclass(frozen=True)
class Bag:
    """A frame as the learner sees it: n descriptors (n x d) and their positions (n x 2). n may be 0.

    `fingerprint` names the extractor and its weights; empty means unknown.
    """

    stamp: int
    descriptors: Floats
    positions: Floats
    size: Size
    fingerprint: str = ""

    @property
    def nbytes(self) -> int:
        return self.descriptors.nbytes + self.positions.nbytes

    def check(self, fingerprint: str) -> None:
        """Refuse a bag that is malformed, or whose features are not those that a model has learned."""
        check_fingerprint(fingerprint, self.fingerprint)
        if self.positions.shape != (len(self.descriptors), 2) or not np.isfinite(self.positions).all():
            raise InputError("a bag needs one finite position a descriptor")
        if min(self.size) < 1:
            raise InputError(f"a bag's image cannot be of size {self.size}")


@dataclass(frozen=True)
class Label:
    """Whether the frame with this stamp shows the target; `None` means unsure.

    The self-labeller adds what it saw: `region`, a coarse map that spans the whole image. Its values
    are defined in `labelling.region`.
    """

    stamp: int
    present: bool | None
    region: Image | None = None


@dataclass(frozen=True)
class Detection:
    """`score` runs from 0 to 1. `firing` (k x 2) and `weights` (k) are the mixture behind `point`."""

    stamp: int
    score: float
    present: bool
    point: Point | None = None
    firing: Floats = field(default_factory=lambda: np.empty((0, 2), np.float32))
    weights: Floats = field(default_factory=lambda: np.empty(0, np.float32))
