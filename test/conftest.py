import os
from contextlib import closing

import pytest

from mil_hand_detection.nodes import missing_ros
from mil_hand_detection.nodes.environment import private_domain

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def pytest_configure(config):
    config.addinivalue_line("markers", "ros: needs rclpy and this package's messages")


def pytest_collection_modifyitems(items):
    if reason := missing_ros():
        for item in items:
            if item.get_closest_marker("ros"):
                item.add_marker(pytest.mark.skip(reason))


@pytest.fixture
def domain(tmp_path, monkeypatch):
    """ROS stays on this host, in a domain of its own, and keeps its logs and models out of the user's home."""
    monkeypatch.setenv("ROS_HOME", str(tmp_path / "ros_home"))
    with private_domain() as number:
        yield number


@pytest.fixture
def client(domain):
    from mil_hand_detection.nodes.client import Client

    with closing(Client()) as client:
        yield client
