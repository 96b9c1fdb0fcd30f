import json
import os
import pickle
import resource
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import safetensors.numpy

from mil_hand_detection.config.detector import Config
from mil_hand_detection.errors import InputError
from mil_hand_detection.learning import model_file
from mil_hand_detection.learning.model_file import is_model, load_model, save_model
from mil_hand_detection.learning.model_writing import keep_previous


def state(value, count=20):
    return {"values": np.full(count, value, np.float32), "count": np.array(value), "none": np.empty((0, 3))}


def value(path):
    return int(load_model(path)[1]["count"])


@pytest.fixture
def model(tmp_path):
    save_model(tmp_path / "hand.mil", Config(), state(1))
    return tmp_path / "hand.mil"


def rewrite(path, **changes):
    """The same arrays under a changed description, with a checksum that fits."""
    with safetensors.safe_open(path, "np") as file:
        description = json.loads(file.metadata()[model_file.KEY]) | changes
    description["sha256"] = model_file._checksum(description["config"], state(1))
    path.write_bytes(safetensors.numpy.save(state(1), {model_file.KEY: json.dumps(description)}))


def test_round_trip_into_a_new_folder(tmp_path):
    config = Config.create("paper", {"arm_joints": ["épaule*", 'a"b'], "seed": 7})
    saved = state(3) | {"strided": np.arange(12).reshape(3, 4).T, "flags": np.array([True, False])}
    save_model(tmp_path / "new" / "hand.mil", config, saved)
    loaded_config, loaded = load_model(tmp_path / "new" / "hand.mil")
    assert loaded_config == config and loaded.keys() == saved.keys()
    for name, array in saved.items():
        np.testing.assert_array_equal(loaded[name], array, strict=True)


def test_equal_models_give_equal_bytes(model, tmp_path):
    save_model(tmp_path / "other", Config(), dict(reversed(state(1).items())))
    assert (tmp_path / "other").read_bytes() == model.read_bytes()


def test_missing_settings_take_defaults(model):
    rewrite(model, config={"seed": 5})
    assert load_model(model)[0] == Config(seed=5)


@pytest.mark.parametrize(
    ("spoil", "message", "claims_to_be_model"),
    [
        (lambda path: path.write_bytes(b""), "not a mil-hand model", False),
        (lambda path: path.write_text("stamp,present\n1,0\n"), "not a mil-hand model", False),
        (lambda path: path.write_bytes(pickle.dumps(state(1))), "not a mil-hand model", False),
        (lambda path: path.write_bytes(safetensors.numpy.save(state(1))), "not a mil-hand model", False),
        (lambda path: path.write_bytes(b"\xff" * 8 + b"[" * 10**5), "not a mil-hand model", False),
        (lambda path: path.write_bytes(path.read_bytes()[:-1]), "cut short", True),
        (lambda path: path.write_bytes(path.read_bytes()[:-1] + b"x"), "checksum", True),
        (lambda path: rewrite(path, version=model_file.FORMAT_VERSION + 1), "newer model", True),
        (lambda path: rewrite(path, version="1"), "version", True),
        (lambda path: rewrite(path, config={"colour": 1}), "colour", True),
        (lambda path: rewrite(path, config={"selectors": 10**9}), "selectors", True),
    ],
)
def test_an_unreadable_file_is_refused_and_never_replaced(model, spoil, message, claims_to_be_model):
    spoil(model)
    before = model.read_bytes()
    for use in (load_model, keep_previous, lambda path: save_model(path, Config(), state(2))):
        with pytest.raises(InputError, match=message):
            use(model)
    assert is_model(model) == claims_to_be_model
    assert model.read_bytes() == before and os.listdir(model.parent) == [model.name]


def test_no_flipped_bit_goes_unnoticed(model):
    data = model.read_bytes()
    for index in range(len(data)):
        model.write_bytes(data[:index] + bytes([data[index] ^ 1 << index % 8]) + data[index + 1 :])
        with pytest.raises(InputError):
            load_model(model)


def test_an_oversized_file_is_refused(model):
    os.truncate(model, model_file.MAX_BYTES + 1)
    with pytest.raises(InputError, match="larger than"):
        load_model(model)


