"""What the segmentation camera says about the hand. It sees further than the eye, to tell how much is cut off."""

from dataclasses import dataclass

import cv2
import numpy as np

from mil_hand_detection.data import Image, Point, Size

VIEW: Size = (320, 240)
"""The eye's part of the segmentation image."""
SIZE: Size = (448, 368)
MOSTLY, HARDLY = 0.6, 0.02
"""With this share of its pixels in view the hand is present, and up to that share absent."""
COLUMNS = ("present", "x", "y", "left", "top", "right", "bottom")


@dataclass(frozen=True)
class HandMask:
    """`present` is None when the hand is only partly in view. `mask` has the size of the eye's image."""

    present: bool | None
    mask: Image

    @classmethod
    def from_segmentation(cls, hand: Image, size: Size) -> "HandMask":
        """`hand` is the whole segmentation image, not zero on the hand; `size` is the eye's."""
        left, top = (SIZE[0] - VIEW[0]) // 2, (SIZE[1] - VIEW[1]) // 2
        view = hand[top:-top, left:-left]
        share = cv2.countNonZero(view) / max(cv2.countNonZero(hand), 1)
        present = True if share >= MOSTLY else False if share <= HARDLY else None
        return cls(present, cv2.resize(view, size, interpolation=cv2.INTER_NEAREST_EXACT).astype(np.uint8))

    def covers(self, point: Point) -> bool:
        x, y = np.clip(np.round(point), 0, np.subtract(self.mask.shape[::-1], 1)).astype(int)
        return bool(self.mask[y, x])

    def row(self) -> list[str]:
        """The `COLUMNS` of a truth table: presence, then the mask's centroid and box."""
        if not self.present:
            return ["" if self.present is None else "0", *[""] * 6]
        y, x = np.nonzero(self.mask)
        return ["1", f"{x.mean():.1f}", f"{y.mean():.1f}", *map(str, (x.min(), y.min(), x.max(), y.max()))]
