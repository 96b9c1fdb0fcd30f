"""The iCub in Gazebo: the world, the simulator and the recorder."""

from importlib.util import find_spec


def missing() -> str | None:
    """Why Gazebo cannot run here, if it cannot."""
    absent = [name for name in ("gz", "icub_models") if not find_spec(name)]
    return f"this needs Gazebo's environment, which `make gazebo` builds (no {', '.join(absent)})" if absent else None
