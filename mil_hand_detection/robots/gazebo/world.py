"""Writes the world: the room, the robot, and the two cameras in its right eye."""

import math
from importlib.resources import files
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import cv2
import jinja2
import numpy as np

from mil_hand_detection.config.robots import STEP, WorldSettings
from mil_hand_detection.data import SECOND, Size
from mil_hand_detection.robots.gazebo import segmentation
from mil_hand_detection.robots.gazebo.model import EYE_PARENT
from mil_hand_detection.robots.gazebo.room import REACH, room_visuals
from mil_hand_detection.robots.gazebo.textures import SIDE, texture
from mil_hand_detection.robots.icub import FOCAL_LENGTH

GAMMA = 1.6


def camera_info(size: Size) -> dict[str, Any]:
    """The fields of the eye's sensor_msgs/CameraInfo."""
    (width, height), focal = size, FOCAL_LENGTH * size[0]
    p = np.array([[focal, 0, (width - 1) / 2, 0], [0, focal, (height - 1) / 2, 0], [0, 0, 1, 0]])
    matrices = {"d": np.zeros(5), "k": p[:, :3].ravel(), "r": np.eye(3).ravel(), "p": p.ravel()}
    return {"width": width, "height": height, "distortion_model": "plumb_bob", **matrices}


def write_world(settings: WorldSettings, robot: ElementTree.Element, folder: Path) -> Path:
    """The SDF file, written into `folder` with its textures. The cameras are added to `robot`."""
    random = np.random.default_rng(settings.seed)
    visuals = room_visuals(settings.room == "cluttered", random)
    pictures = [folder / f"{i}.png" if isinstance(visual.surface, str) else None for i, visual in enumerate(visuals)]
    for visual, path in zip(visuals, pictures, strict=True):
        if path:
            side = round(SIDE * min(0.25 + 0.7 * max(visual.size), 1))  # Small objects show a part, or it is a blur.
            cv2.imwrite(str(path), texture(str(visual.surface), random)[:side, :side])
    template = jinja2.Template(files(__package__).joinpath("world.sdf.jinja").read_text(), autoescape=True)
    multiple = math.ceil(settings.width / segmentation.VIEW[0])
    text = template.render(
        visuals=zip(visuals, pictures, strict=True),
        light=random.uniform([-1, -0.5, -1], [-0.5, 0.5, -0.6]),
        step=STEP / 1e9,
        rate=SECOND / (settings.period + 1000),
        gui=settings.gui,
        width=settings.size[0],
        height=settings.size[1],
        field=2 * math.atan(0.5 / FOCAL_LENGTH),
        truth_width=segmentation.SIZE[0] * multiple,
        truth_height=segmentation.SIZE[1] * multiple,
        truth_field=2 * math.atan(0.5 / FOCAL_LENGTH * segmentation.SIZE[0] / segmentation.VIEW[0]),
        reach=REACH,
    )
    sdf = ElementTree.fromstring(text)
    (world,), (eye,) = sdf, robot.findall(f"link[@name='{EYE_PARENT}']")
    for sensor in world.findall("sensor"):
        world.remove(sensor)
        eye.append(sensor)
    world.append(robot)
    for shade in world.iterfind(".//material/diffuse"):  # Colours are given as on a screen; Gazebo's are linear.
        shade.text = " ".join(str(float(value) ** GAMMA) for value in str(shade.text).split())
    ElementTree.ElementTree(sdf).write(folder / "world.sdf")
    return folder / "world.sdf"
