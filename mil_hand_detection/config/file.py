"""Reads settings from an ordinary ROS 2 parameters file."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from mil_hand_detection.config.detector import Config
from mil_hand_detection.config.nodes import NODES, NodeOptions
from mil_hand_detection.config.robots import BabblingSettings, BridgeSettings, WorldSettings
from mil_hand_detection.config.settings import Settings, Spec, check_known
from mil_hand_detection.errors import InputError

SETTINGS: tuple[type[Settings], ...] = (Config, NodeOptions, BabblingSettings, WorldSettings, BridgeSettings)

_SPECS = {name: spec for kind in reversed(SETTINGS) for name, spec in kind.accepted().items()}
_SPECS["use_sim_time"] = Spec(False, "Take the time from /clock.")
_SECTION = "ros__parameters"
_ROS_OWN = ("qos_overrides", "start_type_description_service")
_BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
"""As ROS reads them."""


def gather(file: str | Path | None, **flags: Any) -> dict[str, Any]:
    """All that the user gave, checked: the file's values, and on top those flags that are neither None nor empty."""
    given = {name: ",".join(v) if isinstance(v, list) else v for name, v in flags.items() if v not in (None, "")}
    return (read_parameters(Path(file)) if file else {}) | check_parameters(given)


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
    values = {}
    for name, value in parameters.items():
        if str(name).partition(".")[0] not in _ROS_OWN:
            check_known(name, [*_SPECS, *_ROS_OWN])
            if isinstance(_SPECS[name].default, bool) and isinstance(value, str):
                value = _BOOLEANS.get(value.lower(), value)
            values[name] = _SPECS[name].checked(name, value)
    return values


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
    ours = set(Config.accepted())
    only_ours = ours.difference(*(kind.specs() for kind in SETTINGS if kind is not Config))
    shared: dict[str, Any] = {}
    own: dict[str, Any] = {}
    for node, parameters in sections:
        name = node.rpartition("/")[2]
        if not node.strip("/*"):
            shared |= check_parameters(parameters)
        elif "*" in name or name in NODES:
            for key, value in check_parameters(parameters).items():
                if own.setdefault(key, value) != value and key in ours:
                    raise InputError(f"{key} is {own[key]} for one node and {value} for {node}; give it one value")
        elif parameters.keys() <= _SPECS.keys() and (meant := sorted(only_ours.intersection(parameters))):
            raise InputError(f"{meant[0]} is set for {node}, which is none of {', '.join(NODES)}; put it under `/**:`")
    return shared | own
