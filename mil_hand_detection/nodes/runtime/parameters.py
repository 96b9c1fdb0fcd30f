"""Makes ROS parameters out of `Settings`."""

from collections.abc import Mapping
from typing import Any, TypeVar

from rcl_interfaces.msg import FloatingPointRange, IntegerRange, ParameterDescriptor
from rclpy.node import Node

from mil_hand_detection.config.file import check_parameters
from mil_hand_detection.config.settings import Settings, Spec

S = TypeVar("S", bound=Settings)


def given(node: Node, specs: Mapping[str, Spec]) -> dict[str, Any]:
    """What the user gave this node of `specs`, checked. A name that no node of ours knows is an error."""
    # rclpy shows overrides only by declaring them, which would lose the difference between given and default.
    overrides = node._parameter_overrides
    # An empty list has no type, so ROS hands it over as a parameter that is not set.
    values: dict[str, Any] = {name: [] if item.value is None else item.value for name, item in overrides.items()}
    own = {name: specs[name].checked(name, values.pop(name)) for name in list(values) if name in specs}
    check_parameters({name: value for name, value in values.items() if not node.has_parameter(name)})
    return own


def declare_one(node: Node, name: str, spec: Spec, value: Any) -> None:
    """A read-only parameter with its description and range."""
    descriptor = ParameterDescriptor(description=spec.help, read_only=True)
    if spec.choices:
        descriptor.additional_constraints = f"One of {', '.join(spec.choices)}."
    if spec.limits and isinstance(value, int):
        descriptor.integer_range = [IntegerRange(from_value=int(spec.limits[0]), to_value=int(spec.limits[1]))]
    elif spec.limits:
        low, high = map(float, spec.limits)
        descriptor.floating_point_range = [FloatingPointRange(from_value=low, to_value=high)]
    typed = (list(value) or [""]) if isinstance(value, tuple) else value
    node.declare_parameter(name, typed, descriptor, ignore_override=True)


def declare(node: Node, defaults: S) -> S:
    """Declare every setting as a parameter of the node. Returns `defaults` with the user's values on top."""
    settings = defaults.updated(given(node, defaults.specs()))
    for name, spec in settings.specs().items():
        declare_one(node, name, spec, getattr(settings, name))
    return settings
