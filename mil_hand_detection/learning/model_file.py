"""The model file: the whole learner and its settings, as safetensors with a version and a checksum.

The header's metadata has one entry, `mil_hand_detection`, a JSON object of `version`, `config` and `sha256`,
with a `bookmark` if its pass of training is unfinished.
Reading runs no code from the file, and equal models give equal bytes.
"""

import hashlib
import json
import os
import stat
from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.numpy import load, save

from mil_hand_detection.config.detector import Config
from mil_hand_detection.errors import InputError
from mil_hand_detection.files import replacing

State = dict[str, NDArray[Any]]
AnyPath = str | os.PathLike[str]

FORMAT_VERSION = 1
MAX_BYTES = 2**30
MAX_HEADER_BYTES = 2**20
KEY = "mil_hand_detection"


class Bookmark(NamedTuple):
    """How far an unfinished pass has come, and a digest of what it reads."""

    inputs: str
    frames: int


def save_model(path: AnyPath, config: Config, state: State, bookmark: Bookmark | None = None) -> None:
    """Write the model atomically, through a symbolic link if `path` is one. Only a readable model is replaced."""
    data = encode(config, state, bookmark)
    target = Path(os.path.realpath(path))
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with replacing(target, like=target) as stream:
            check_replaceable(path)
            stream.write(data)
    except OSError as error:
        raise InputError(f"cannot save the model to {path}: {error.strerror}") from error


def check_replaceable(path: AnyPath) -> None:
    """Raise `InputError` if there is something at `path` that `save_model` would refuse to replace."""
    if os.path.lexists(os.path.realpath(path)):
        try:
            load_model(path)
        except InputError as error:
            raise InputError(f"{error}; it is left as it is, so move it or save under another name") from error
        if not (os.access(path, os.W_OK) and os.stat(path).st_mode & 0o222):  # root may write anything
            raise InputError(f"cannot save the model to {path}: the file is read-only")


def load_model(path: AnyPath) -> tuple[Config, State]:
    """The settings and the learner's state. Settings that the file lacks take their defaults."""
    return _decode(_read(path), path)


def is_model(path: AnyPath) -> bool:
    """Whether the file says that it is a model. It may still be damaged or newer; `load_model` tells."""
    try:
        _description(_read(path, 8 + MAX_HEADER_BYTES), path)
    except InputError:
        return False
    return True


def read_bookmark(path: AnyPath) -> Bookmark | None:
    match _description(_read(path, 8 + MAX_HEADER_BYTES), path).get("bookmark"):
        case [str(inputs), int(frames)]:
            return Bookmark(inputs, frames)
    return None


def _checksum(settings: object, state: State) -> str:
    layout = {name: (array.dtype.str, array.shape) for name, array in state.items()}
    digest = hashlib.sha256(json.dumps([settings, layout], sort_keys=True).encode())
    for name in sorted(state):
        digest.update(state[name].data)
    return digest.hexdigest()


def encode(config: Config, state: State, bookmark: Bookmark | None = None) -> bytes:
    settings, arrays = asdict(config), {name: np.asarray(array, order="C") for name, array in state.items()}
    description = {"version": FORMAT_VERSION, "config": settings, "sha256": _checksum(settings, arrays)}
    data = save(arrays, {KEY: json.dumps(description | ({"bookmark": bookmark} if bookmark else {}), sort_keys=True)})
    if len(data) > MAX_BYTES:
        raise InputError(f"the model would be larger than the limit of {MAX_BYTES >> 20} MiB")
    return data


def _read(path: AnyPath, count: int = -1) -> bytes:
    try:
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode):
            raise InputError(f"{path} is not a model: it is not a regular file")
        if status.st_size > MAX_BYTES:
            raise InputError(f"{path} is larger than a model can be ({MAX_BYTES >> 20} MiB)")
        with open(path, "rb") as stream:
            return stream.read(count)
    except OSError as error:
        raise InputError(f"cannot read the model {path}: {error.strerror}") from error


def _description(data: bytes, path: AnyPath) -> dict[str, Any]:
    """Our entry in the header. The safetensors library gives metadata only for a file that is whole."""
    length = min(int.from_bytes(data[:8], "little"), MAX_HEADER_BYTES)
    try:
        return dict(json.loads(json.loads(data[8 : 8 + length])["__metadata__"][KEY]))
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise InputError(f"{path} is not a mil-hand model, or its beginning is damaged") from error


def _decode(data: bytes, path: AnyPath) -> tuple[Config, State]:
    description = _description(data, path)
    version, settings = description.get("version"), description.get("config")
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise InputError(
            f"{path} is a newer model (format {version}; this program reads {FORMAT_VERSION}): "
            "update mil_hand_detection"
        )
    try:
        state = load(data)
    except (SafetensorError, KeyError, ValueError) as error:
        raise InputError(f"{path} is damaged or cut short ({error})") from error
    if version != FORMAT_VERSION or not isinstance(settings, dict):
        raise InputError(f"{path} is damaged: its version or settings are missing")
    if description.get("sha256") != _checksum(settings, state):
        raise InputError(f"{path} is damaged: its checksum does not match")
    try:
        return Config().updated(settings), state
    except InputError as error:
        raise InputError(f"{path} has settings that this program cannot use, perhaps newer ones: {error}") from error
