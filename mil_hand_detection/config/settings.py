"""Declares a setting once, with its default, range and help, for commands, ROS parameters and docs."""

import difflib
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any, TypeVar

from mil_hand_detection.errors import InputError

T = TypeVar("T")
S = TypeVar("S", bound="Settings")


@dataclass(frozen=True)
class Spec:
    """What is known of one setting. Its type is its default's: bool, int, float, str or a tuple of str."""

    default: Any
    help: str
    limits: tuple[float, float] | None = None
    choices: tuple[str, ...] = ()

    def checked(self, name: str, value: Any) -> Any:
        """`value` in this setting's type, or an error that names the setting."""
        kind = type(self.default)
        if kind is tuple and isinstance(value, str):
            value = tuple(part.strip() for part in value.split(",") if part.strip())
        elif kind is tuple and isinstance(value, list | tuple) and all(isinstance(v, str) for v in value):
            value = tuple(part for part in value if part)
        elif kind is str and isinstance(value, Path):
            value = str(value)
        elif kind is float and type(value) is int:
            value = float(value)
        elif kind is int and isinstance(value, float) and value.is_integer():
            value = int(value)
        elif kind is not tuple and isinstance(value, kind) and (kind is bool or not isinstance(value, bool)):
            value = kind(value)
        else:
            wanted = {bool: "true or false", int: "a whole number", float: "a number", str: "text"}
            raise InputError(f"setting {name} must be {wanted.get(kind, 'a list of text')}, not {value!r}")
        if self.limits and not self.limits[0] <= value <= self.limits[1]:
            raise InputError(f"setting {name} must be from {self.limits[0]} to {self.limits[1]}, not {value}")
        if self.choices and value not in self.choices:
            raise InputError(f"setting {name} must be one of {', '.join(self.choices)}, not {value!r}")
        return value


def check_known(name: str, known: Collection[str]) -> None:
    if name not in known:
        close = difflib.get_close_matches(str(name).lower(), known, 1)
        raise InputError(f"unknown setting {name!r}" + (f"; did you mean {close[0]}?" if close else ""))


def setting(default: T, help: str, limits: tuple[float, float] | None = None, choices: tuple[str, ...] = ()) -> T:
    """A field of a `Settings` dataclass."""
    return field(default=default, metadata={"spec": Spec(default, help, limits, choices)})


@dataclass(frozen=True)
class Settings:
    """Base of frozen dataclasses whose fields are made by `setting`; checks every value."""

    def __post_init__(self) -> None:
        for name, spec in self.specs().items():
            object.__setattr__(self, name, spec.checked(name, getattr(self, name)))

    @classmethod
    def specs(cls) -> dict[str, Spec]:
        return {item.name: item.metadata["spec"] for item in fields(cls)}

    @classmethod
    def accepted(cls) -> dict[str, Spec]:
        """All that a user may give, which can be more than the fields."""
        return cls.specs()

    @classmethod
    def own(cls, given: Mapping[str, Any]) -> dict[str, Any]:
        """The values that are meant for this class, among others."""
        return {name: given[name] for name in cls.accepted() if name in given}

    @classmethod
    def among(cls: type[S], given: Mapping[str, Any]) -> S:
        return cls().updated(cls.own(given))

    def updated(self: S, values: Mapping[str, Any]) -> S:
        """A copy with these values. A misspelt name is an error."""
        for name in values:
            check_known(name, self.specs())
        return replace(self, **values)
