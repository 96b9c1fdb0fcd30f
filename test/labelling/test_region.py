import numpy as np

from mil_hand_detection.data import Bag
from mil_hand_detection.labelling import region


def test_marks_follow_the_region_at_any_image_size():
    cells = np.repeat([[region.HAND, region.ARM, region.UNKNOWN, region.BACKGROUND]], 2, axis=1).repeat(4, axis=0)
    positions = np.array([(100, 200), (300, 200), (500, 200), (700, 200), (-5000, 9000)], np.float32)
    bag = Bag(0, np.zeros((5, 2), np.float32), positions, (800, 400))
    assert region.marks(cells.astype(np.uint8), bag).tolist() == [1, -1, 0, -1, 1]
