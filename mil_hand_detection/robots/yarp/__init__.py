"""The iCub over YARP: its ports and its control boards."""

from importlib.util import find_spec


def missing() -> str | None:
    """Why YARP cannot be used here, if it cannot."""
    return (
        None if find_spec("yarp") else "this needs YARP's Python bindings; `make yarp` builds an environment with them"
    )
