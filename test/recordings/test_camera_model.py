import numpy as np
import pytest

from mil_hand_detection.errors import InputError
from mil_hand_detection.recordings import open_recording
from mil_hand_detection.recordings.camera_model import CameraModel

K = [400.0, 0, 319.5, 0, 420, 239.5, 0, 0, 1]
P = [300.0, 0, 310, -15, 0, 300, 250, 0, 0, 0, 1, 0]
POINT = np.array([0.6, -0.4, 1.0])


def brown(k1, k2, p1, p2, k3, k4=0, k5=0, k6=0):
    (x, y, _), r2 = POINT, POINT[:2] @ POINT[:2]
    gain = np.polyval([k3, k2, k1, 1], r2) / np.polyval([k6, k5, k4, 1], r2)
    return x * gain + 2 * p1 * x * y + p2 * (r2 + 2 * x * x), y * gain + p1 * (r2 + 2 * y * y) + 2 * p2 * x * y


def equidistant(*k):
    angle = np.arctan(radius := np.hypot(*POINT[:2]))
    return POINT[:2] / radius * angle * np.polyval([*k[::-1], 1], angle**2)


@pytest.fixture
def camera(bags):
    def camera(size=(640, 480), model="plumb_bob", d=(), k=K, binning=0, roi=(0, 0, 0, 0), topic="image", kind="mcap"):
        arrays = (np.array(values, float) for values in (d, k, np.eye(3).ravel(), P))
        info = ("sensor_msgs/msg/CameraInfo", 480, 640, model, *arrays, binning, binning, (*roi, False))
        messages = [("/eye/camera_info", 1, 1, info), (f"/eye/{topic}", 1, 1, bags.picture(0))]
        return open_recording(bags.write(kind, messages)).camera_model(size)

    return camera


def sees_point_at(camera, pixel):
    assert camera.pixels(3 * POINT)[0] == pytest.approx(pixel, abs=1e-6)
    assert camera.rays(pixel)[0] == pytest.approx(POINT / np.linalg.norm(POINT), abs=1e-6)


@pytest.mark.parametrize("kind", ["mcap", "ros1"])
@pytest.mark.parametrize(
    ("model", "lens", "d"),
    [
        ("plumb_bob", brown, (-0.35, 0.1, 0.001, 0.002, -0.01)),
        ("rational_polynomial", brown, (0.5, -0.2, 0.001, 0.002, 0.01, 0.8, -0.1, 0.02)),
        ("equidistant", equidistant, (-0.02, 0.01, -0.005, 0.001)),
        ("equidistant", equidistant, (0, 0, 0, 0)),
    ],
)
def test_each_lens_in_ros_1_and_2(camera, kind, model, lens, d):
    sees_point_at(camera(model=model, d=d, kind=kind), np.multiply(lens(*d), (400, 420)) + np.array((319.5, 239.5)))


@pytest.mark.parametrize(
    ("given", "pixel"),
    [
        ({}, (559.5, 71.5)),
        ({"size": (320, 240)}, (279.5, 35.5)),
        ({"size": (320, 240), "binning": 2}, (279.5, 35.5)),
        ({"size": (213, 160), "binning": 3}, (560 / 3 - 0.5, 23.5)),
        ({"size": (320, 240), "roi": (300, 20, 240, 320)}, (259.5, 51.5)),
        ({"size": (160, 120), "roi": (300, 20, 240, 320), "binning": 2}, (129.5, 25.5)),
        ({"topic": "image_rect", "d": (-0.3, 0.1, 0, 0, 0)}, (490, 130)),
    ],
)
def test_pixels_are_those_of_the_delivered_image(camera, given, pixel):
    sees_point_at(camera(**given), pixel)


def test_an_uncalibrated_camera_has_no_model(camera):
    assert camera(k=[0] * 9) is None


def test_an_unknown_lens_is_refused(camera):
    with pytest.raises(InputError, match="not 'double_sphere'"):
        camera(model="double_sphere", d=(0.1, 0.5))


def test_points_behind_and_no_points(camera):
    model = camera()
    assert np.isnan(model.pixels([[0, 0, -1], [1, 0, 0]])).all()
    assert (model.pixels([]).shape, model.rays([]).shape) == ((0, 2), (0, 3))


D = [-0.2, 0.05, 1e-3, 0, 0]
FILES = {
    "camera_calibration": f"image_width: 640\nimage_height: 480\ncamera_matrix:\n  rows: 3\n  cols: 3\n  data: {K}\n"
    f"distortion_model: plumb_bob\ndistortion_coefficients:\n  data: {D}\nprojection_matrix:\n  data: {P}\n",
    "OpenCV": f"%YAML:1.0\n---\nimage_width: 640\nimage_height: 480\ncamera_matrix: !!opencv-matrix\n  data: {K}\n"
    f"distortion_coefficients: !!opencv-matrix\n  data: {D}\n",
    "topic echo": f"height: 480\nwidth: 640\ndistortion_model: plumb_bob\nD: {D}\nK: {K}\nroi:\n  width: 0\n---\n",
}


@pytest.mark.parametrize("text", FILES.values(), ids=FILES)
def test_a_calibration_file(tmp_path, text):
    (tmp_path / "eye.yaml").write_text(text)
    camera = CameraModel.from_yaml(tmp_path / "eye.yaml", (320, 240))
    sees_point_at(camera, np.multiply(brown(*D), (200, 210)) + np.array((159.5, 119.5)))


@pytest.mark.parametrize("text", ["", "[", "a: 1", "camera_matrix: {data: [1, 2]}", "- 1"])
def test_a_file_that_is_no_calibration(tmp_path, text):
    (tmp_path / "eye.yaml").write_text(text)
    with pytest.raises(InputError, match=r"eye\.yaml holds no calibration"):
        CameraModel.from_yaml(tmp_path / "eye.yaml", (320, 240))
