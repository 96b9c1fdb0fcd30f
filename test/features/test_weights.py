import os
import shutil
import subprocess
import sys

import numpy as np
import pytest
from huggingface_hub import hf_hub_download
from safetensors.numpy import load_file, save_file

from mil_hand_detection.config.detector import Config
from mil_hand_detection.errors import InputError
from mil_hand_detection.features import create_extractor
from mil_hand_detection.features.weights import WEIGHTS_FILE, prepared_graph


@pytest.fixture(scope="module")
def published():
    return hf_hub_download(Config().weights, WEIGHTS_FILE)


@pytest.fixture
def cache(tmp_path, monkeypatch, published):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path / "cache"


def start_offline(tmp_path):
    code = "from mil_hand_detection import config, features; features.create_extractor(config.Config())"
    offline = {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path / "empty")}
    return subprocess.run(
        [sys.executable, "-c", code], env=os.environ | offline, capture_output=True, text=True, check=False
    )


def test_offline_the_first_start_says_what_to_do_and_later_starts_work(cache, tmp_path):
    message = start_offline(tmp_path).stderr.splitlines()[-1]
    assert all(part in message for part in ("InputError", "network", "folder", "--features sift"))
    prepared_graph(Config().weights)
    assert start_offline(tmp_path).returncode == 0
    assert [path.name for path in cache.iterdir()] == ["mil_hand_detection"]  # No telemetry was stored.


def test_a_damaged_cache_is_rebuilt(cache):
    graph = prepared_graph(Config().weights)
    (file,) = (cache / "mil_hand_detection").iterdir()
    whole = file.read_bytes()
    file.write_bytes(whole[:-1000])
    assert prepared_graph(Config().weights) == graph
    assert file.read_bytes() == whole


def test_a_folder_works_even_with_no_writable_cache(cache, tmp_path, published):
    cache.write_text("a file where the folder should be")
    shutil.copy(published, tmp_path / WEIGHTS_FILE)
    assert prepared_graph(str(tmp_path)) == prepared_graph(Config().weights)


def test_other_weights_in_the_same_folder_have_another_fingerprint(cache, tmp_path, published):
    shutil.copy(published, tmp_path / WEIGHTS_FILE)
    before = create_extractor(Config(weights=str(tmp_path))).fingerprint
    weights = load_file(published)
    save_file(weights | {"bn1.bias": weights["bn1.bias"] + 1}, tmp_path / WEIGHTS_FILE)
    assert create_extractor(Config(weights=str(tmp_path))).fingerprint != before


@pytest.mark.parametrize(
    "change",
    [
        {"bn1.bias": np.full(64, np.nan, np.float32)},
        {"layer2.0.conv1.weight": np.full((128, 64, 3, 3), np.inf, np.float32)},
        {"layer1.0.conv1.weight": np.ones((64, 64, 1, 1), np.float32)},
    ],
)
def test_damaged_weights_or_another_network_are_refused(cache, tmp_path, published, change):
    save_file(load_file(published) | change, tmp_path / WEIGHTS_FILE)
    with pytest.raises(InputError, match="ResNet-18"):
        prepared_graph(str(tmp_path))


def test_a_missing_or_foreign_file_is_named(cache, tmp_path):
    with pytest.raises(InputError, match=r"no file .*model\.safetensors"):
        prepared_graph(str(tmp_path))
    (tmp_path / WEIGHTS_FILE).write_text("<html>")
    with pytest.raises(InputError, match="ResNet-18"):
        prepared_graph(str(tmp_path))
