"""The official iCub model, from the icub-models package, with only what rendering and moving it need."""

import subprocess
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from mil_hand_detection.config.icub import JOINT_NAMES
from mil_hand_detection.config.robots import Limits

MODEL = "iCubGazeboV2_5_visuomanip"
JOINTS = JOINT_NAMES["torso"] + JOINT_NAMES["head"][:4] + JOINT_NAMES["right_arm"][:7] + JOINT_NAMES["left_arm"][:7]
"""The joints that move. The legs, the fingers and the eyes' pan are fixed."""
HAND_LABEL = 1


def robot(side: str, folder: Path) -> tuple[Element, Limits]:
    """The SDF model with the `side` hand labelled, and its joints' limits. `folder` is for scratch."""
    import icub_models

    urdf = ElementTree.parse(icub_models.get_model_file(MODEL))
    share = Path(icub_models.get_models_path()).parents[1]
    for parent in list(urdf.iter()):
        parent[:] = [child for child in parent if child.tag not in ("gazebo", "sensor", "collision", "dynamics")]
    for joint in urdf.iterfind("joint"):
        if joint.get("name") not in JOINTS:
            joint.set("type", "fixed")
    limits = {
        name: (float(limit.attrib["lower"]), float(limit.attrib["upper"]))
        for name in JOINTS
        for limit in urdf.iterfind(f"joint[@name='{name}']/limit")
    }
    for shade in urdf.iter("color"):  # The conversion to SDF makes diffuse colours a quarter brighter.
        red, green, blue, _ = (0.8 * float(value) for value in shade.attrib["rgba"].split())
        shade.set("rgba", f"{red} {green} {blue} 1")
    for mesh in urdf.iter("mesh"):
        mesh.set("filename", str(share / mesh.attrib["filename"].removeprefix("package://")))
    urdf.write(folder / "icub.urdf")
    sdf = subprocess.run(["gz", "sdf", "--print", folder / "icub.urdf"], capture_output=True, check=True).stdout
    (model,) = ElementTree.fromstring(sdf)
    model.set("name", "icub")
    for visual in model.iterfind(f"link[@name='{side[0]}_hand']/visual"):
        plugin = SubElement(visual, "plugin", filename="gz-sim-label-system", name="gz::sim::systems::Label")
        SubElement(plugin, "label").text = str(HAND_LABEL)
    return model, limits
