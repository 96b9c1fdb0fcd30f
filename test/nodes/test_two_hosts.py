"""Two network namespaces joined by a veth pair stand for two computers. Neither can reach any other network."""

import os
import shutil
import subprocess
import sys
from contextlib import ExitStack

import cv2
import pytest

from mil_hand_detection import HandDetector

pytestmark = pytest.mark.ros
FRAMES = 40

# A private /dev/shm too, as a real host has: otherwise DDS could pass the network by.
ON_HOST = 'mount -t tmpfs tmpfs /dev/shm && exec "$@"'
LEARNER = """
import sys
from contextlib import closing
from mil_hand_detection import msg
from mil_hand_detection.nodes.client import Client
from mil_hand_detection.nodes.runtime.graph import Graph

with Graph({"model_path": sys.argv[1]}) as graph, closing(Client(graph)) as client:
    with client.listening(msg.Detection, "/mil_hand/detection") as found:
        client.call("set_label", present=True, seconds=3600.0)
        client.until(lambda: client.node.count_publishers("/mil_hand/detection"), "the localiser")
        print("ready", flush=True)
        client.until(lambda: len(found) == int(sys.argv[2]), "the detections")
        sys.stdin.read()
    print(sum(detection.present for detection in found))
"""


def ip(*words):
    return subprocess.run(["ip", *" ".join(words).split()], check=True, capture_output=True, text=True).stdout


@pytest.fixture
def hosts(domain):
    if os.geteuid() or not shutil.which("ip"):
        pytest.skip("making network namespaces needs root and iproute2")
    names = [f"mil_hand_{os.getpid()}_{role}" for role in ("camera", "learner")]
    with ExitStack() as stack:
        try:
            for name in names:
                ip("netns add", name)
                stack.callback(ip, "netns delete", name)
            ip("-n", names[0], "link add wire type veth peer name wire netns", names[1])
        except subprocess.CalledProcessError as error:
            pytest.skip(f"this system does not allow network namespaces: {error.stderr.strip()}")
        for number, name in enumerate(names, 1):
            ip("-n", name, f"address add 192.0.2.{number}/24 dev wire")
            for setup in ("link set lo up", "link set wire up", "route add 224.0.0.0/4 dev wire"):
                ip("-n", name, setup)
        yield names


def on(host, *python_arguments):
    within = ["ip", "netns", "exec", host, "sh", "-c", ON_HOST, "sh", "env", "ROS_AUTOMATIC_DISCOVERY_RANGE=SUBNET"]
    return [*within, sys.executable, "-c", *map(str, python_arguments)]


def test_the_camera_is_on_one_host_and_learning_on_another(hosts, scene, model, tmp_path):
    (frames := tmp_path / "frames").mkdir()
    for index in range(FRAMES):
        cv2.imwrite(str(frames / f"{index}.bmp"), scene.picture(True))
    with subprocess.Popen(
        on(hosts[1], LEARNER, model, FRAMES), stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as learner:
        try:
            assert learner.stdout.readline() == "ready\n"
            replay = ["from mil_hand_detection.cli import main; main()", "replay", frames, "--rate", 0, "--nodes", 4]
            subprocess.run(on(hosts[0], *replay), check=True, timeout=300)
            assert learner.communicate(timeout=300)[0] == f"{FRAMES}\n"
        finally:
            learner.kill()
    assert HandDetector.load(model).trainer.positives == 30 + FRAMES
    crossed = ip("netns exec", hosts[0], "cat /sys/class/net/wire/statistics/tx_bytes")
    assert int(crossed) > FRAMES * scene.picture().nbytes


CAMERA = """
import sys
from sensor_msgs.msg import CompressedImage, Image
from mil_hand_detection.nodes.client import Client

node = Client().node
node.create_publisher(Image, "/eye/image", 1)
node.create_publisher(CompressedImage, "/eye/image/compressed", 1)
sys.stdin.read()
"""
READER = """
from collections import Counter
from mil_hand_detection.nodes.client import Client
from mil_hand_detection.nodes.transport.camera import Camera

client = Client()
client.until(lambda: all(map(client.node.count_publishers, ["/eye/image", "/eye/image/compressed"])), "the camera")
for named in ("", "/eye/image"):
    camera = Camera(client.node, named, lambda *_: None, 1, Counter())
    print(client.until(lambda: camera.connect() or camera.topic, "a choice"))
"""


@pytest.mark.parametrize(("host", "topic"), [(0, "/eye/image"), (1, "/eye/image/compressed")])
def test_raw_images_cross_the_network_only_if_they_are_named(hosts, host, topic):
    with subprocess.Popen(on(hosts[0], CAMERA), stdin=subprocess.PIPE):
        chosen = subprocess.run(on(hosts[host], READER), check=True, timeout=300, stdout=subprocess.PIPE, text=True)
    assert chosen.stdout.split() == [topic, "/eye/image"]
