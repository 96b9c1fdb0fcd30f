import unittest
from pathlib import Path

import launch_support
import launch_testing

from mil_hand_detection import Config, HandDetector


def generate_test_description():
    HandDetector(Config.create(values={"features": "sift"})).save("hand.mil")
    return launch_support.including("detect", model="hand.mil"), {"saved": Path("hand.mil").stat().st_mtime_ns}


class Running(launch_support.WithClient):
    def test_it_detects_with_the_models_features(self):
        self.assertEqual(len(self.detections(2)), launch_support.FRAMES)
        report = self.client.until(lambda: self.client.report("feature_extractor"), "a report")
        self.assertEqual(report["features"], "sift@320")


@launch_testing.post_shutdown_test()
class Afterwards(unittest.TestCase):
    def test_two_nodes_ran_and_the_model_is_untouched(self, proc_info, saved):
        launch_testing.asserts.assertExitCodes(proc_info)
        self.assertEqual(len(proc_info.processes()), 2)
        self.assertEqual(Path("hand.mil").stat().st_mtime_ns, saved)
