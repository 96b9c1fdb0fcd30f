"""Saves a pass of training, and finds where an unfinished one left off."""

import hashlib
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from mil_hand_detection.config import Config
from mil_hand_detection.errors import InputError
from mil_hand_detection.learning.model_file import Bookmark, check_replaceable, load_model, read_bookmark, save_model
from mil_hand_detection.learning.model_writing import keep_previous, rescue
from mil_hand_detection.offline.training import Training
from mil_hand_detection.pipeline import HandDetector


def identify(files: Iterable[Path], *choices: object) -> str:
    """Equal for two passes that read the same, unchanged files with the same `choices`."""
    versions = [(file.resolve(), (status := file.stat()).st_size, status.st_mtime_ns) for file in files]
    return hashlib.sha256(ascii([versions, choices]).encode()).hexdigest()


class TrainingFiles:
    """`model`, and `NAME.checkpoint.mil` beside it while a pass through `inputs` is unfinished."""

    def __init__(self, model: Path, inputs: str, warn: Callable[[str], None]) -> None:
        self.model, self.checkpoint = model, model.with_stem(f"{model.stem}.checkpoint")
        self._inputs, self._warn = inputs, warn
        self._owns_checkpoint = False
        self.kept: Path | None = None
        """The copy of the model that was replaced."""

    def start(self, settings: Mapping[str, Any], resume: bool, overwrite: bool) -> tuple[HandDetector, int]:
        """The detector to train, and the frames that it has already been through."""
        model, checkpoint = self.model, self.checkpoint
        check_replaceable(model)
        check_replaceable(checkpoint)
        if model.exists() and not (resume or overwrite):
            raise InputError(f"{model} exists; give --resume to go on learning or --overwrite to start again")
        if checkpoint.exists() and not overwrite:
            is_latest = not model.exists() or model.stat().st_mtime_ns < checkpoint.stat().st_mtime_ns
            done = self._done(checkpoint, settings, resume) if is_latest else 0
            if done or (resume and not model.exists()):
                self._owns_checkpoint = True
                self._warn(f"going on from {checkpoint}, which an unfinished pass left")
                return HandDetector.load(checkpoint, **settings), done
        if resume:
            return HandDetector.load(model, **settings), self._done(model, settings, resume)
        return HandDetector(Config.among(settings)), 0

    def run(self, training: Training, stopped: Callable[[], object], period: float) -> None:
        """Train, with a checkpoint every `period` seconds, and save. Nothing is written that `training` refuses."""
        failed = False
        for _ in training.run(stopped, period):
            try:
                self._save(training, self._write_checkpoint)
            except InputError as error:
                if not failed:
                    self._warn(f"going on without a checkpoint: {error}")
                failed = True
        if refusal := self._save(training, self._write_model):
            raise InputError(refusal if training.complete else f"stopped, and saved nothing; {refusal}")

    def _save(self, training: Training, write: Callable[[HandDetector, Bookmark | None], None]) -> str | None:
        if not (refusal := training.refusal()):
            write(training.detector, None if training.complete else Bookmark(self._inputs, training.done))
        return refusal

    def _write_checkpoint(self, detector: HandDetector, bookmark: Bookmark | None) -> None:
        if not self._owns_checkpoint and (kept := keep_previous(self.checkpoint)):
            self._warn(f"the checkpoint of another pass is now {kept}")
        save_model(self.checkpoint, detector.config, detector.trainer.state(), bookmark)
        self._owns_checkpoint = True

    def _write_model(self, detector: HandDetector, bookmark: Bookmark | None) -> None:
        contents = detector.config, detector.trainer.state(), bookmark
        try:
            self.kept = keep_previous(self.model)
            save_model(self.model, *contents)
        except InputError as error:
            raise InputError(f"{error}; {rescue(self.model, *contents)}") from error
        if self._owns_checkpoint:
            self.checkpoint.unlink(missing_ok=True)

    def _done(self, path: Path, settings: Mapping[str, Any], resume: bool) -> int:
        """The frames of this pass that the model at `path` has been through."""
        bookmark = read_bookmark(path)
        if not bookmark or bookmark.inputs != self._inputs:
            return 0
        saved, _ = load_model(path)
        return bookmark.frames if saved == (saved if resume else Config()).updated(settings) else 0
