"""What the segmentation camera says about the arms. It sees further than the eye, to tell how much is cut off."""

from dataclasses import dataclass

import cv2
import numpy as np

from mil_hand_detection.data import Image, Point, Size

ARM, HAND, OTHER_ARM, OTHER_HAND = 1, 2, 3, 4
"""The labels. All else is 0."""
VIEW: Size = (320, 240)
"""The eye's part of a segmentation image of `SIZE`. For a larger eye both are a whole multiple."""
SIZE: Size = (448, 368)
MOSTLY, HARDLY = 0.6, 0.02
"""With this share of its pixels in view the hand is present, and up to that share absent."""
COLUMNS = ("present", "x", "y", "left", "top", "right", "bottom")


def resized(labels: Image, size: Size) -> Image:
    return np.asarray(cv2.resize(labels, size, interpolation=cv2.INTER_NEAREST_EXACT), np.uint8)


@dataclass(frozen=True)
class Segmentation:
    """`present` is None when the hand is only partly in view. `mask` holds the labels at the eye's size."""

    present: bool | None
    mask: Image

    @classmethod
    def from_labels(cls, labels: Image, size: Size) -> "Segmentation":
        """`labels` is the whole segmentation image; `size` is the eye's."""
        left, top = np.subtract(SIZE, VIEW) // 2 * (labels.shape[1] // SIZE[0])
        view = labels[top:-top, left:-left]
        share = np.count_nonzero(view == HAND) / max(int(np.count_nonzero(labels == HAND)), 1)
        return cls(True if share >= MOSTLY else False if share <= HARDLY else None, resized(view, size))

    def on_hand(self, point: Point) -> bool:
        x, y = np.clip(np.round(point), 0, np.subtract(self.mask.shape[::-1], 1)).astype(int)
        return bool(self.mask[y, x] == HAND)

    def row(self) -> list[str]:
        """The `COLUMNS` of a truth table: presence, then the hand's centroid and box."""
        if not self.present:
            return ["" if self.present is None else "0", *[""] * 6]
        y, x = np.nonzero(self.mask == HAND)
        return ["1", f"{x.mean():.1f}", f"{y.mean():.1f}", *map(str, (x.min(), y.min(), x.max(), y.max()))]
