import numpy as np
import pytest
from huggingface_hub import hf_hub_download
from numpy.lib.stride_tricks import sliding_window_view
from onnx import load_from_string, numpy_helper
from safetensors.numpy import load_file

from mil_hand_detection.config.detector import Config
from mil_hand_detection.features import create_extractor
from mil_hand_detection.features.weights import WEIGHTS_FILE, prepared_graph

PINNED = [16.64, 37.87, -4.73, 3.59, 17.87, 8.39, -25.56, 13.34]


@pytest.fixture(scope="module")
def extractor():
    return create_extractor(Config(features="cnn"))


def float_resnet(weights, image):
    """ResNet-18 up to layer3.0 as He et al. state it, on height x width x channel arrays."""

    def windows(x, size, stride):
        padded = np.pad(x, [(size // 2,) * 2, (size // 2,) * 2, (0, 0)])
        return sliding_window_view(padded, (size, size), (0, 1))[::stride, ::stride]

    def layer(x, convolution, norm, stride=1):
        kernel = weights[f"{convolution}.weight"]
        y = np.tensordot(windows(x, kernel.shape[2], stride), kernel, ((2, 3, 4), (1, 2, 3)))
        y = (y - weights[f"{norm}.running_mean"]) / np.sqrt(weights[f"{norm}.running_var"] + 1e-5)
        return y * weights[f"{norm}.weight"] + weights[f"{norm}.bias"]

    x = ((image[..., ::-1] / 255 - (0.485, 0.456, 0.406)) / (0.229, 0.224, 0.225)).astype(np.float32)
    x = windows(layer(x, "conv1", "bn1", 2).clip(0), 3, 2).max(axis=(3, 4))
    for block in ("layer1.0", "layer1.1", "layer2.0", "layer2.1", "layer3.0"):
        stride = 2 if f"{block}.downsample.0.weight" in weights else 1
        y = layer(layer(x, f"{block}.conv1", f"{block}.bn1", stride).clip(0), f"{block}.conv2", f"{block}.bn2")
        x = (y + (layer(x, f"{block}.downsample.0", f"{block}.downsample.1", 2) if stride == 2 else x)).clip(0)
    return (x / np.linalg.norm(x, axis=2, keepdims=True)).reshape(-1, 256)


@pytest.mark.parametrize(("height", "width"), [(240, 320), (97, 131)])
def test_int8_is_close_to_the_float_network(extractor, picture, height, width):
    image = np.ascontiguousarray(picture[:height, :width])
    expected = float_resnet(load_file(hf_hub_download(Config().weights, WEIGHTS_FILE)), image)
    cosines = (extractor.describe(image)[0] * expected).sum(axis=1)
    assert cosines.mean() > 0.99
    assert cosines.min() > 0.94


def test_descriptors_are_those_that_saved_models_were_trained_on(extractor, picture):
    directions = np.random.RandomState(0).standard_normal((300, 256, len(PINNED)))
    assert extractor.fingerprint == "80c49dee3da4"
    np.testing.assert_allclose(np.tensordot(extractor.describe(picture)[0], directions), PINNED, atol=0.5)


def test_no_two_products_can_saturate_sixteen_bits():
    constants = map(numpy_helper.to_array, load_from_string(prepared_graph(Config().weights)).graph.initializer)
    kernels = [constant.astype(int) for constant in constants if constant.ndim == 4]
    assert len(kernels) == 13
    assert max(2 * 255 * np.abs(kernel).max() for kernel in kernels) < 2**15


def test_cells_come_row_by_row(extractor, picture):
    positions = extractor.describe(picture)[1]
    assert positions.tolist() == [[x, y] for y in range(0, 240, 16) for x in range(0, 320, 16)]


def test_a_cell_sees_equally_far_to_both_sides_of_its_position(extractor):
    random = np.random.default_rng(0)
    image = random.integers(0, 256, (32, 320, 3), np.uint8)
    descriptors, positions = extractor.describe(image)
    cell, reach = 10, 73  # The receptive field is 147 pixels wide.
    x = int(positions[cell, 0])

    def changed_outside(margin):
        other = 255 - image
        other[:, x - margin : x + margin + 1] = image[:, x - margin : x + margin + 1]
        return not np.array_equal(extractor.describe(other)[0][cell], descriptors[cell])

    assert not changed_outside(reach)
    assert changed_outside(reach - 24)
