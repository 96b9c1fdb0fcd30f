"""Writes the simulated robot's URDF, and its eye's true calibration."""

import json
from pathlib import Path
from xml.etree.ElementTree import Element, ElementTree

import numpy as np
from scipy.spatial.transform import Rotation

from mil_hand_detection.config.icub import JOINT_NAMES
from mil_hand_detection.config.robots import WorldSettings
from mil_hand_detection.robots.gazebo.model import EYE_LINK, EYE_PARENT, arm_links
from mil_hand_detection.robots.gazebo.world import camera_info


def write_description(folder: Path, urdf: Element, world: WorldSettings) -> None:
    """robot.urdf, and camera.json with the pose of the optical frame in the link `parent_frame`."""
    ElementTree(urdf).write(folder / "robot.urdf", "utf-8", xml_declaration=True)
    children = {child.get("link") for child in urdf.iterfind("joint/child")}
    (root,) = {link.get("name") for link in urdf.iterfind("link")} - children
    (origin,) = urdf.iterfind(f"joint/child[@link='{EYE_LINK}']/../origin")
    xyz, rpy = (np.array(origin.attrib[key].split(), float) for key in ("xyz", "rpy"))
    camera = {
        "k": camera_info(world.size)["k"].tolist(),
        "base_link": root,
        "hand_links": arm_links(urdf, world.arm)[-1:],
        "arm_joints": [JOINT_NAMES[f"{world.arm}_arm"][:7]],
        "parent_frame": EYE_PARENT,
        "translation": xyz.tolist(),
        "rotation_xyzw": Rotation.from_euler("xyz", rpy).as_quat().round(9).tolist(),
    }
    (folder / "camera.json").write_text(json.dumps(camera) + "\n")
