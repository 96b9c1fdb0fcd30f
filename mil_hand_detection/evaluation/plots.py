"""The report's figures, each as a data URI."""

import base64
import io
from typing import Literal

import cv2
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from mil_hand_detection.config.detector import Config
from mil_hand_detection.data import rescale
from mil_hand_detection.evaluation.examples import Example
from mil_hand_detection.evaluation.results import Results
from mil_hand_detection.localisation.overlay import WHITE, draw

_COLOURS = {"given": "#0072b2", "self": "#d55e00", "model": "#0072b2"}
_DASHES = {"recorded": "-", "shuffled": "--", None: ":"}


def learning_curves(results: Results) -> str | None:
    """Figure 4."""
    figure, axes = _chart("Training frames seen", "Equal error rate (%)")
    for condition in results["conditions"].values():
        if curve := condition["learning_curve"]:
            frames, rates = ([point[key] for point in curve] for key in ("frames", "eer"))
            axes.plot(frames, rates, ".-", color=_COLOURS[condition["labels"]], label=f"{condition['labels']} labels")
    axes.set(xlim=(0, None), ylim=(0, None))
    return _finished(figure, axes, "upper right")


def roc_curves(results: Results) -> str | None:
    """Figure 5: the corner of the square that holds every curve's equal error."""
    figure, axes = _chart("False alarms (%)", "Hands found (%)")
    reach = 5.0
    for condition in results["conditions"].values():
        if roc := condition["roc"]:
            colour, dashes = _COLOURS[condition["labels"]], _DASHES[condition["order"]]
            label = "model" if "model" in results else f"{condition['labels']}, {condition['order'] or 'batch'}"
            axes.plot(roc["false_alarms"], roc["found"], dashes, color=colour, label=label)
            reach = min(100.0, max(reach, 4 * condition["eer"]["runs"][0]))
    axes.set(xlim=(-reach / 50, reach), ylim=(100 - reach, 100 + reach / 50))
    if axes.lines:
        axes.plot([0, 100], [100, 0], color="0.7", linewidth=0.8, label="equal error")
    return _finished(figure, axes, "lower right")


def mixture(example: Example, config: Config) -> str:
    """Figure 6: the firing points, and the mixture of Gaussians whose mode is the detection."""
    detection, (width, height) = example.detection, example.frame.size
    x, y = (
        np.linspace(0, side - 1, count)
        for side, count in zip((width, height), example.frame.working_shape, strict=True)
    )
    sigma = config.sigma * max(width, height) / config.working_size
    across, down = (np.exp(-0.5 * ((at - detection.firing[:, [k]]) / sigma) ** 2) for k, at in enumerate((x, y)))
    density = (down.T * detection.weights) @ across

    figure = Figure((9.6, 4.8 * height / width), layout="constrained")
    left, right = figure.subplots(1, 2)
    extent = -0.5, width - 0.5, height - 0.5, -0.5
    left.imshow(example.frame.image[..., ::-1], extent=extent)
    sizes = 8 + 60 * detection.weights / detection.weights.max()
    left.scatter(*detection.firing.T, sizes, "#1e8cff", edgecolors="white", linewidths=0.4)
    right.imshow(example.frame.image.mean(axis=2), "gray", extent=extent)
    right.imshow(density, "inferno", alpha=0.75, extent=extent)
    right.plot(*(detection.point or ()), "+", color="#3ce63c", markersize=14, markeredgewidth=2)
    for axes in (left, right):
        axes.set(xlim=extent[:2], ylim=extent[2:])
        axes.set_axis_off()
    return _saved(figure, "png", "image/png")


def thumbnail(example: Example) -> str:
    """A picture of Figure 7, with the true box in white."""
    frame = example.frame
    image = frame.image.copy()
    if np.isfinite(example.box).all():
        corners = rescale(example.box.reshape(2, 2).astype(np.float32), frame.size, frame.working_shape)
        first, second = corners.round().clip(-1, 10**4).astype(int).tolist()
        cv2.rectangle(image, first, second, WHITE)
    return _uri("image/jpeg", cv2.imencode(".jpg", draw(image, example.detection, frame.size))[1].tobytes())


def _chart(x_label: str, y_label: str) -> tuple[Figure, Axes]:
    figure = Figure((5.0, 3.8), layout="constrained")
    axes = figure.add_subplot(xlabel=x_label, ylabel=y_label)
    axes.grid(color="0.92")
    return figure, axes


def _finished(figure: Figure, axes: Axes, corner: Literal["upper right", "lower right"]) -> str | None:
    if not axes.lines:
        return None
    axes.legend(loc=corner, fontsize="small")
    return _saved(figure, "svg", "image/svg+xml")


def _saved(figure: Figure, kind: str, media_type: str) -> str:
    data = io.BytesIO()
    figure.savefig(data, format=kind)
    return _uri(media_type, data.getvalue())


def _uri(media_type: str, data: bytes) -> str:
    return f"data:{media_type};base64,{base64.b64encode(data).decode()}"
