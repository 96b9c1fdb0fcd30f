import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mil_hand_detection import _core


def wrapped(angles):
    return np.abs(np.angle(np.exp(1j * angles)))


def wavelets(grey, x, y, half):
    """Haar responses at the pixel corners nearest to these places, from the pixels themselves."""
    responses = np.zeros(len(x), complex)
    for i, (column, row) in enumerate(np.floor([x + 1, y + 1]).astype(int).T):
        if half <= column <= grey.shape[1] - half and half <= row <= grey.shape[0] - half:
            box = grey[row - half : row + half, column - half : column + half].astype(int)
            responses[i] = complex(box[:, half:].sum() - box[:, :half].sum(), box[half:].sum() - box[:half].sum())
    return responses


def test_descriptors_follow_the_paper(grey):
    descriptors, points = _core.surf(grey, 500)
    grid = ((np.arange(20) - 9.5) + 1j * (np.arange(20)[:, None] - 9.5)).ravel()
    for descriptor, (x, y, scale, angle, _) in zip(descriptors[::10], points[::10].astype(float), strict=True):
        places = complex(x, y) + grid * scale * np.exp(1j * angle)
        responses = wavelets(grey, places.real, places.imag, max(1, round(scale))) * np.exp(-1j * angle)
        responses *= np.exp(-(np.abs(grid) ** 2) / (2 * 3.3**2))
        parts = np.stack([responses.real, responses.imag, np.abs(responses.real), np.abs(responses.imag)], axis=1)
        expected = parts.reshape(4, 5, 4, 5, 4).sum(axis=(1, 3)).ravel()
        assert descriptor @ expected / np.linalg.norm(expected) > 0.9995


def test_angles_follow_the_paper(grey):
    disc = np.array([complex(x, y) for x in range(-6, 7) for y in range(-6, 7) if x * x + y * y < 36])
    errors = []
    for x, y, scale, angle, _ in _core.surf(grey, 100)[1].astype(float):
        responses = wavelets(grey, x + scale * disc.real, y + scale * disc.imag, round(2 * scale))
        responses *= np.exp(-(np.abs(disc) ** 2) / (2 * 2.5**2))
        sums = (wrapped(np.angle(responses) - np.radians(np.arange(0, 360, 5))[:, None]) < np.pi / 6) @ responses
        errors.append(wrapped(np.angle(sums[np.abs(sums).argmax()]) - angle))
    assert np.mean(np.degrees(errors) < 5) > 0.9  # The rest have two directions that nearly tie.


@pytest.mark.parametrize("sign", [1, -1])
def test_a_blob_is_found_at_its_centre_with_a_scale_that_follows_its_size(sign):
    rows, columns = np.mgrid[:240, :320]
    ratios = []
    for sigma in (3, 5, 8, 12):
        blob = 128 + sign * 100 * np.exp(-((columns - 150.3) ** 2 + (rows - 119.6) ** 2) / (2 * sigma**2))
        x, y, scale = _core.surf(blob.round().astype(np.uint8), 1)[1][0, :3]
        assert np.hypot(x - 150.3, y - 119.6) < 0.1 * sigma
        ratios.append(scale / sigma)
    assert max(ratios) / min(ratios) < 1.25


