"""A calibrated camera: from the pixels of the image that it delivers to rays, and back."""

import re
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from mil_hand_detection.data import Size
from mil_hand_detection.errors import InputError

Doubles = NDArray[np.float64]

_FISHEYE = ("equidistant", "fisheye", "kannala brandt4")
_BROWN = ("", "plumb_bob", "rational_polynomial", "radtan", "brown conrady")
_REFINEMENTS = 8
"""OpenCV stops undistorting after five steps, which in the corners of a wide lens leaves several pixels."""
_YAML_KEYS = {
    "k": "camera_matrix",
    "d": "distortion_coefficients",
    "p": "projection_matrix",
    "width": "image_width",
    "height": "image_height",
}


@dataclass(frozen=True, eq=False)
class CameraModel:
    """`matrix` is for the delivered image, of `size`. Rays are in the optical frame: x right, y down, z ahead.

    Those of a rectified image are in the rectified frame, as in ROS's image_geometry.

    >>> camera = CameraModel(np.array([[100.0, 0, 50], [0, 100, 40], [0, 0, 1]]), (101, 81))
    >>> camera.pixels(camera.rays([[75, 40]])).round().tolist()
    [[75.0, 40.0]]
    """

    matrix: Doubles
    size: Size
    distortion: tuple[float, ...] = ()
    """In OpenCV's order."""
    fisheye: bool = False

    @classmethod
    def from_info(cls, info: Any, size: Size, rectified: bool = False) -> "CameraModel | None":
        """From a CameraInfo of ROS 1 or 2; None if it says that the camera is not calibrated.

        The image is the `roi`, binned. If that does not come to `size`, it is taken to have been resized as well.
        """
        lens, projection = calibration(info, "k"), calibration(info, "p")
        rectifies = rectified and len(projection) == 12 and projection[0] > 0
        matrix = np.reshape(projection, (3, 4))[:, :3] if rectifies else np.reshape(lens, (3, 3))
        if not (np.isfinite(matrix).all() and matrix[0, 0] > 0 and matrix[1, 1] > 0):
            return None
        binning = np.maximum((info.binning_x, info.binning_y), 1)
        full = np.array((info.width, info.height)) if info.width and info.height else binning * size
        crop = np.array((info.roi.width or full[0], info.roi.height or full[1]))
        scale = 1 / binning if tuple(crop // binning) == size else size / crop
        shift = (0.5 - np.array((info.roi.x_offset, info.roi.y_offset))) * scale - 0.5
        matrix = np.array([[scale[0], 0, shift[0]], [0, scale[1], shift[1]], [0, 0, 1]]) @ matrix
        if rectified:
            return cls(matrix, size)
        model, distortion = info.distortion_model.lower(), tuple(calibration(info, "d"))
        if model not in _FISHEYE + _BROWN and any(distortion):
            known = "plumb_bob, rational_polynomial or equidistant"
            raise InputError(f"the distortion model must be {known}, not {info.distortion_model!r:.40}")
        return cls(matrix, size, distortion, model in _FISHEYE)

    @classmethod
    def from_yaml(cls, path: Path, size: Size, rectified: bool = False) -> "CameraModel":
        """From the file of camera_calibration or OpenCV, or from what `ros2 topic echo` prints of a CameraInfo."""
        from ruamel.yaml import YAML
        from ruamel.yaml.error import YAMLError

        try:
            text = re.sub(r"\A%YAML.*", "", path.read_text("utf-8-sig"))  # OpenCV's first line is not valid YAML.
            camera = cls.from_info(_info(next(YAML(typ="base").load_all(text))), size, rectified)
        except OSError as error:
            raise InputError(f"cannot read {path}: {error.strerror}") from error
        except InputError as error:
            raise InputError(f"{path}: {error}") from error
        except (YAMLError, ValueError, TypeError, KeyError, AttributeError, StopIteration):
            camera = None
        if camera is None:
            raise InputError(f"{path} holds no calibration: it needs YAML with nine numbers in camera_matrix's data")
        return camera

    def rays(self, pixels: ArrayLike) -> Doubles:
        """The unit vector through each pixel: n x 2 gives n x 3."""
        wanted = flat = self._undistorted(np.reshape(pixels, (-1, 2)))
        for _ in range(_REFINEMENTS if any(self.distortion) and not self.fisheye else 0):
            flat = flat + wanted - self._undistorted(self.pixels(_at_unit_depth(flat)))
        rays = _at_unit_depth(flat)
        return np.asarray(rays / np.linalg.norm(rays, axis=1, keepdims=True))

    def pixels(self, points: ArrayLike) -> Doubles:
        """Where each point or ray is seen: n x 3 gives n x 2, with NaN for those that are not ahead."""
        given = np.array(points, np.float64).reshape(-1, 1, 3)
        if not len(given):
            return np.empty((0, 2))
        project: Any = cv2.fisheye.projectPoints if self.fisheye else cv2.projectPoints
        pixels = project(given, np.zeros(3), np.zeros(3), self.matrix, self._coefficients())[0]
        return np.where(given[:, :, 2] > 0, pixels.reshape(-1, 2), np.nan)

    def _undistorted(self, pixels: NDArray[Any]) -> Doubles:
        undistort: Any = cv2.fisheye.undistortPoints if self.fisheye else cv2.undistortPoints
        given = pixels.astype(np.float64).reshape(-1, 1, 2)
        return np.reshape(undistort(given, self.matrix, self._coefficients()) if len(given) else given, (-1, 2))

    def _coefficients(self) -> Doubles:
        return np.array([*self.distortion, *[0.0] * 14][: 4 if self.fisheye else 14])


def calibration(info: Any, name: str) -> list[float]:
    """A CameraInfo's `d`, `k`, `r` or `p`, which ROS 1 spells in capitals."""
    return [float(value) for value in getattr(info, name if hasattr(info, name) else name.upper())]


def _at_unit_depth(flat: Doubles) -> Doubles:
    return np.column_stack([flat, np.ones(len(flat))])


def _info(file: dict[str, Any]) -> Any:
    """The fields of a CameraInfo, from YAML whose values are all text."""
    given = {key.lower(): value for key, value in file.items()}
    given |= {field: given[key] for field, key in _YAML_KEYS.items() if key in given}
    arrays = {name: given.get(name, []) for name in "dkp"}
    roi = {name: int(given.get("roi", {}).get(name, 0)) for name in ("x_offset", "y_offset", "width", "height")}
    return SimpleNamespace(
        **{name: np.ravel(array["data"] if isinstance(array, dict) else array) for name, array in arrays.items()},
        **{name: int(given.get(name, 0)) for name in ("width", "height", "binning_x", "binning_y")},
        distortion_model=given.get("distortion_model", ""),
        roi=SimpleNamespace(**roi),
    )
