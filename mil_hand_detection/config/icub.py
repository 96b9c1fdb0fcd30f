"""The iCub's joint names, in the order of the axes of its YARP control boards."""

ARM_AXES = ("shoulder_pitch", "shoulder_roll", "shoulder_yaw", "elbow", "wrist_prosup", "wrist_pitch", "wrist_yaw")
HAND_AXES = (
    "hand_finger",
    "thumb_oppose",
    "thumb_proximal",
    "thumb_distal",
    "index_proximal",
    "index_distal",
    "middle_proximal",
    "middle_distal",
    "pinky",
)

JOINT_NAMES: dict[str, tuple[str, ...]] = {
    "head": ("neck_pitch", "neck_roll", "neck_yaw", "eyes_tilt", "eyes_version", "eyes_vergence"),
    "torso": ("torso_yaw", "torso_roll", "torso_pitch"),
    "right_arm": tuple(f"r_{axis}" for axis in ARM_AXES + HAND_AXES),
    "left_arm": tuple(f"l_{axis}" for axis in ARM_AXES + HAND_AXES),
}
"""By the part's name in its port, as in /icub/right_arm/state:o. Those ports carry degrees."""
