import os
import shutil

import pytest

from mil_hand_detection.nodes.environment import PROFILE, private_domain, tuning

VARIABLE = "FASTRTPS_DEFAULT_PROFILES_FILE"


@pytest.fixture
def clean(tmp_path, monkeypatch):
    if not os.path.isdir("/dev/shm") or shutil.disk_usage("/dev/shm").free < 128 << 20:
        pytest.skip("there is too little shared memory for the profile")
    for name in (VARIABLE, "FASTDDS_DEFAULT_PROFILES_FILE", "FASTDDS_BUILTIN_TRANSPORTS"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.chdir(tmp_path)


def test_our_profile_is_the_default(clean):
    assert tuning()[VARIABLE] == tuning()["FASTDDS_DEFAULT_PROFILES_FILE"] == str(PROFILE)


@pytest.mark.parametrize("name", [VARIABLE, "FASTDDS_DEFAULT_PROFILES_FILE", "FASTDDS_BUILTIN_TRANSPORTS"])
def test_the_users_setting_wins(clean, monkeypatch, name):
    monkeypatch.setenv(name, "theirs")
    assert str(PROFILE) not in tuning().values()


@pytest.mark.parametrize("name", ["DEFAULT_FASTRTPS_PROFILES.xml", "DEFAULT_FASTDDS_PROFILES.xml"])
def test_the_users_profile_in_the_working_directory_wins_except_in_a_private_domain(clean, tmp_path, name):
    (tmp_path / name).touch()
    assert str(PROFILE) not in tuning().values()
    with private_domain():
        assert tuning()[VARIABLE] == str(PROFILE)


def test_private_domains_differ_and_leave_no_trace(monkeypatch):
    monkeypatch.setenv("ROS_STATIC_PEERS", "localhost")
    before = dict(os.environ)
    with private_domain() as outer, private_domain() as inner:
        assert outer != inner == int(os.environ["ROS_DOMAIN_ID"])
        assert os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] == "LOCALHOST"
        assert "ROS_STATIC_PEERS" not in os.environ
    assert os.environ == before
