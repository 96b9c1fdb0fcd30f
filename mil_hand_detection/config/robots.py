"""The settings of babbling, of the Gazebo world and of the YARP bridge."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from mil_hand_detection.config.icub import JOINT_NAMES
from mil_hand_detection.config.settings import Settings, setting
from mil_hand_detection.data import SECOND, Size
from mil_hand_detection.errors import InputError

Limits = Mapping[str, tuple[float, float]]
"""The lowest and highest angle of each joint, in radians."""

# Default limits in degrees, for the right arm, in the order of the boards' axes. All keep the arm's constraints.
GAZE_LIMITS = ((-29, -3), (-6, 6), (-34, 10), (-16, 4))
ARM_LIMITS = ((-80, -5), (27, 68), (0, 62), (25, 95), (-58, 58), (-50, 10), (-15, 20))
TORSO_YAW_LIMITS = (-28, 28)

STEP = 11_000_000
"""Nanoseconds of one step of the physics. Gazebo's frames are whole milliseconds apart: 66 at 15 Hz, 33 at 30 Hz."""

IMAGE, CAMERA_INFO, JOINTS = "/camera/image_raw", "/camera/camera_info", "/joint_states"
TARGETS, SIMULATED_TARGETS = "/joint_targets", "/gazebo/joint_targets"
"""They differ so that a simulation never moves a real robot in the same ROS domain."""
SIMULATED_BABBLING: dict[str, Any] = {
    "targets_topic": SIMULATED_TARGETS,
    "babble": True,
    "torso": True,
    "max_speed": 70.0,
    "encoder_timeout": 5.0,
}
"""Where babbling in Gazebo differs from the defaults."""
_MAX_SPEED = "No joint is sent faster than this, in degrees a second."


@dataclass(frozen=True)
class BabblingSettings(Settings):
    """The defaults are meant for hardware."""

    arm: str = setting("right", "The arm that moves.", choices=("right", "left"))
    hand: str = setting("back", "Which side of the hand the eye gets to see.", choices=("back", "varied"))
    torso: bool = setting(False, "Also turn the torso, which shows more of the room.")
    max_speed: float = setting(30.0, _MAX_SPEED, (1.0, 120.0))
    limits: tuple[str, ...] = setting((), "Ranges in degrees that replace the default ones, such as r_elbow:30:90.")
    seed: int = setting(0, "Seed of the moves.", (0, 2**31 - 1))
    targets_topic: str = setting(TARGETS, "Where the robot takes targets. It tells its limits below this name.")
    babble: bool = setting(False, "Start to move once the robot is ready, without a call to set_babbling.")
    encoder_timeout: float = setting(0.3, "Babbling stops when a joint is silent for this many seconds.", (0.05, 10.0))
    max_lag: float = setting(15.0, "Babbling stops when a joint is this many degrees off its target.", (1.0, 180.0))

    def __post_init__(self) -> None:
        super().__post_init__()
        self.ranges()

    def ranges(self) -> Limits:
        """The configured limits of the joints that move: the gaze's, the arm's, then the torso's."""
        names = JOINT_NAMES["head"][:4] + JOINT_NAMES[f"{self.arm}_arm"][:7]
        degrees: dict[str, tuple[float, float]] = dict(zip(names, GAZE_LIMITS + ARM_LIMITS, strict=True))
        if self.arm == "left":
            degrees["neck_yaw"] = -degrees["neck_yaw"][1], -degrees["neck_yaw"][0]
        if self.torso:
            degrees["torso_yaw"] = TORSO_YAW_LIMITS
        for text in self.limits:
            name, *ends = (part.strip() for part in text.split(":"))
            if name not in degrees:
                raise InputError(f"limits names {name!r}, but the joints that move are {', '.join(degrees)}")
            try:
                low, high = map(float, ends)
            except ValueError:
                raise InputError(f"limits must be like {name}:-20:10, not {text!r}") from None
            if not -180 <= low <= high <= 180:
                raise InputError(f"limits {text!r} must give the lower angle first, both within 180 degrees")
            degrees[name] = low, high
        return {name: (math.radians(low), math.radians(high)) for name, (low, high) in degrees.items()}


@dataclass(frozen=True)
class WorldSettings(Settings):
    room: str = setting("cluttered", "What the robot looks at.", choices=("cluttered", "plain"))
    seed: int = setting(0, "Seed of the room, the light and the noise.", (0, 2**31 - 1))
    arm: str = setting("right", "The hand that the truth is about.", choices=("right", "left"))
    width: int = setting(320, "Width of the 4:3 image, in pixels.", (160, 1920))
    rate: int = setting(15, "Frames a second, to the nearest step of the physics.", (5, 45))
    noise: float = setting(2.0, "Standard deviation of the camera's noise, in grey levels.", (0.0, 50.0))
    gui: bool = setting(False, "Show the world in Gazebo's window.")
    pace: float = setting(1.0, "Most simulated seconds in a real one, in a live simulation.", (0.01, 100.0))
    truth: bool = setting(False, "Offer the segmentation camera on /truth/segmentation.")

    @property
    def size(self) -> Size:
        return self.width, self.width * 3 // 4

    @property
    def period(self) -> int:
        return round(SECOND / self.rate / STEP) * STEP

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.width % 8:
            raise InputError(f"setting width must be a multiple of 8, not {self.width}")


@dataclass(frozen=True)
class BridgeSettings(Settings):
    robot: str = setting("/icub", "The start of the names of the robot's YARP ports.")
    camera_port: str = setting("/icub/cam/right", "The YARP port of the eye. Empty: no camera.")
    bayer: str = setting(
        "grbg", "The order of the colours, if the eye sends raw Bayer.", choices=("grbg", "gbrg", "rggb", "bggr")
    )
    parts: tuple[str, ...] = setting(tuple(JOINT_NAMES), "The control boards whose encoders are read.")
    torso_joints: tuple[str, ...] = setting(JOINT_NAMES["torso"], "The names of the torso's axes, in their order.")
    drive: bool = setting(False, "Pass joint targets on to the boards. Without it the bridge only reads.")
    max_speed: float = setting(BabblingSettings.max_speed, _MAX_SPEED, (1.0, 120.0))

    def __post_init__(self) -> None:
        super().__post_init__()
        if unknown := [part for part in self.parts if part not in JOINT_NAMES]:
            raise InputError(f"setting parts must be among {', '.join(JOINT_NAMES)}, not {unknown[0]!r}")
        for name in ("robot", "camera_port"):
            if (port := getattr(self, name)) and not port.startswith("/"):
                raise InputError(f"setting {name} must begin with a slash, as YARP's ports do: /{port}")

    def boards(self) -> dict[str, tuple[str, ...]]:
        """Each board's port, with the names of its axes."""
        names = JOINT_NAMES | {"torso": self.torso_joints}
        return {f"{self.robot.rstrip('/')}/{part}": names[part] for part in self.parts}
