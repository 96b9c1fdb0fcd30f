import math

import cv2
import numpy as np
import pytest
from geometry_msgs.msg import PointStamped
from sensor_msgs.msg import CameraInfo, Image
from visualization_msgs.msg import Marker, MarkerArray

from mil_hand_detection.localisation.overlay import GREEN
from mil_hand_detection.nodes.transport.views import direction
from mil_hand_detection.recordings.images import decode_full

pytestmark = pytest.mark.ros
K = [400.0, 0.0, 319.5, 0.0, 400.0, 239.5, 0.0, 0.0, 1.0]


def test_point_overlay_and_ray(start, client, camera, scene, model):
    start(["feature_extractor", "hand_localiser"], model_path=model)
    info = client.node.create_publisher(CameraInfo, "/camera/camera_info", 1)
    found = camera.detection(scene.picture(True))
    assert camera.publisher.get_subscription_count() == 1, "with no overlay wanted, only the extractor reads images"
    with (
        client.listening(Image, "/mil_hand/overlay", 5) as overlays,
        client.listening(MarkerArray, "/mil_hand/markers") as markers,
        client.listening(PointStamped, "/mil_hand/hand_point") as points,
    ):

        def all_three():
            info.publish(CameraInfo(width=640, height=480, k=K))
            return overlays and markers and points

        camera.show_until(scene.picture(True), all_three, "an overlay, a marker and a point")
        assert (points[-1].point.x, points[-1].point.y, points[-1].header.frame_id) == (found.x, found.y, "eye")
        assert tuple(decode_full(overlays[-1])[round(found.y), round(found.x)]) == GREEN
        (ray,) = markers[-1].markers
        tip = ray.points[1]
        assert ray.header.frame_id == "eye"
        assert (tip.x / tip.z, tip.y / tip.z) == pytest.approx(((found.x - 159.5) / 200, (found.y - 119.5) / 200), 1e-3)

        camera.show_until(scene.picture(), lambda: markers[-1].markers[0].action == Marker.DELETE, "a deletion")
        absent = camera.detection(scene.picture())
        assert math.isnan(absent.x)
        assert absent.header not in [point.header for point in points]
    client.until(lambda: camera.publisher.get_subscription_count() == 1, "the localiser to let go of the camera")


def test_the_calibration_is_found_from_the_root_namespace(start, client, camera, scene, model):
    start(["feature_extractor", "hand_localiser"], "/", model_path=model)
    info = client.node.create_publisher(CameraInfo, "/camera/camera_info", 1)
    with client.listening(MarkerArray, "/markers") as markers:
        camera.show_until(scene.picture(True), lambda: info.publish(CameraInfo(k=K)) or markers, "a marker")
    assert markers[-1].markers[0].action == Marker.ADD


@pytest.mark.parametrize("model_name", ["plumb_bob", "equidistant"])
def test_the_ray_undoes_the_lens(model_name):
    ray, lens, zero = np.array([[[0.3, -0.2, 1.0]]]), np.array([-0.2, 0.05, 0.001, 0.002]), np.zeros(3)
    project = cv2.fisheye.projectPoints if model_name == "equidistant" else cv2.projectPoints
    pixel = tuple(project(ray, zero, zero, np.reshape(K, (3, 3)), lens)[0].ravel())
    info = CameraInfo(width=640, height=480, k=K, d=lens.tolist(), distortion_model=model_name)
    assert direction(info, pixel, (640, 480), False) == pytest.approx(ray.ravel() / np.linalg.norm(ray), abs=1e-3)


def test_an_uncalibrated_camera_has_no_ray():
    assert direction(CameraInfo(), (1.0, 1.0), (640, 480), False) is None
