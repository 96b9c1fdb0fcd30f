"""Follows the trainer's model, whose settings a node takes unless the user gave it others."""

from collections.abc import Callable
from typing import Any

from mil_hand_detection import msg
from mil_hand_detection.config.detector import Config
from mil_hand_detection.errors import InputError
from mil_hand_detection.learning.classifier import Classifier
from mil_hand_detection.nodes.runtime.stage import Stage
from mil_hand_detection.nodes.transport.messages import LATCHED


class ModelTopic:
    """`reconfigure(config)` is called before the node's settings change, and may refuse with `InputError`."""

    def __init__(self, node: Stage, reconfigure: Callable[[Config], None]) -> None:
        self._node, self._reconfigure = node, reconfigure
        self.classifier = node.resumed.classifier() if node.resumed else None
        self.refusal: str | None = None
        """Why the newest model is not in use."""
        node.resumed = None  # Only the trainer needs the whole learner.
        node.create_subscription(msg.Model, "model", self._receive, LATCHED)

    def _receive(self, message: Any) -> None:
        try:
            classifier = Classifier.from_bytes(message.classifier.tobytes())
            config = classifier.config.resumed(self._node.chosen)
            if config != self._node.config:
                self._reconfigure(config)
        except InputError as error:
            self.refusal = f"refused the published model: {error}"
            self._node.refuse(InputError(self.refusal))
            return
        self._node.config, self.classifier, self.refusal = config, classifier, None
