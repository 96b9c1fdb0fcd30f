"""ROS's rule for the names of topics and namespaces, checked before rclpy can raise about it."""

import re

from mil_hand_detection.errors import InputError


def is_name(name: str) -> bool:
    return bool(re.fullmatch(r"(~?/)?[A-Za-z_]\w*(/[A-Za-z_]\w*)*", name, re.ASCII))


def checked_name(name: str, what: str) -> str:
    if not is_name(name):
        raise InputError(f"{name!r} cannot be a {what}: use letters, digits and _, with / between the parts")
    return name


def full_name(namespace: str, name: str) -> str:
    """Users write a namespace with or without its slashes."""
    return "/" + f"{namespace.strip('/')}/{name}".lstrip("/")
