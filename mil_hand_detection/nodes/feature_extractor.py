"""image -> features"""

from typing import Any

from mil_hand_detection import msg
from mil_hand_detection.config.detector import Config
from mil_hand_detection.errors import InputError
from mil_hand_detection.features import create_extractor
from mil_hand_detection.nodes.runtime.model_topic import ModelTopic
from mil_hand_detection.nodes.runtime.stage import Stage
from mil_hand_detection.nodes.transport.camera import Camera
from mil_hand_detection.nodes.transport.messages import from_bag
from mil_hand_detection.nodes.transport.topics import delivers
from mil_hand_detection.recordings.images import decode_message


class FeatureExtractorNode(Stage):
    """Describes each frame, with the features that the model in its namespace needs."""

    def __init__(self) -> None:
        super().__init__("feature_extractor")
        self._extractor = create_extractor(self.config)
        self._features = self.create_publisher(msg.Features, "features", self.options.queue_size)
        self._camera = Camera(self, self.options.image_topic, self._describe, self.options.queue_size, self.counts)
        self._model = ModelTopic(self, self._follow)

    def tick(self) -> None:
        self._camera.connect()

    def ready(self) -> bool:
        return self._camera.connected and delivers(self, self._features)

    def problem(self) -> str | None:
        return self._model.refusal or self._camera.problem()

    def figures(self) -> dict[str, object]:
        return {"features": self.config.feature_signature, "image_topic": self._camera.topic}

    def _follow(self, config: Config) -> None:
        self._extractor = create_extractor(config)

    def _describe(self, message: Any, stamp: int) -> None:
        try:
            bag = self._extractor(decode_message(message, stamp, self.config.working_size))
        except InputError as error:
            self.refuse(error)
            self.finished(stamp, msg.Progress.BROKEN)
            return
        self._features.publish(from_bag(bag, message.header.frame_id, self.config.feature_signature))
        self.counts["frames"] += 1
        self.finished(stamp)
