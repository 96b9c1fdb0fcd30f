"""The official iCub model, from the icub-models package, with only what rendering and moving it need."""

import subprocess
from copy import deepcopy
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from mil_hand_detection.config.icub import JOINT_NAMES
from mil_hand_detection.config.robots import Limits
from mil_hand_detection.robots.gazebo.segmentation import ARM, HAND, OTHER_ARM, OTHER_HAND

MODEL = "iCubGazeboV2_5_visuomanip"
JOINTS = JOINT_NAMES["torso"] + JOINT_NAMES["head"][:4] + JOINT_NAMES["right_arm"][:7] + JOINT_NAMES["left_arm"][:7]
"""The joints that move. The legs, the fingers and the eyes' pan are fixed."""
EYE_LINK, EYE_PARENT = "r_eye", "eyes_tilt_frame"
"""The link whose frame is the optical one, and the last moving link that carries it."""


def read_urdf() -> Element:
    """The model as it is simulated: only `JOINTS` move."""
    import icub_models

    urdf = ElementTree.parse(icub_models.get_model_file(MODEL)).getroot()
    for parent in list(urdf.iter()):
        parent[:] = [child for child in parent if child.tag not in ("gazebo", "sensor", "collision", "dynamics")]
    for joint in urdf.iterfind("joint"):
        if joint.get("name") not in JOINTS:
            joint.set("type", "fixed")
    return urdf


def joint_limits(urdf: Element) -> Limits:
    return {
        name: (float(limit.attrib["lower"]), float(limit.attrib["upper"]))
        for name in JOINTS
        for limit in urdf.iterfind(f"joint[@name='{name}']/limit")
    }


def arm_links(urdf: Element, side: str) -> list[str]:
    """The link that each joint of an arm moves. The last is the hand."""
    joints = JOINT_NAMES[f"{side}_arm"][:7]
    return [child.attrib["link"] for name in joints for child in urdf.iterfind(f"joint[@name='{name}']/child")]


def to_sdf(urdf: Element, side: str, folder: Path) -> Element:
    """The SDF model, with segmentation labels; `side` is the arm that moves. `folder` is for scratch."""
    import icub_models

    urdf, share = deepcopy(urdf), Path(icub_models.get_models_path()).parents[1]
    for shade in urdf.iter("color"):  # The conversion to SDF makes diffuse colours a quarter brighter.
        red, green, blue, _ = (0.8 * float(value) for value in shade.attrib["rgba"].split())
        shade.set("rgba", f"{red} {green} {blue} 1")
    for mesh in urdf.iter("mesh"):
        mesh.set("filename", str(share / mesh.attrib["filename"].removeprefix("package://")))
    ElementTree.ElementTree(urdf).write(folder / "icub.urdf")
    sdf = subprocess.run(["gz", "sdf", "--print", folder / "icub.urdf"], capture_output=True, check=True).stdout
    (model,) = ElementTree.fromstring(sdf)
    model.set("name", "icub")
    for arm in ("right", "left"):
        *links, hand = arm_links(urdf, arm)
        arm_label, hand_label = (ARM, HAND) if arm == side else (OTHER_ARM, OTHER_HAND)
        for link, label in (dict.fromkeys(links, arm_label) | {hand: hand_label}).items():
            for visual in model.iterfind(f"link[@name='{link}']/visual"):
                plugin = SubElement(visual, "plugin", filename="gz-sim-label-system", name="gz::sim::systems::Label")
                SubElement(plugin, "label").text = str(label)
    return model
