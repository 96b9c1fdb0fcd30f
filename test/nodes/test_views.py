import math

import pytest
from geometry_msgs.msg import PointStamped
from sensor_msgs.msg import CameraInfo, Image, RegionOfInterest
from visualization_msgs.msg import Marker, MarkerArray

from mil_hand_detection.localisation.overlay import GREEN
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


def test_the_ray_allows_for_the_crop_and_the_binning(start, client, camera, scene, model):
    start(["feature_extractor", "hand_localiser"], model_path=model)
    publisher = client.node.create_publisher(CameraInfo, "/camera/camera_info", 1)
    roi = RegionOfInterest(x_offset=100, y_offset=60, width=640, height=480)
    info = CameraInfo(width=1280, height=960, k=K, binning_x=2, binning_y=2, roi=roi)
    found = camera.detection(scene.picture(True))
    with client.listening(MarkerArray, "/mil_hand/markers") as markers:
        camera.show_until(scene.picture(True), lambda: publisher.publish(info) or markers, "a marker")
    tip = markers[-1].markers[0].points[1]
    on_sensor = 2 * found.x + 100.5, 2 * found.y + 60.5
    assert (400 * tip.x / tip.z + 319.5, 400 * tip.y / tip.z + 239.5) == pytest.approx(on_sensor, abs=0.01)
