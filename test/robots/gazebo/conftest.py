import pytest

from mil_hand_detection.robots import gazebo


@pytest.fixture(autouse=True)
def environment(monkeypatch):
    """Gazebo's transport stays on this host, whatever the user's shell says."""
    if reason := gazebo.missing():
        pytest.skip(reason)
    monkeypatch.setenv("GZ_IP", "127.0.0.1")
    for name in ("GZ_PARTITION", "GZ_RELAY"):
        monkeypatch.delenv(name, raising=False)
