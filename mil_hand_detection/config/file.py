"""Reads settings from an ordinary ROS 2 parameters file."""

import difflib
from collections.abc import Iterator, Mapping
from importlib import import_module
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from mil_hand_detection.config.detector import PRESET, Config
from mil_hand_detection.config.settings import Settings, Spec
from mil_hand_detection.errors import InputError
from mil_hand_detection.nodes import NODES

SETTINGS_MODULES = (
    "mil_hand_detection.config.detector",
    "mil_hand_detection.config.nodes",
    "mil_hand_detection.config.robots",
)
"""Every module that declares `Settings`. None of them may import rclpy."""

_SECTION = "ros__parameters"
_SIM_TIME = Spec(False, "Take the time from /clock.")
_ROS_OWN = ("qos_overrides", "start_type_description_service")
_YAML_1_1 = {"yes": True, "on": True, "no": False, "off": False}
"""ROS reads these as booleans too."""


def settings_classes() -> list[type[Settings]]:
    """The detector's settings, then those of the nodes and robots."""
    found = (value for name in SETTINGS_MODULES for value in vars(import_module(name)).values())
    classes = (v for v in found if isinstance(v, type) and issubclass(v, Settings) and v is not Settings)
    return list(dict.fromkeys(classes))


def read_parameters(path: Path) -> dict[str, Any]:
    """The checked settings that a file gives to all nodes or to the detector's four, `preset` included.

    Sections for other nodes are theirs and are passed over. A plain list of `name: value` is read too.
    """
    try:
        content = YAML(typ="safe", pure=True).load(path.read_bytes())
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except (YAMLError, ValueError) as error:
        raise InputError(f"{path} is not valid YAML: {error}") from error
    try:
        return _merged(list(_sections({} if content is None else content, "")))
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def check_parameters(parameters: Mapping[str, Any]) -> dict[str, Any]:
    """One node's parameters in their settings' types. A name that none of our nodes knows is an error."""
    return _merged([("/**", parameters)])


def read_config(path: Path) -> dict[str, Any]:
    """Those of a file's settings that are `preset` or belong to `Config`."""
    return {name: value for name, value in read_parameters(path).items() if name in ("preset", *Config.specs())}


def _sections(content: Any, node: str) -> Iterator[tuple[str, Mapping[str, Any]]]:
    """Each node's full name with its parameters."""
    if not isinstance(content, Mapping):
        raise InputError(f"expected lines of `name: value` under `/**:` and `{_SECTION}:`, not {content!r:.60}")
    if not node and not any(isinstance(value, Mapping) for value in content.values()):
        yield "/**", content
        return
    for key, value in content.items():
        if key == _SECTION and isinstance(value, Mapping | None):
            yield node or "/**", value or {}
        elif isinstance(value, Mapping):
            yield from _sections(value, f"{node}/{str(key).strip('/')}")
        else:
            raise InputError(f"{key} must be indented under `{_SECTION}:` (two underscores), below a node or `/**:`")


def _merged(sections: list[tuple[str, Mapping[str, Any]]]) -> dict[str, Any]:
    """A node's own value wins over a wildcard's. Two nodes that disagree cannot become one pipeline."""
    specs = {"preset": PRESET, "use_sim_time": _SIM_TIME}
    for kind in reversed(settings_classes()):
        specs |= kind.specs()
    ours = {"preset", *Config.specs()}
    only_ours = ours.difference(*(kind.specs() for kind in settings_classes() if kind is not Config))
    shared: dict[str, Any] = {}
    own: dict[str, Any] = {}
    for node, parameters in sections:
        name = node.rpartition("/")[2]
        if not node.strip("/*"):
            shared |= _checked(parameters, specs)
        elif "*" in name or name in NODES:
            for key, value in _checked(parameters, specs).items():
                if own.setdefault(key, value) != value and key in ours:
                    raise InputError(f"{key} is {own[key]} for one node and {value} for {node}; give it one value")
        elif parameters.keys() <= specs.keys() and (meant := sorted(only_ours.intersection(parameters))):
            raise InputError(f"{meant[0]} is set for {node}, which is none of {', '.join(NODES)}; put it under `/**:`")
    return shared | own


def _checked(parameters: Mapping[str, Any], specs: Mapping[str, Spec]) -> dict[str, Any]:
    values = {}
    for name, value in parameters.items():
        if str(name).partition(".")[0] in _ROS_OWN:
            continue
        if name not in specs:
            close = difflib.get_close_matches(str(name).lower(), [*specs, *_ROS_OWN], 1)
            raise InputError(f"unknown setting {name!r}" + (f"; did you mean {close[0]}?" if close else ""))
        if isinstance(specs[name].default, bool) and isinstance(value, str):
            value = _YAML_1_1.get(value.lower(), value)
        values[name] = specs[name].checked(name, value)
    return values
