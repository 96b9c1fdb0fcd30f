"""features + label -> model"""

import math
import time
from array import array
from collections import deque
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path
from typing import Any

from std_msgs.msg import Header
from std_srvs.srv import SetBool, Trigger

from mil_hand_detection import msg, srv
from mil_hand_detection.config.nodes import NodeOptions, model_path
from mil_hand_detection.data import SECOND, Bag, Label
from mil_hand_detection.errors import InputError
from mil_hand_detection.learning.model_store import ModelStore, learning_off_file
from mil_hand_detection.learning.model_writing import sole_writer
from mil_hand_detection.learning.pairing import Pairing
from mil_hand_detection.learning.trainer import Trainer
from mil_hand_detection.nodes.runtime.stage import Stage
from mil_hand_detection.nodes.transport.messages import LABEL_QUEUE, LATCHED, to_bag, to_label
from mil_hand_detection.nodes.transport.topics import Drops, Info
from mil_hand_detection.recordings.stamps import header_stamp

SAVE_QUEUE = 100
"""Bags that may wait at least, so that none is dropped while the model is being saved."""
STRAYS = 20
"""So many labels in a row that meet no frame are a fault. Fewer may be those of dropped frames."""
SWITCHED_OFF = "learning is switched off; set_learning or `mil-hand learning on` switches it on"


