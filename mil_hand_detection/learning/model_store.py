"""The trainer's model and its files. Nothing here loses a model, or leaves the model folder."""

import os
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from mil_hand_detection.errors import InputError
from mil_hand_detection.learning.model_file import encode
from mil_hand_detection.learning.model_writing import keep_model, keep_previous, rescue, sole_writer
from mil_hand_detection.learning.trainer import Trainer


def _version(path: Path) -> tuple[int, int] | None:
    status = path.stat() if path.exists() else None
    return (status.st_ino, status.st_mtime_ns) if status else None


def learning_off_file(model: Path) -> Path:
    """While this file exists, a trainer of `model` starts with learning switched off."""
    return model.with_name(f"{model.name}.learning-off")


class ModelStore:
    """`chosen` are the settings that the user gave, which a loaded model must suit. Failures raise `InputError`."""

    def __init__(self, path: Path, folder: Path, trainer: Trainer, chosen: dict[str, Any]) -> None:
        """`trainer` is the model at `path`, if there is one. The caller is that file's `sole_writer`."""
        self.path, self.folder, self.trainer = path, folder, trainer
        self._chosen = chosen
        self._saved: int | None = self.trainer.learned
        """How many frames the model had learned when `path` last held it; `None` if `path` never has."""
        self._version = _version(path)
        """The file at `path` that is ours to replace. Of any other, a copy is kept first."""

    @property
    def unsaved(self) -> bool:
        return self._saved != self.trainer.learned

    def save(self, name: str = "") -> str:
        path = self._inside(name)
        ours = path == self.path and _version(path) == self._version
        with nullcontext() if path == self.path else sole_writer(path):
            kept = None if ours else keep_previous(path)
            self.trainer.save(path)
        if path == self.path:
            self._saved, self._version = self.trainer.learned, _version(path)
        return f"saved {path}" + (f"; what it held before is in {kept}" if kept else "")

    def close(self) -> str:
        """The last save. If `path` cannot be replaced, the model goes elsewhere before the error is raised."""
        try:
            return self.save()
        except InputError as error:
            elsewhere = rescue(self.folder / self.path.name, self.trainer.config, self.trainer.state())
            raise InputError(f"{error}; {elsewhere}") from error

    def load(self, name: str = "", fingerprint: str = "") -> str:
        """`fingerprint` is that of the features that are arriving, if any are."""
        path = self._inside(name)
        trainer = Trainer.load(path, self._chosen)
        saved = trainer.config
        if saved.feature_signature != (running := self.trainer.config.feature_signature):
            raise InputError(
                f"{path} needs {saved.feature_signature} features, but the nodes run {running}; "
                "start them with it as model_path"
            )
        if fingerprint and trainer.fingerprint not in ("", fingerprint):
            raise InputError(f"{path} learned from other weights ({saved.weights}) than the extractor runs")
        note = self._replace(trainer)
        if path == self.path:
            self._version = _version(path)
        else:
            self._saved = None
        return f"loaded {path}{note}"

    def reset(self) -> str:
        """The file at `path` stays until the new model has learned something."""
        return f"the model is empty{self._replace(Trainer(self.trainer.config))}"

    def _replace(self, trainer: Trainer) -> str:
        """Put the running model in a file that no save will touch, then run `trainer`."""
        note = f"; the previous model is in {self._keep()}" if self.trainer.learned else ""
        self.trainer = trainer
        self._saved = self.trainer.learned
        return note

    def _keep(self) -> Path:
        return keep_model(self.folder / self.path.name, encode(self.trainer.config, self.trainer.state()))

    def _inside(self, name: str) -> Path:
        """The file that a service names. Symbolic links are followed before it is judged."""
        if not name:
            return self.path
        try:
            path = Path(os.path.realpath(self.folder / Path(name).expanduser()))
            _version(path)
        except (OSError, RuntimeError, ValueError) as error:
            raise InputError(f"{name!r:.200} cannot be a file: {error}") from error
        if path == Path(os.path.realpath(self.path)):
            return self.path
        if Path(os.path.realpath(self.folder)) not in path.parents:
            raise InputError(f"{name} is not inside the model folder {self.folder}")
        return path