@pytest.mark.parametrize(
    ("degrees", "zoom", "repeated", "matched"),
    [
        (15, 1, 0.7, 0.6),
        (45, 1, 0.6, 0.5),
        (90, 1, 0.9, 0.9),
        (200, 1, 0.7, 0.55),
        (0, 1.4, 0.7, 0.6),
        (0, 0.75, 0.5, 0.4),
        (30, 1.2, 0.6, 0.5),
    ],
)
def test_points_repeat_and_match_under_rotation_and_scaling(grey, degrees, zoom, repeated, matched):
    centre = (159.5, 119.5)
    transform = cv2.getRotationMatrix2D(centre, degrees, zoom)
    warped = cv2.warpAffine(grey, transform, (320, 240), flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REFLECT)
    (descriptors, points), (others, other_points) = _core.surf(grey, 500), _core.surf(warped, 500)

    expected = points[:, :2] @ transform[:, :2].T + transform[:, 2]
    central = np.linalg.norm(expected - centre, axis=1) < 85
    near = np.linalg.norm(expected[central, None] - other_points[:, :2], axis=2) < 2.5
    nearest = (descriptors[central] @ others.T).argmax(axis=1)
    right = near[np.arange(len(near)), nearest]
    assert central.sum() > 50
    assert near.any(axis=1).mean() > repeated
    assert right.mean() > matched

    before, after = points[central][right], other_points[nearest][right]
    assert np.degrees(np.median(wrapped(after[:, 3] - before[:, 3] + np.radians(degrees)))) < 8
    assert np.median(after[:, 2] / before[:, 2]) == pytest.approx(zoom, rel=0.1)


@pytest.mark.parametrize("name", _core.instruction_sets()[1:])
def test_every_instruction_set_agrees_with_the_portable_one(grey, name):
    before = _core.instruction_set()
    try:
        _core.use_instruction_set("portable")
        expected, expected_points = _core.surf(grey, 5000)
        _core.use_instruction_set(name)
        descriptors, points = _core.surf(grey, 5000)
    finally:
        _core.use_instruction_set(before)
    apart = np.linalg.norm(points[:, None, :3] - expected_points[:, :3], axis=2)
    assert len(points) == len(expected_points)
    assert apart.min(axis=1).max() < 0.01
    # A fused multiply-add may move a sample that lies on the border between two pixels.
    assert np.mean((descriptors * expected[apart.argmin(axis=1)]).sum(axis=1) > 0.9999) > 0.98


def test_brightness_and_contrast_change_nothing(grey):
    dim = grey // 4
    (descriptors, points), (others, other_points) = _core.surf(dim, 100), _core.surf(2 * dim + 60, 100)
    np.testing.assert_allclose(other_points[:, :4], points[:, :4], atol=1e-4)
    np.testing.assert_allclose(others, descriptors, atol=1e-5)


def test_a_faint_scene_has_points_and_a_flat_one_has_none(grey):
    assert len(_core.surf(grey // 12 + 100, 500)[0]) > 300
    assert len(_core.surf(np.full_like(grey, 100), 500)[0]) == 0


def test_sums_that_pass_32_bits_do_no_harm(grey):
    small, large = np.full((640, 640), 255, np.uint8), np.full((4480, 4480), 255, np.uint8)
    small[200:440, 160:480] = large[4040:4280, 4000:4320] = grey
    np.testing.assert_array_equal(_core.surf(large, 200)[1][:, 4], _core.surf(small, 200)[1][:, 4])


@settings(derandomize=True, deadline=None, max_examples=200, database=None)
@given(st.integers(0, 130), st.integers(0, 130), st.integers(0, 600), st.integers(1, 9))
def test_any_size_is_safe(height, width, max_points, grain):
    blocks = 255 * np.random.default_rng(height).integers(0, 2, (130, 130), np.uint8)
    descriptors, points = _core.surf(blocks.repeat(grain, 0).repeat(grain, 1)[:height, :width], max_points)
    assert len(descriptors) == len(points) <= max_points
    np.testing.assert_allclose(np.linalg.norm(descriptors, axis=1), 1, atol=1e-5)
    assert ((points[:, :2] >= 0) & (points[:, :2] < (width, height))).all()
    assert (np.diff(points[:, 4]) <= 0).all()


@pytest.mark.parametrize(("shape", "cause"), [((5,), "grey"), ((20, 20, 3), "grey"), ((1, 20_000), "at most")])
def test_wrong_shapes_are_refused(shape, cause):
    with pytest.raises(ValueError, match=cause):
        _core.surf(np.zeros(shape, np.uint8), 10)
