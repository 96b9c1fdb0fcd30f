"""The overlay and the ray to the hand. Each costs nothing while nobody subscribes to it."""

from collections import Counter
from collections.abc import Callable
from typing import Any

import numpy as np
from geometry_msgs.msg import Point
from rclpy.duration import Duration
from rclpy.node import Node
from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import ColorRGBA, Header
from visualization_msgs.msg import Marker, MarkerArray

from mil_hand_detection.config.nodes import NodeOptions
from mil_hand_detection.data import Detection, Size
from mil_hand_detection.errors import InputError
from mil_hand_detection.localisation import overlay
from mil_hand_detection.nodes.transport.camera import Camera
from mil_hand_detection.nodes.transport.compat import Pairs, image_message
from mil_hand_detection.nodes.transport.topics import Following, remapped
from mil_hand_detection.recordings.camera_model import CameraModel
from mil_hand_detection.recordings.images import decode_full
from mil_hand_detection.recordings.topics import info_topic, is_rectified

RAY_LENGTH = 0.5
"""Metres. One camera gives no depth, so this is about an arm's length."""


class Views:
    def __init__(self, node: Node, options: NodeOptions, refuse: Callable[[InputError], None]) -> None:
        self._node, self._refuse = node, refuse
        self._overlay = node.create_publisher(Image, "overlay", 2)
        self._markers = node.create_publisher(MarkerArray, "markers", options.queue_size)
        self._pairs = Pairs(self._draw, 2 * options.queue_size)
        self._camera = Camera(
            node,
            options.image_topic,
            lambda message, stamp: self._pairs.add(0, stamp, message),
            options.queue_size,
            Counter(),
        )
        self._info_source: Following | None = None
        self._info: Any = None

    def connect(self) -> None:
        """Call now and then."""
        self._camera.connect(subscribe=bool(self._overlay.get_subscription_count()))
        if not (self._camera.topic and self._markers.get_subscription_count()):
            return
        if self._info_source is None:
            topic = remapped(self._node, "camera_info") or info_topic(self._camera.topic)
            self._info_source = Following(self._node, CameraInfo, topic, self._take_info, 1)
        self._info_source.follow()

    def problem(self) -> str | None:
        if self._info_source and self._info is None and self._markers.get_subscription_count():
            return f"markers need the camera's calibration, and none has arrived on {self._info_source.topic}"
        return None

    def show(self, detection: Detection, size: Size, header: Header) -> None:
        if self._info is not None and self._markers.get_subscription_count():
            self._markers.publish(MarkerArray(markers=[self._ray(detection, size, header)]))
        if self._camera.connected:
            self._pairs.add(1, detection.stamp, (detection, size, header))

    def _take_info(self, message: Any) -> None:
        self._info = message

    def _ray(self, detection: Detection, size: Size, header: Header) -> Marker:
        marker = Marker(header=header, ns=self._node.get_namespace(), type=Marker.ARROW, action=Marker.DELETE)
        if detection.point and (ray := self._direction(detection.point, size)):
            x, y, z = (RAY_LENGTH * value for value in ray)
            marker.action, marker.points = Marker.ADD, [Point(), Point(x=x, y=y, z=z)]
            marker.scale.x, marker.scale.y, marker.scale.z = 0.005, 0.015, 0.03
            marker.color = ColorRGBA(r=0.2, g=0.9, b=0.2, a=1.0)
            marker.lifetime = Duration(seconds=1).to_msg()
        return marker

    def _direction(self, point: tuple[float, float], size: Size) -> list[float] | None:
        try:
            camera = CameraModel.from_info(self._info, size, is_rectified(self._camera.topic))
        except InputError as error:
            self._refuse(error)
            return None
        return ray.tolist() if camera and np.isfinite(ray := camera.rays(point)[0]).all() else None

    def _draw(self, message: Any, found: tuple[Detection, Size, Header]) -> None:
        detection, size, header = found
        try:
            self._overlay.publish(image_message(overlay.draw(decode_full(message), detection, size), header))
        except InputError as error:
            self._refuse(error)
