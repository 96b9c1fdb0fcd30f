"""ResNet-18 up to the first block of `layer3` as a static int8 ONNX graph, made from the weights alone.

No pictures are used for calibration: batch normalisation already states the mean and deviation of every
channel, and they give its range. So the same weights make the same graph on every machine.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import ModelProto, NodeProto, TensorProto, helper, numpy_helper

Array = NDArray[np.float64]

# The second block of layer3 would cost a fifth more, and its wider view ties a cell to the room around the hand.
_BLOCKS = {"layer1": 2, "layer2": 2, "layer3": 1}
_DEVIATION = 255 * np.array([0.225, 0.224, 0.229])
_EPSILON = 1e-5  # PyTorch's batch normalisation
_DEVIATIONS = 5.0  # a channel's range ends this far above its mean
_NARROWEST = 0.1  # no channel's range is less than this share of the layer's widest
_TYPICAL_BYTE = 15  # a rectified channel's usual mean, by which biases make up for rounded weights
_MIDDLE = 128  # the byte that means zero in a signed tensor
_SIGNED_STEP = 1.25  # a signed tensor's step, in steps of the sum that it goes into
# Without VNNI, x86 adds two byte products in 16 bits, with saturation. 2 * 255 * 64 still fits.
_LARGEST_WEIGHT = 64


@dataclass(frozen=True)
class _Layer:
    """A convolution with its batch normalisation folded in, and the statistics of its output channels."""

    kernel: Array
    bias: Array
    mean: Array
    variance: Array

    @classmethod
    def read(cls, weights: Mapping[str, NDArray[Any]], convolution: str, norm: str, side: int = 3) -> "_Layer":
        gamma, beta, mean, variance = (
            weights[f"{norm}.{part}"].astype(np.float64) for part in ("weight", "bias", "running_mean", "running_var")
        )
        kernel = weights[f"{convolution}.weight"]
        if kernel.shape[2:] != (side, side):
            raise ValueError(f"{convolution} is not {side} x {side}")
        if not (np.isfinite(kernel).all() and np.isfinite([gamma, beta, mean, variance]).all() and variance.min() >= 0):
            raise ValueError(f"{convolution} or {norm} is damaged")
        gain = gamma / np.sqrt(variance + _EPSILON)
        return cls(kernel * gain[:, None, None, None], beta - gain * mean, beta, gain**2 * variance)


@dataclass(frozen=True)
class _Bytes:
    """A uint8 NHWC tensor whose channel c stands for (byte - zero) * steps[c]."""

    name: str
    steps: Array
    zero: int = 0


def _steps(*summands: _Layer) -> Array:
    """Steps with which a byte covers the positive part of the sum of these layers."""
    mean = np.sum([np.maximum(layer.mean, 0) for layer in summands], axis=0)
    top = mean + _DEVIATIONS * np.sqrt(np.sum([layer.variance for layer in summands], axis=0))
    return np.asarray(np.maximum(top, _NARROWEST * top.max()) / 255)


def _round_kernel(kernel: Array) -> Array:
    """Round so that the errors of each filter plane cancel, since neighbouring pixels are much alike."""
    planes = kernel.reshape(*kernel.shape[:2], -1)
    rounded = np.rint(planes)
    excess = np.rint((rounded - planes).sum(axis=2, keepdims=True))
    direction = np.sign(excess)
    rank = np.argsort(np.argsort((planes - rounded) * direction, kind="stable"), kind="stable")
    rounded -= direction * (rank < np.abs(excess))
    return np.asarray(rounded.clip(-_LARGEST_WEIGHT, _LARGEST_WEIGHT).reshape(kernel.shape))


def _for_packed_input(kernel: Array) -> Array:
    """The 7 x 7 kernel of stride 2 as the 4 x 4 kernel of stride 1 that does the same to `cnn.pack`'s output."""
    blocks = np.pad(kernel, [(0, 0), (0, 0), (0, 1), (0, 1)]).reshape(-1, 3, 4, 2, 4, 2)
    return blocks.transpose(0, 5, 1, 3, 2, 4).reshape(-1, 12, 4, 4)


