import cv2
import numpy as np
import pytest


@pytest.fixture(scope="session")
def picture():
    """Overlapping coloured discs of many sizes, 320x240, in whole-number arithmetic so that it never varies."""
    random = np.random.RandomState(0)
    rows, columns = np.mgrid[:240, :320]
    image = np.full((240, 320, 3), 120, np.uint8)
    for radius in [60] * 10 + [25] * 60 + [10] * 200 + [4] * 300:
        x, y = random.randint(320), random.randint(240)
        image[(columns - x) ** 2 + (rows - y) ** 2 <= radius**2] = random.randint(30, 226, 3)
    return (sum(np.roll(image.astype(int), (y, x), (0, 1)) for y in (0, 1) for x in (0, 1)) // 4).astype(np.uint8)


@pytest.fixture(scope="session")
def grey(picture):
    return cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)
