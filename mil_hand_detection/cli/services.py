"""`mil-hand save`, `load`, `reset` and `learning`: the running trainer's services, with no need for `ros2`."""

import os
from contextlib import closing
from enum import Enum
from typing import Annotated, Any

import typer

from mil_hand_detection.cli import options
from mil_hand_detection.errors import InputError
from mil_hand_detection.nodes import NAMESPACE, require_ros

WAIT_FOR_TRAINER = 10.0

File = Annotated[
    str, typer.Argument(metavar="[FILE]", help="A name or a path in the trainer's model folder. By default its model.")
]


class Switch(Enum):
    on = "on"
    off = "off"


def save(file: File = "", namespace: options.Namespace = NAMESPACE) -> None:
    """Have the running trainer save its model."""
    _call("save_model", namespace, path=_path(file))


def load(file: File = "", namespace: options.Namespace = NAMESPACE) -> None:
    """Have the running trainer load a model. Its own is kept as NAME.previous-N."""
    _call("load_model", namespace, path=_path(file))


def reset(namespace: options.Namespace = NAMESPACE) -> None:
    """Have the running trainer start afresh. Its model is kept as NAME.previous-N."""
    _call("reset_model", namespace)


def learning(switch: Annotated[Switch, typer.Argument()], namespace: options.Namespace = NAMESPACE) -> None:
    """Switch the running trainer's learning on or off. Off outlasts a restart."""
    _call("set_learning", namespace, data=switch is Switch.on)


def _path(file: str) -> str:
    """A path starts from the working directory, as in any command. A bare name is left to the trainer."""
    return os.path.abspath(os.path.expanduser(file)) if os.sep in file else file


def _call(service: str, namespace: str, **request: Any) -> None:
    require_ros()
    from mil_hand_detection.nodes.client import Client
    from mil_hand_detection.nodes.transport.names import checked_name

    checked_name(namespace.strip("/") or "root", "namespace")
    with closing(Client()) as client:
        response = client.call(service, namespace, WAIT_FOR_TRAINER, **request)
    if not response.success:
        raise InputError(response.message)
    print(response.message)