class _Graph:
    def __init__(self) -> None:
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []

    def constant(self, value: Any, dtype: type = np.float32) -> str:
        name = f"constant{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.asarray(value, dtype), name))
        return name

    def coding(self, scale: float, zero: int) -> tuple[str, str]:
        return self.constant(scale), self.constant(zero, np.uint8)

    def node(self, kind: str, *inputs: str, domain: str = "com.microsoft", **attributes: Any) -> str:
        name = f"{kind}{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, inputs, [name], name, domain=domain, **attributes))
        return name

    def convolve(self, x: _Bytes, layer: _Layer, steps: Array, zero: int, stride: int = 1) -> _Bytes:
        """With `zero` 0, saturation to a byte is the ReLU."""
        kernel = layer.kernel * x.steps[:, None, None] / steps[:, None, None, None]
        # The second bound keeps the bias of a dead filter inside int32.
        scale = np.maximum(np.abs(kernel).max(axis=(1, 2, 3)) / _LARGEST_WEIGHT, 2.0**-20)
        exact = kernel / scale[:, None, None, None]
        rounded = _round_kernel(exact)
        drift = 0 if x.zero else _TYPICAL_BYTE * (rounded - exact).sum(axis=(1, 2, 3))
        pad = kernel.shape[2] // 2
        if x.name == "image":
            rounded, stride, pad = _for_packed_input(rounded), 1, 0
        name = self.node(
            "QLinearConv",
            x.name,
            *self.coding(1, x.zero),
            self.constant(rounded, np.int8),
            self.constant(scale),
            self.constant(0, np.int8),
            *self.coding(1, zero),
            self.constant(np.rint(layer.bias / steps / scale - drift), np.int32),
            strides=[stride] * 2,
            pads=[pad] * 4,
            channels_last=1,
        )
        return _Bytes(name, steps, zero)

    def block(self, x: _Bytes, inner: _Layer, outer: _Layer, shortcut: _Layer | None, steps: Array) -> _Bytes:
        """A residual block. One with a `shortcut` halves the resolution."""
        signed = steps * _SIGNED_STEP
        y = self.convolve(x, inner, _steps(inner), 0, 2 if shortcut else 1)
        y = self.convolve(y, outer, signed, _MIDDLE)
        if shortcut:
            x = self.convolve(x, shortcut, signed, _MIDDLE, 2)
        terms = [part for t in (x, y) for part in (t.name, *self.coding(_SIGNED_STEP if t.zero else 1, t.zero))]
        return _Bytes(self.node("QLinearAdd", *terms, *self.coding(1, 0)), steps)


def build_graph(weights: Mapping[str, NDArray[Any]], border: tuple[int, int, int]) -> ModelProto:
    """From `image`, an h x w picture after `cnn.pack`, to `cells`, 1 x ceil(h / 16) x ceil(w / 16) x 256."""
    graph = _Graph()
    stem = _Layer.read(weights, "conv1", "bn1", 7)
    kernel = stem.kernel[:, ::-1] / _DEVIATION[:, None, None]
    offset = (kernel * (_MIDDLE - np.array(border))[:, None, None]).sum(axis=(1, 2, 3))
    first = _Layer(kernel, stem.bias + offset, stem.mean, stem.variance)

    x = _Bytes("image", np.ones(3), _MIDDLE)
    for stage, blocks in _BLOCKS.items():
        inner, outer = (
            [_Layer.read(weights, f"{stage}.{b}.conv{i}", f"{stage}.{b}.bn{i}") for b in range(blocks)] for i in "12"
        )
        shortcut = None
        if stage == "layer1":
            steps = _steps(first, *outer)
            x = graph.convolve(x, first, steps, 0)
            x = _Bytes(graph.node("NhwcMaxPool", x.name, kernel_shape=[3, 3], strides=[2, 2], pads=[1] * 4), steps)
        else:
            shortcut = _Layer.read(weights, f"{stage}.0.downsample.0", f"{stage}.0.downsample.1", 1)
            steps = _steps(shortcut, *outer)
        for block in range(blocks):
            x = graph.block(x, inner[block], outer[block], None if block else shortcut, steps)

    real = graph.node("DequantizeLinear", x.name, graph.constant(1), domain="")
    real = graph.node("Mul", real, graph.constant(x.steps), domain="")
    cells = graph.node("LpNormalization", real, domain="", axis=-1)
    return helper.make_model(
        helper.make_graph(
            graph.nodes,
            "resnet18_layer3",
            [helper.make_tensor_value_info("image", TensorProto.UINT8, [1, "height", "width", 12])],
            [helper.make_tensor_value_info(cells, TensorProto.FLOAT, [1, "rows", "columns", len(x.steps)])],
            graph.constants,
        ),
        opset_imports=[helper.make_opsetid("", 13), helper.make_opsetid("com.microsoft", 1)],
        ir_version=8,
    )
