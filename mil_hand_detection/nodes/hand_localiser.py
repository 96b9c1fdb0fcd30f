"""features + model -> detection, hand_point, overlay, markers"""

import math
import time
from typing import Any

from geometry_msgs.msg import Point, PointStamped

from mil_hand_detection import msg
from mil_hand_detection.config.detector import Config
from mil_hand_detection.localisation.point import Localiser
from mil_hand_detection.nodes.runtime.model_topic import ModelTopic
from mil_hand_detection.nodes.runtime.stage import Stage
from mil_hand_detection.nodes.transport.messages import from_detection, to_bag
from mil_hand_detection.nodes.transport.topics import Drops, Info, delivers
from mil_hand_detection.nodes.transport.views import Views
from mil_hand_detection.recordings.stamps import header_stamp

DETECTION_QUEUE = 256


class HandLocaliserNode(Stage):
    """Finds the hand in each frame, with the trainer's newest model or else the one in `model_path`."""

    def __init__(self) -> None:
        super().__init__("hand_localiser")
        self._localiser = Localiser(self.config)
        self._drops, self._heard = Drops(self.counts), -math.inf
        self.counts["present"] = 0
        self._detections = self.create_publisher(msg.Detection, "detection", DETECTION_QUEUE)
        self._points = self.create_publisher(PointStamped, "hand_point", DETECTION_QUEUE)
        self._views = Views(self, self.options, self.refuse)
        self._model = ModelTopic(self, self._follow)
        self._features = self.create_subscription(msg.Features, "features", self._detect, self.options.queue_size)

    def tick(self) -> None:
        self._views.connect()

    def ready(self) -> bool:
        has_model = self._model.classifier is not None or self._model.refusal or not self.count_publishers("model")
        return bool(has_model and self._features.get_publisher_count()) and delivers(self, self._detections)

    def problem(self) -> str | None:
        if self._model.refusal:
            return self._model.refusal
        if self._model.classifier is None:
            return "there is no model: no trainer has published one, and model_path names no file"
        if time.monotonic() - self._heard > 2:
            return f"no features are arriving on {self._features.topic_name}"
        return self._views.problem() if self._model.classifier.trained else "the model is not trained yet"

    def figures(self) -> dict[str, object]:
        return {"trained": bool(self._model.classifier and self._model.classifier.trained)}

    def _follow(self, config: Config) -> None:
        self._localiser = Localiser(config)

    def _detect(self, message: Any, info: Info) -> None:
        self._heard = time.monotonic()
        self._drops.note(info)
        classifier = self._model.classifier
        try:
            bag = to_bag(message, classifier.config if classifier else None)
            detection = self._localiser(bag, classifier)
        except ValueError as error:
            self.refuse(error)
        else:
            result = from_detection(detection, message.header)
            self._detections.publish(result)
            if detection.present:
                self._points.publish(PointStamped(header=message.header, point=Point(x=result.x, y=result.y)))
            self.counts.update(frames=1, present=int(detection.present))
            self._views.show(detection, bag.size, message.header)
        self.finished(header_stamp(message))
