"""Generated pictures for the room, so that no texture needs a licence."""

import string
from collections.abc import Callable
from typing import cast

import cv2
import numpy as np
from numpy.random import Generator

from mil_hand_detection.data import Floats, Image

SIDE = 512
Colour = tuple[int, int, int]


def colour(random: Generator) -> Colour:
    """Often muted, and from nearly black to nearly white, so that no colour is the hand's alone."""
    hue = random.normal(*random.choice([(5, 8), (20, 8), (60, 20), (105, 10)], p=[0.3, 0.3, 0.15, 0.25])) % 180
    hsv = np.array([[[hue, 255 * random.beta(0.8, 1.2), 20 + 235 * random.beta(1.2, 0.8)]]])
    return cast(Colour, tuple(cv2.cvtColor(hsv.astype(np.uint8), cv2.COLOR_HSV2BGR)[0, 0].tolist()))


def texture(kind: str, random: Generator) -> Image:
    """A square BGR picture of one of the `PATTERNS`, a little stained."""
    picture = np.full((SIDE, SIDE, 3), colour(random), np.uint8)
    PATTERNS[kind](picture, random)
    return np.clip(picture * (1 + 0.07 * _smooth_noise(random)[..., None]), 0, 255).astype(np.uint8)


def _smooth_noise(random: Generator, stretch: int = 1) -> Floats:
    layers = (random.standard_normal((cells, max(2, cells // stretch)), np.float32) for cells in (3, 8, 24, 64))
    smooth = [cv2.resize(layer, (SIDE, SIDE), interpolation=cv2.INTER_CUBIC) for layer in layers]
    return np.asarray(np.sum(smooth, axis=0) / 2, np.float32)


def _collage(picture: Image, random: Generator) -> None:
    """Overlapping shapes of all sizes, which gives about the statistics of photographs."""
    for size in np.sort(8 / np.sqrt(random.uniform(0.003, 1, 220)))[::-1]:
        box = (random.uniform(0, SIDE, 2).tolist(), (size * random.uniform(0.4, 4, 2)).tolist(), random.uniform(0, 180))
        if random.random() < 0.5:
            cv2.ellipse(picture, box, colour(random), int(random.choice([-1, -1, 3])), cv2.LINE_AA)
        else:
            cv2.fillConvexPoly(picture, cv2.boxPoints(box).astype(np.int32), colour(random), cv2.LINE_AA)


def _poster(picture: Image, random: Generator) -> None:
    _collage(picture, random)
    top = int(random.integers(0, SIDE // 4))
    paper, ink = ((235, 238, 240), (30, 30, 30)) if random.random() < 0.6 else (colour(random), colour(random))
    cv2.rectangle(picture, (0, top), (SIDE, top + SIDE // 2), paper, -1)
    for line in range(top + 55, top + SIDE // 2, 60):
        text = "".join(random.choice(list(string.ascii_uppercase + string.digits + "      "), 20))
        cv2.putText(picture, text, (12, line), cv2.FONT_HERSHEY_DUPLEX, random.uniform(1, 2), ink, 3, cv2.LINE_AA)


def _books(picture: Image, random: Generator) -> None:
    picture //= 5
    board, row = colour(random), SIDE // 4
    for bottom in range(row - 8, SIDE, row):
        left = 0
        while left < SIDE:
            width, height = int(random.integers(9, 30)), int(row * random.uniform(0.5, 0.9))
            cv2.rectangle(picture, (left, bottom - height), (left + width, bottom), colour(random), -1)
            for mark in random.integers(bottom - height + 4, bottom - 12, 3).tolist():
                cv2.rectangle(picture, (left + 3, mark), (left + width - 3, mark + 7), colour(random), -1)
            left += width + int(random.choice([2, 2, 2, 25]))
        picture[bottom : bottom + 8] = board


def _tiles(picture: Image, random: Generator) -> None:
    pitch, shades = int(random.integers(36, 90)), [colour(random) for _ in range(3)]
    for top in range(0, SIDE, pitch):
        for left in range(-int(random.integers(pitch)), SIDE, pitch):
            cv2.rectangle(picture, (left, top), (left + pitch - 6, top + pitch - 6), shades[random.integers(3)], -1)


def _wood(picture: Image, random: Generator) -> None:
    grain = 1 + 0.18 * np.sin(5 * _smooth_noise(random, stretch=12))
    picture[:] = grain[..., None] * np.array([85, 135, 185]) * random.uniform(0.5, 1.1)


PATTERNS: dict[str, Callable[[Image, Generator], None]] = {
    "collage": _collage,
    "poster": _poster,
    "books": _books,
    "tiles": _tiles,
    "wood": _wood,
}
