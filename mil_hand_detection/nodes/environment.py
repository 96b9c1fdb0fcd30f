"""The environment that the nodes run in: tuned for large messages and, for tests and the demo, private."""

import ctypes
import fcntl
import os
import random
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from mil_hand_detection.errors import InputError

PROFILE = Path(__file__).with_name("fastdds.xml")
_PROFILE_VARIABLES = ("FASTRTPS_DEFAULT_PROFILES_FILE", "FASTDDS_DEFAULT_PROFILES_FILE")
_LOCAL_PROFILES = ("DEFAULT_FASTRTPS_PROFILES.xml", "DEFAULT_FASTDDS_PROFILES.xml")
"""The names in Fast DDS 2 and 3. It reads these files from the working directory unless `_SKIP_LOCAL` is 1."""
_SKIP_LOCAL = "SKIP_DEFAULT_XML_FILE"
_USERS_DDS = (*_PROFILE_VARIABLES, "FASTDDS_BUILTIN_TRANSPORTS")
_USERS_NETWORK = ("ROS_STATIC_PEERS", "ROS_DISCOVERY_SERVER", "ROS_LOCALHOST_ONLY", "ROS_SECURITY_ENABLE")
_SHARED_MEMORY = Path("/dev/shm")
_ROOM = 128 << 20
"""Free shared memory that a graph with our profile needs. Docker gives a container 64 MiB unless told otherwise."""

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3
_PRIVATE_DOMAINS = range(60, 100)


def tuning() -> dict[str, str]:
    """Variables to add for a node's process. Whatever the user has set is left alone."""
    wanted = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    has_local = os.environ.get(_SKIP_LOCAL) != "1" and any(map(os.path.exists, _LOCAL_PROFILES))
    has_own = has_local or any(map(os.environ.get, _USERS_DDS))
    if not has_own and _SHARED_MEMORY.is_dir() and shutil.disk_usage(_SHARED_MEMORY).free >= _ROOM:
        wanted |= dict.fromkeys(_PROFILE_VARIABLES, str(PROFILE))
    return {name: value for name, value in wanted.items() if not os.environ.get(name)}


def tune_process() -> None:
    """Call before `rclpy.init`, and if possible before NumPy is imported."""
    os.environ.update(tuning())
    # glibc would map and unmap each image-sized buffer, at a page fault for every 4 KiB.
    if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
        mallopt(_M_MMAP_THRESHOLD, 32 << 20)
        mallopt(_M_TRIM_THRESHOLD, 64 << 20)


@contextmanager
def private_domain() -> Iterator[int]:
    """Meanwhile, this process and those that it starts discover only each other: on this host, in a spare domain."""
    before = dict(os.environ)
    with _spare_domain() as domain:
        for name in (*_USERS_NETWORK, *_USERS_DDS):
            os.environ.pop(name, None)
        os.environ.update({_SKIP_LOCAL: "1"}, ROS_DOMAIN_ID=str(domain), ROS_AUTOMATIC_DISCOVERY_RANGE="LOCALHOST")
        try:
            yield domain
        finally:
            os.environ.clear()
            os.environ.update(before)


@contextmanager
def _spare_domain() -> Iterator[int]:
    """A domain that is neither the user's nor held by another caller."""
    for domain in random.sample(_PRIVATE_DOMAINS, len(_PRIVATE_DOMAINS)):
        if str(domain) == os.environ.get("ROS_DOMAIN_ID"):
            continue
        with Path(tempfile.gettempdir(), f"mil_hand_{os.getuid()}_domain_{domain}.lock").open("a") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                continue
            yield domain
            return
    raise InputError(f"ROS domains {_PRIVATE_DOMAINS[0]} to {_PRIVATE_DOMAINS[-1]} are all in use")
