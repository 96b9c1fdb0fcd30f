"""The iCub over YARP: its ports and its control boards."""

from importlib.util import find_spec

VERSIONS = "the bridge works with YARP 3.12, on the robot and here, and cannot drive with YARP 4"


def missing(drive: bool = False) -> str | None:
    """Why YARP cannot be used here, to watch or to drive, if it cannot."""
    if not find_spec("yarp"):
        return "this needs YARP's Python bindings; `make yarp` builds an environment with them"
    return other_version() if drive else None


def other_version() -> str | None:
    """Says so if the bindings are those of a YARP whose control interfaces differ."""
    import yarp

    major = yarp.YARP_VERSION_MAJOR
    return None if major == 3 else f"these are the bindings of YARP {major}; {VERSIONS}. `make yarp` installs 3.12"
