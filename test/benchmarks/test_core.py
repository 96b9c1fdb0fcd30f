from benchmarks.core import environment


def test_the_machines_settings_do_not_hold_the_numpy_baseline_back(monkeypatch):
    monkeypatch.setattr("os.environ", {"OPENBLAS_CORETYPE": "Haswell", "OPENBLAS_L2_SIZE": "512", "HOME": "/home"})
    assert environment(None) == {"HOME": "/home"}
    assert environment("avx512") == {"HOME": "/home", "OPENBLAS_CORETYPE": "SkylakeX"}
