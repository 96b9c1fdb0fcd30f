"""The room around the robot, which stands at the origin and faces -x. What stands on the tables is out of reach."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from mil_hand_detection.robots.gazebo.textures import colour

FLOOR, TABLE, WALL = -0.62, -0.15, 1.6
"""Heights, and the distance of the walls, in metres."""
REACH = 0.55
Triple = tuple[float, float, float]


@dataclass(frozen=True)
class Visual:
    """A box, or a cylinder or ball that fits in one. `surface` is a kind of texture or an RGB colour."""

    shape: str
    size: Triple
    centre: Triple
    surface: str | Triple
    angles: Triple = (0, 0, 0)


def room_visuals(cluttered: bool, random: Generator) -> list[Visual]:
    """A bare room of one pale colour, or one with papered walls and tables full of objects."""
    red, green, blue = random.uniform(0.72, 0.82, 3).tolist()
    paint = red, green, blue
    visuals = [Visual("box", (2 * WALL, 2 * WALL, 0.01), (0, 0, FLOOR), "tiles" if cluttered else paint)]
    for heading in (np.pi / 2, np.pi, -np.pi / 2):
        for along in (-WALL / 2, WALL / 2):
            surface = str(random.choice(["books", "books", "collage", "tiles"])) if cluttered else paint
            visuals.append(
                Visual("box", (0.01, WALL, 2.2), _turned(heading, WALL, along, 0.48), surface, (0, 0, heading))
            )
        if cluttered:
            visuals += _posters(heading, random)
    return visuals + list(_tables(random)) if cluttered else visuals


def _turned(heading: float, ahead: float, along: float, height: float) -> Triple:
    place = complex(ahead, along) * np.exp(1j * heading)
    return float(place.real), float(place.imag), float(height)


def _posters(heading: float, random: Generator) -> Iterator[Visual]:
    for layer in range(1, 5):
        centre = _turned(heading, WALL - 0.01 * layer, random.uniform(-1.3, 1.3), random.uniform(0, 0.9))
        size = 0.004, random.uniform(0.4, 0.7), random.uniform(0.4, 0.7)
        yield Visual("box", size, centre, "poster", (random.normal(0, 0.1), 0, heading))


def _tables(random: Generator) -> Iterator[Visual]:
    for layer, heading in enumerate(np.pi + np.radians([-65, 0, 65])):
        centre = _turned(heading, 0.68, 0, TABLE - 0.022 - 0.002 * layer)
        yield Visual("box", (0.85, 1.1, 0.04), centre, "wood", (0, 0, heading))
    for layer, heading in enumerate(np.pi + np.linspace(-1.5, 1.5, 14)):
        centre = _turned(heading, random.uniform(0.35, 0.7), 0, TABLE + 0.0005 * layer)
        size = random.uniform(0.12, 0.3), random.uniform(0.12, 0.3), 0.0004
        yield Visual("box", size, centre, _pattern(random), (0, 0, random.uniform(0, np.pi)))
    for heading in np.pi + np.linspace(-1.6, 1.6, 48):
        shape = str(random.choice(["box", "cylinder", "rod", "sphere"], p=[0.5, 0.25, 0.2, 0.05]))
        width, depth, height = random.uniform([0.05, 0.04, 0.05], [0.16, 0.14, 0.3]).tolist()
        size = {"rod": (0.014, 0.014, height + 0.1), "sphere": (width,) * 3}.get(shape, (width, depth, height))
        blue, green, red = (value / 255 for value in colour(random))
        surface = _pattern(random) if shape != "rod" and random.random() < 0.7 else (red, green, blue)
        centre = _turned(heading, random.uniform(REACH + 0.1, 1.05), 0, TABLE + size[2] / 2)
        lean = random.uniform(-0.6, 0.6) if shape == "rod" else 0
        yield Visual(shape.replace("rod", "box"), size, centre, surface, (lean, 0, random.uniform(0, np.pi)))


def _pattern(random: Generator) -> str:
    return str(random.choice(["poster", "collage", "tiles"], p=[0.45, 0.4, 0.15]))
