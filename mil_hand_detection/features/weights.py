"""Finds the network's weights, and keeps the graph made from them so that later starts need neither."""

import contextlib
import hashlib
import os
from pathlib import Path

from mil_hand_detection.errors import InputError
from mil_hand_detection.files import replacing

WEIGHTS_FILE = "model.safetensors"
MEAN_COLOUR = (104, 116, 124)
"""ImageNet's mean, as BGR. A border of this colour stands for the first convolution's zero padding."""

_GRAPH_VERSION = 3  # Raise it with any change to resnet_graph.py.
_CHECKSUM_LENGTH = hashlib.sha256().digest_size


def prepared_graph(weights: str) -> bytes:
    """The serialised ONNX graph for a Hugging Face name or a folder."""
    local = _local_file(weights)
    source = (str(local.resolve()), local.stat().st_size, local.stat().st_mtime_ns) if local else weights
    name = hashlib.sha256(repr((_GRAPH_VERSION, source)).encode()).hexdigest()[:16]
    cached = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "mil_hand_detection" / f"{name}.graph"

    with contextlib.suppress(OSError):
        stored = cached.read_bytes()
        checksum, graph = stored[:_CHECKSUM_LENGTH], stored[_CHECKSUM_LENGTH:]
        if checksum == hashlib.sha256(graph).digest():
            return graph

    graph = _build(local or _download(weights))
    with contextlib.suppress(OSError):  # With no writable cache, each start builds the graph again.
        cached.parent.mkdir(parents=True, exist_ok=True)
        with replacing(cached, cached) as stream:
            stream.write(hashlib.sha256(graph).digest() + graph)
    return graph


def _local_file(weights: str) -> Path | None:
    """The file that `weights` points to, or None if it is a Hugging Face name."""
    path = Path(os.path.expanduser(weights))
    if not path.exists() and not weights.startswith(("/", ".", "~")):
        return None
    file = path if path.is_file() else path / WEIGHTS_FILE
    if not file.is_file():
        raise InputError(f"setting weights: there is no file {file}")
    return file


def _download(name: str) -> Path:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    try:
        known = try_to_load_from_cache(name, WEIGHTS_FILE)
        return Path(known if isinstance(known, str) else hf_hub_download(name, WEIGHTS_FILE))
    except Exception as error:  # The hub's client raises its HTTP library's errors as well as its own.
        raise InputError(
            f"the cnn features need the weights {name}, which are not on this computer and could not be downloaded "
            f"({type(error).__name__}). Run once with a network connection; or copy "
            f"https://huggingface.co/{name}/resolve/main/{WEIGHTS_FILE} into a folder and give that folder as the "
            "setting weights; or train with --features sift, which needs no weights"
        ) from error


def _build(file: Path) -> bytes:
    from onnx import helper
    from safetensors import SafetensorError
    from safetensors.numpy import load

    from mil_hand_detection.features.resnet_graph import build_graph

    try:
        content = file.read_bytes()
        model = build_graph(load(content), MEAN_COLOUR)
    except (OSError, SafetensorError, KeyError, ValueError) as error:
        raise InputError(f"{file} does not hold the weights of a ResNet-18 in timm's layout: {error!r}") from error
    helper.set_model_props(model, {"fingerprint": hashlib.sha256(content).hexdigest()[:12]})
    return bytes(model.SerializeToString())
