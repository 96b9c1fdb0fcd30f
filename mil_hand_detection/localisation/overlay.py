"""Draws a detection on its picture."""

import cv2
import numpy as np

from mil_hand_detection.data import Detection, Image, Size, rescale

GREEN, BLUE, WHITE, BLACK = (60, 230, 60), (255, 140, 30), (255, 255, 255), (0, 0, 0)
MOST_DOTS = 100


def draw(image: Image, detection: Detection, size: Size) -> Image:
    """A copy of a BGR image with the score, the firing instances in blue and the hand in green.

    `size` is the camera's, in whose pixels the detection is given; `image` may be scaled from it.
    """
    picture = np.array(image, order="C")
    shape = picture.shape[1], picture.shape[0]
    unit = max(shape) / 320
    line = max(1, round(unit))

    if detection.point is not None:
        heaviest = np.argsort(-detection.weights, kind="stable")[:MOST_DOTS]
        places = np.vstack([detection.firing[heaviest], [detection.point]]).astype(np.float32)
        *dots, hand = rescale(places, size, shape).round().astype(int).tolist()
        for dot in dots:
            cv2.circle(picture, dot, round(1.5 * unit), BLUE, cv2.FILLED, cv2.LINE_AA)
        for colour, thickness in ((BLACK, 4 * line), (GREEN, 2 * line)):
            cv2.circle(picture, hand, round(10 * unit), colour, thickness, cv2.LINE_AA)
        cv2.circle(picture, hand, round(3 * unit), GREEN, cv2.FILLED, cv2.LINE_AA)

    text = f"{'present' if detection.present else 'absent'} {detection.score:.2f}"
    (width, height), _ = cv2.getTextSize(text, cv2.FONT_HERSHEY_SIMPLEX, 0.4 * unit, line)
    margin = round(4 * unit)
    picture[: height + 2 * margin, : width + 2 * margin] //= 4
    colour = GREEN if detection.present else WHITE
    cv2.putText(
        picture, text, (margin, height + margin), cv2.FONT_HERSHEY_SIMPLEX, 0.4 * unit, colour, line, cv2.LINE_AA
    )
    return picture