@pytest.mark.parametrize("make", [os.mkdir, os.mkfifo])
def test_only_regular_files_are_models(tmp_path, make):
    make(tmp_path / "thing")
    with pytest.raises(InputError, match="not a regular file"):
        save_model(tmp_path / "thing", Config(), state(1))
    assert not is_model(tmp_path / "thing")


def test_a_missing_file(tmp_path):
    with pytest.raises(InputError, match="No such file"):
        load_model(tmp_path / "none")
    assert not is_model(tmp_path / "none") and keep_previous(tmp_path / "none") is None


def test_a_link_stays_a_link_and_permissions_stay(model, tmp_path):
    (tmp_path / "plain").touch()
    assert model.stat().st_mode == (tmp_path / "plain").stat().st_mode
    (tmp_path / "latest").symlink_to(model.name)
    model.chmod(0o600)
    save_model(tmp_path / "latest", Config(), state(2))
    assert (tmp_path / "latest").is_symlink() and value(model) == 2
    assert model.stat().st_mode & 0o777 == keep_previous(model).stat().st_mode & 0o777 == 0o600


def test_a_read_only_model_is_kept_even_from_root(model):
    model.chmod(0o444)
    with pytest.raises(InputError, match="read-only"):
        save_model(model, Config(), state(2))
    assert value(model) == 1


def test_previous_models_outlive_later_saves_and_copies(model):
    first = keep_previous(model)
    assert first.name == "hand.previous-1.mil" and keep_previous(model) == first
    save_model(model, Config(), state(2))
    second = keep_previous(model)
    save_model(model, Config(), state(3))
    assert [value(path) for path in (first, second, model)] == [1, 2, 3]


def test_savers_take_turns(model):
    def save_and_load(number):
        save_model(model, Config(), state(number, 1000 * number))
        return value(model)

    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(save_and_load, range(2, 42))) <= set(range(2, 42))
    assert os.listdir(model.parent) == [model.name]


def run_script(script, *arguments, prefix=()):
    head = "import sys, numpy as np\nfrom mil_hand_detection.learning.model_file import *\npath = sys.argv[1]\n"
    command = [*prefix, sys.executable, "-c", head + script, *map(str, arguments)]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


OVERFLOW = """
save_model(path, Config(), {"count": np.array(1)})
try:
    save_model(path, Config(), {"values": np.zeros(2**20)})
except InputError as error:
    print(error, load_model(path)[1]["count"], os.listdir(os.path.dirname(path)))
"""


def test_a_write_that_fails_midway_leaves_the_model(tmp_path):
    limit = f"import resource; resource.setrlimit({resource.RLIMIT_FSIZE}, (2**20, 2**20))"
    assert "File too large 1 ['hand.mil']" in run_script(limit + OVERFLOW, tmp_path / "hand.mil")


def test_a_full_disk_leaves_the_model(tmp_path):
    mount = 'mount -t tmpfs -o size=1m tmpfs "$0" && exec "$@"'
    on_small_disk = ["unshare", "--map-root-user", "--mount", "sh", "-c", mount, str(tmp_path)]
    if sys.platform != "linux" or subprocess.run([*on_small_disk, "true"], capture_output=True).returncode:
        pytest.skip("cannot mount a private tmpfs here")
    output = run_script(OVERFLOW, tmp_path / "hand.mil", prefix=on_small_disk)
    assert "No space left on device 1 ['hand.mil']" in output


KILLS = """
import itertools, signal, time
random = np.random.default_rng(0)
interrupted = 0
while interrupted < 100:
    started, tell = os.pipe()
    if not (child := os.fork()):
        for number in itertools.count():
            save_model(path, Config(), {"values": np.full(2**15, number)})
            os.write(tell, b"x")
    os.close(tell)
    assert os.read(started, 1)
    time.sleep(random.uniform(0, 0.005))
    os.kill(child, signal.SIGKILL)
    os.waitpid(child, 0)
    os.close(started)
    assert load_model(path)[1]["values"].shape == (2**15,)
    files = os.listdir(os.path.dirname(path))
    assert len(files) <= 2
    interrupted += len(files) == 2  # the kill came while the temporary file was open
print(interrupted)
"""


def test_a_hundred_kills_during_saves_leave_a_model(model):
    assert run_script(KILLS, model) == "100\n"
    save_model(model, Config(), state(2))
    assert os.listdir(model.parent) == [model.name] and value(model) == 2
