"""The iCub's eye, and the joints of its arms."""

FOCAL_LENGTH = 220 / 320
"""Of a real eye, in image widths."""
CAMERA_FRAME = "eye"


def arm_patterns(side: str) -> tuple[str, ...]:
    """The `arm_joints` of the right or left arm."""
    return tuple(f"{side[0]}_{group}*" for group in ("shoulder", "elbow", "wrist"))