class MilTrainerNode(Stage):
    """Learns from the labelled frames, publishes the strong classifier, and looks after the model's file."""

    def __init__(self) -> None:
        self._lock = ExitStack()
        super().__init__("mil_trainer")
        self._store = ModelStore(
            self.model_file(), self.options.folder, self.resumed or Trainer(self.config), self.chosen
        )
        self.get_logger().info(f"{'resumed' if self.resumed else 'a new model, to be saved as'} {self._store.path}")
        self.resumed = None
        self._learning = self.options.learning and not learning_off_file(self._store.path).exists()
        self._held: deque[tuple[int, int, Label]] = deque(maxlen=64)
        """Labels that came with no stamp, each with when it began and when it ends."""
        self._drops = Drops(self.counts)
        self._pairing: Pairing[Bag] = Pairing()
        self._strays = 0
        """Sure labels in a row that have met no frame."""
        self._heard, self._fingerprint = -math.inf, ""

        self._model = self.create_publisher(msg.Model, "model", LATCHED)
        self._publish()
        depth = max(SAVE_QUEUE, self.options.queue_size)
        self._features = self.create_subscription(msg.Features, "features", self._take_features, depth)
        self.create_subscription(msg.Label, "label", self._take_label, LABEL_QUEUE)
        self._serve(srv.SaveModel, "save_model", lambda request: self._store.save(request.path))
        self._serve(srv.LoadModel, "load_model", lambda request: self._store.load(request.path, self._fingerprint))
        self._serve(Trigger, "reset_model", lambda _: self._store.reset())
        self._serve(SetBool, "set_learning", self._set_learning)
        self._serve(srv.SetLabel, "set_label", self._set_label)
        if self.options.autosave:
            self.every(self.options.autosave, self._autosave)

    def model_file(self) -> Path:
        given = asdict(self.options) | {"use_sim_time": self.get_parameter("use_sim_time").value}
        return model_path(given, self.get_namespace())

    def resume(self, path: Path | None) -> Trainer | None:
        self._lock.enter_context(sole_writer(self.model_file()))
        return super().resume(path)

    def tick(self) -> None:
        if self._published != self._store.trainer.learned:
            self._publish()

    def ready(self) -> bool:
        return bool(self._features.get_publisher_count())

    def problem(self) -> str | None:
        trainer = self._store.trainer
        if not self._learning:
            return SWITCHED_OFF
        if time.monotonic() - self._heard > 2:
            return f"no features are arriving on {self._features.topic_name}"
        if not (self._strays or trainer.learned):
            return "no label has taught it anything yet; the self_labeller's report says why"
        if self._strays > STRAYS:
            return "the labels' stamps match no frame; copy the image's header, or leave the stamp at zero"
        if not trainer.trained:
            return "the model is not trained yet: it needs more frames with the target, or without it"
        return None

    def figures(self) -> dict[str, object]:
        trainer = self._store.trainer
        return {
            "positives": trainer.positives,
            "negatives": trainer.negatives,
            "unmatched_labels": self._pairing.unmatched,
            "running_error": "unknown" if trainer.running_error is None else f"{trainer.running_error:.3f}",
            "learning": self._learning,
            "model_path": self._store.path,
            "unsaved": self._store.unsaved,
        }

    def destroy_node(self) -> None:
        try:
            if self._store.unsaved:
                self.get_logger().info(self._store.close())
        finally:
            self._lock.close()
            super().destroy_node()

    def _take_features(self, message: Any, info: Info) -> None:
        self._heard, self._fingerprint = time.monotonic(), message.fingerprint
        self._drops.note(info)
        trainer = self._store.trainer
        try:
            if self._learning:
                bag = to_bag(message, trainer.config)
                bag.check(trainer.fingerprint)
                held = self._held_at(info["received_timestamp"] or time.time_ns())
                self._train([(bag, held)] if held else self._pairing.add_frame(bag.stamp, bag, bag.nbytes))
            self.counts["frames"] += 1
        except ValueError as error:
            self.refuse(error)
        self.finished(header_stamp(message))

    def _take_label(self, message: Any, info: Info) -> None:
        try:
            label = to_label(message)
            if not label.stamp:
                self._hold(label, self.options.label_hold, info["received_timestamp"] or time.time_ns())
            elif self._learning:
                self._strays += label.present is not None
                self._train(self._pairing.add_label(label))
        except ValueError as error:
            self.refuse(error)
        self.finished(header_stamp(message), msg.Progress.LABEL)

    def _train(self, pairs: list[tuple[Bag, Label]]) -> None:
        for bag, label in pairs:
            self._strays = 0
            self._store.trainer.learn(bag, label)

    def _hold(self, label: Label, seconds: float, start: int) -> None:
        self._held.append((start, start + round(seconds * SECOND), label))

    def _held_at(self, moment: int) -> Label | None:
        """What a person last said before a bag arrived, if it still held. The bag may have waited since."""
        for start, end, label in reversed(self._held):
            if start <= moment:
                return label if moment < end else None
        return None

    def _set_label(self, request: Any) -> str:
        if not self._learning:
            raise InputError(SWITCHED_OFF)
        seconds = NodeOptions.specs()["label_hold"].checked("seconds", request.seconds or self.options.label_hold)
        self._hold(Label(0, request.present), seconds, time.time_ns())
        return f"the target counts as {'present' if request.present else 'absent'} for {seconds:g} s"

    def _set_learning(self, request: Any) -> str:
        self._learning, marker = request.data, learning_off_file(self._store.path)
        answer = f"learning is {'on' if self._learning else 'off'}"
        try:
            if not self._learning:
                marker.touch()
            elif marker.exists():
                marker.unlink()
        except OSError as error:
            return f"{answer}, but only until the trainer restarts: {marker}: {error.strerror}"
        return answer

    def _serve(self, kind: Any, name: str, action: Callable[[Any], str]) -> None:
        def answer(request: Any, response: Any) -> Any:
            trainer = self._store.trainer
            try:
                response.success, response.message = True, action(request)
            except (InputError, OSError) as error:
                response.success, response.message = False, str(error)
                self.get_logger().error(f"{name}: {error}")
            else:
                self.get_logger().info(response.message)
                if self._store.trainer is not trainer:  # Another model must not learn from the frames before it.
                    self._pairing, self._strays = Pairing(), 0
                self._publish()
            return response

        self.create_service(kind, name, answer)

    def _autosave(self) -> None:
        try:
            if self._store.unsaved:
                self.get_logger().debug(self._store.save())
        except (InputError, OSError) as error:
            self.fail(f"autosave failed: {error}")

    def _publish(self) -> None:
        trainer = self._store.trainer
        self._published = self._store.trainer.learned
        self._model.publish(
            msg.Model(
                header=Header(stamp=self.get_clock().now().to_msg()),
                positives=trainer.positives,
                negatives=trainer.negatives,
                classifier=array("B", trainer.classifier().to_bytes()),
            )
        )
