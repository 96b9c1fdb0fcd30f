"""Writes a command's files so that neither a slip of the hand nor a failure loses anything."""

import os
import tempfile
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import BinaryIO

from mil_hand_detection.errors import InputError
from mil_hand_detection.files import keep_copy, replacing


def check_output(path: Path, inputs: Iterable[Path | None], replaceable: Callable[[Path], bool] | bool) -> None:
    """Refuse, before any long work, a file that cannot be written or must not be replaced."""
    if path.is_dir():
        raise InputError(f"{path} is a folder; give the name of a file")
    if _is_stream(path):
        return
    target = path.resolve()
    suspects = (other for other in inputs if other and (other.name == target.name or other.is_symlink()))
    if any(other.resolve() == target for other in suspects):
        raise InputError(f"{path} is another of this command's files; choose a different name")
    if not target.parent.is_dir():
        raise InputError(f"cannot write {path}: there is no folder {path.parent}")
    if (
        target.exists()
        and target.stat().st_size
        and not (replaceable(target) if callable(replaceable) else replaceable)
    ):
        raise InputError(f"{path} exists and this command did not write it; choose another name or give --overwrite")
    try:
        tempfile.TemporaryFile(dir=target.parent).close()
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from error
    if target.exists() and not os.access(target, os.W_OK):
        raise InputError(f"cannot write {path}: it is read-only")


def make_folder(path: Path) -> None:
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot make the folder {path}: {error.strerror}") from error


def begins_with(*texts: str) -> Callable[[Path], bool]:
    """Tells a file that we wrote, which begins with one of these, from a user's own."""

    def test(path: Path) -> bool:
        with path.open("rb") as file:
            return file.read(max(map(len, texts))).startswith(tuple(text.encode() for text in texts))

    return test


def keep_unless(path: Path, content: bytes) -> Path | None:
    """Copy `a.csv` to `a.previous-1.csv`, or the next free number, unless it is empty or holds `content`."""
    if _is_stream(path) or not path.exists() or (earlier := path.read_bytes()) in (b"", content):
        return None
    return keep_copy(path, earlier)


def writing(path: Path) -> AbstractContextManager[BinaryIO]:
    """A stream whose bytes take the place of `path` only if the block succeeds."""
    return path.open("ab") if _is_stream(path) else replacing(path.resolve(), like=path.resolve())


def _is_stream(path: Path) -> bool:
    """Such as /dev/stdout or a named pipe, which is written where it is."""
    return path.exists() and (not path.is_file() or path.absolute().parent in (Path("/dev"), Path("/dev/fd")))
