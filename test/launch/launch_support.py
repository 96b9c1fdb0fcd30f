"""Shared by the launch_testing files, which run in an empty working directory."""

import unittest
from pathlib import Path

import cv2
import numpy as np
from launch.actions import IncludeLaunchDescription
from launch.substitutions import PathJoinSubstitution
from launch_ros.substitutions import FindPackageShare
from launch_testing.actions import ReadyToTest

from launch import LaunchDescription
from mil_hand_detection import msg
from mil_hand_detection.nodes.client import Client
from mil_hand_detection.recordings import open_recording

FRAMES = 20


def including(name, **arguments):
    file = PathJoinSubstitution([FindPackageShare("mil_hand_detection"), "launch", f"{name}.launch.py"])
    return LaunchDescription([IncludeLaunchDescription(file, launch_arguments=arguments.items()), ReadyToTest()])


def recording():
    (folder := Path("frames").absolute()).mkdir(exist_ok=True)
    for index in range(FRAMES):
        noise = np.random.RandomState(index).randint(0, 256, (15, 20, 3), np.uint8)
        cv2.imwrite(str(folder / f"{index}.png"), cv2.resize(noise, (160, 120)))
    return folder


class WithClient(unittest.TestCase):
    def setUp(self):
        self.client = Client()
        self.addCleanup(self.client.close)

    def detections(self, nodes, namespace="/mil_hand"):
        """Play the recording once this many nodes are ready."""
        with (
            self.client.listening(msg.Detection, f"{namespace}/detection") as found,
            self.client.player(open_recording(recording()), nodes) as player,
        ):
            player.play()
            return self.client.until(lambda: len(found) == FRAMES and found, "the detections")
