"""What every writer of a model file shares: the lock, copies of what it replaces, and other places to save in."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from mil_hand_detection.config.detector import Config
from mil_hand_detection.errors import InputError
from mil_hand_detection.files import keep_copy, locked
from mil_hand_detection.learning.model_file import Bookmark, State, encode, load_model

MEMORY_FOLDER = "/dev/shm"


@contextmanager
def sole_writer(path: Path) -> Iterator[None]:
    """Refuses if another command or node writes this model, under any of its names. Readers need no lock."""
    target = Path(os.path.realpath(path))
    with ExitStack() as stack:
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            stack.enter_context(locked(target))
        except BlockingIOError:
            raise InputError(
                f"{path} is in use by another `mil-hand train`, `run` or trainer node; stop that, or name another model"
            ) from None
        except OSError:  # A model in a read-only folder can still be run. Each save reports its own failure.
            pass
        yield


def keep_previous(path: Path) -> Path | None:
    """Copy the model at `path` to a `.previous-N` file. `None` if there is no such file."""
    if not os.path.exists(path):
        return None
    load_model(path)
    return keep_model(path, path.read_bytes())


def keep_model(path: Path, data: bytes) -> Path:
    """Write an encoded model as a `.previous-N` file of `path`, where nothing replaces it."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        return keep_copy(path, data)
    except OSError as error:
        raise InputError(f"cannot save a copy of the model beside {path}: {error.strerror}") from error


def rescue(path: Path, config: Config, state: State, bookmark: Bookmark | None = None) -> str:
    """Save a model that cannot go to `path` beside it, in the temporary folder or in memory. Says where it is."""
    data = encode(config, state, bookmark)
    with suppress(InputError):
        return f"the model is in {keep_model(path, data)}"
    for folder in (None, MEMORY_FOLDER):
        with suppress(OSError), ExitStack() as undo:
            descriptor, name = tempfile.mkstemp(".mil", "mil-hand-", folder)
            undo.callback(os.unlink, name)
            with open(descriptor, "wb") as stream:
                stream.write(data)
            undo.pop_all()
            return f"move the model to a disk with room before you log out: it is in {name}"
    return "no other folder has room for it either"
