import os
import signal
import unittest
from pathlib import Path

import launch_support
import launch_testing

from mil_hand_detection import HandDetector


def generate_test_description():
    Path("robot.yaml").write_text("/**:\n  ros__parameters:\n    features: surf\n    selectors: 7\n")
    return launch_support.including("live", config="robot.yaml", features="sift", arm_joints="*", namespace="/left")


class Running(launch_support.WithClient):
    def test_a_killed_node_returns_and_every_frame_is_learned(self, proc_info):
        self.client.until(lambda: self.client.report("hand_localiser", "/left"), "the localiser")
        (localiser,) = (process for process in proc_info.processes() if "hand_localiser" in process.name)
        os.kill(localiser.process_details["pid"], signal.SIGKILL)
        self.assertTrue(self.client.call("set_label", "/left", present=True, seconds=3600.0).success)
        self.assertEqual(len(self.detections(4, "/left")), launch_support.FRAMES)


@launch_testing.post_shutdown_test()
class Afterwards(unittest.TestCase):
    def test_the_model_is_saved_with_the_arguments_on_top_of_the_file(self, proc_info):
        self.assertEqual(sorted(info.returncode for info in proc_info), [-signal.SIGKILL, 0, 0, 0, 0])
        detector = HandDetector.load(Path(os.environ["ROS_HOME"], "mil_hand", "left.mil"))
        self.assertEqual((detector.config.features, detector.config.selectors), ("sift", 7))
        self.assertEqual(detector.config.arm_joints, ("*",))
        self.assertEqual(detector.trainer.positives, launch_support.FRAMES)
