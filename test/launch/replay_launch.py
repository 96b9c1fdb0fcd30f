import unittest
from pathlib import Path

import launch_support
import launch_testing

import mil_hand_detection
from mil_hand_detection import HandDetector


def generate_test_description():
    sample = Path(mil_hand_detection.__file__).parent / "sample" / "train"
    return launch_support.including("replay", recording=str(sample), rate="0", model="hand.mil")


class Running(unittest.TestCase):
    def test_it_runs_to_the_end(self, proc_info):
        proc_info.assertWaitForShutdown("replay", timeout=500)


@launch_testing.post_shutdown_test()
class Afterwards(unittest.TestCase):
    def test_the_hand_is_learned(self, proc_info):
        launch_testing.asserts.assertExitCodes(proc_info)
        self.assertTrue(HandDetector.load("hand.mil").trainer.trained)
