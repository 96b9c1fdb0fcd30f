import unittest

import launch_support
import launch_testing

from mil_hand_detection import HandDetector


def generate_test_description():
    return launch_support.including("two_targets", model="hand.mil", features="sift", second_arm_joints="l_*")


class Running(launch_support.WithClient):
    def test_one_extractor_feeds_both(self):
        for namespace, present in (("/mil_hand", True), ("/mil_object", False)):
            self.assertTrue(self.client.call("set_label", namespace, present=present, seconds=3600.0).success)
        self.assertEqual(len(self.detections(7, "/mil_object")), launch_support.FRAMES)
        self.assertEqual(self.client.node.count_publishers("/mil_object/features"), 0)


@launch_testing.post_shutdown_test()
class Afterwards(unittest.TestCase):
    def test_each_has_its_own_model(self, proc_info):
        launch_testing.asserts.assertExitCodes(proc_info)
        hand, other = HandDetector.load("hand.mil"), HandDetector.load("mil_object.mil")
        self.assertEqual((hand.trainer.positives, hand.trainer.negatives), (launch_support.FRAMES, 0))
        self.assertEqual((other.trainer.positives, other.trainer.negatives), (0, launch_support.FRAMES))
        self.assertEqual(other.config.arm_joints, ("l_*",))
