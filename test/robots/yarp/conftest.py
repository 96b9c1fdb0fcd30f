"""A YARP network of the tests' own, on loopback: a real name server and YARP's fake devices."""

import socket
import subprocess
import time
from contextlib import ExitStack, closing, suppress

import pytest

from mil_hand_detection.config.icub import JOINT_NAMES
from mil_hand_detection.nodes.runtime.graph import Graph
from mil_hand_detection.robots import yarp as yarp_support


class Lab:
    def __init__(self, port, log, cleanup):
        self.port, self.log, self.cleanup = port, log, cleanup
        self.service = None

    def start(self, *command):
        process = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        self.cleanup.callback(lambda: (process.kill(), process.wait()))
        return process

    def name_server(self):
        import yarp

        server = self.start("yarpserver", "--ip", "127.0.0.1", "--socket", self.port, "--read")
        deadline = time.monotonic() + 60
        while not yarp.Network.checkNetwork(2.0):
            assert time.monotonic() < deadline and server.poll() is None
            time.sleep(0.2)
        return server

    def device(self, wrapper, device, name, *options):
        bundle = "--device", "deviceBundler", "--wrapper_device", wrapper, "--attached_device", device
        return self.start("yarpdev", *bundle, "--name", name, *options)

    def camera(self, width=320):
        size = "--width", width, "--height", 240
        return self.device("frameGrabber_nws_yarp", "fakeFrameGrabber", "/icub/cam/right", *size, "--period", 0.033)

    def board(self, part, low=-100.0, high=100.0, names=None):
        names = names or JOINT_NAMES[part]
        axes = len(names)
        limits = "--LIMITS::Min", f"({f' {low}' * axes})", "--LIMITS::Max", f"({f' {high}' * axes})"
        options = "--period", 0.01, "--GENERAL::Joints", axes, "--GENERAL::AxisName", f"({' '.join(names)})", *limits
        return self.device("controlBoard_nws_yarp", "fakeMotionControl", f"/icub/{part}", *options)

    def remote(self, part):
        """The board as any other YARP program sees it."""
        import yarp

        self.client.until(lambda: yarp.Network.exists(f"/icub/{part}/rpc:i"), f"the board {part}")
        options = yarp.Property()
        options.fromString(f"(device remote_controlboard) (remote /icub/{part}) (local /test/{part})")
        driver = yarp.PolyDriver()
        self.client.until(lambda: driver.open(options), f"a connection to {part}")
        self.cleanup.callback(driver.close)
        return driver

    def nodes(self, *names, **parameters):
        from mil_hand_detection.nodes.client import Client

        self.graph = self.cleanup.enter_context(Graph(parameters, names, log=self.log))
        self.client = self.cleanup.enter_context(closing(Client(self.graph)))
        return self.client

    def set_babbling(self, on):
        from std_srvs.srv import SetBool

        self.service = self.service or self.client.node.create_client(SetBool, "/mil_hand/set_babbling")
        self.client.until(self.service.service_is_ready, "the service")
        self.client.until((answer := self.service.call_async(SetBool.Request(data=on))).done, "an answer")
        return answer.result()

    def says(self, text, times=1):
        assert self.client.wait(lambda: self.log.read_text().count(text) >= times, 120), self.log.read_text()


def free_port():
    """The name server gives out the ports after its own, so they must lie below those that the kernel gives out."""
    for port in range(11000, 32000, 1000):
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port
    pytest.fail("no port is free for a name server")


@pytest.fixture(scope="session")
def yarp_port(tmp_path_factory):
    """YARP reads its name server's address once in a process."""
    if reason := yarp_support.missing():
        pytest.skip(reason)
    port, folder = free_port(), tmp_path_factory.mktemp("yarp")
    (folder / "yarp.conf").write_text(f"127.0.0.1 {port} yarp\n")
    with pytest.MonkeyPatch.context() as patch:
        for name in ("YARP_CONFIG_HOME", "YARP_DATA_HOME", "YARP_RUNTIME_DIR"):
            patch.setenv(name, str(folder))
        for name, value in {"YARP_NAMESPACE": "/root", "YARP_IP": "127.0.0.1", "YARP_QUIET": "1"}.items():
            patch.setenv(name, value)
        import yarp

        yarp.Log.setMinimumPrintLevel(yarp.Log.WarningType)
        yarp.Network.init()
        yield port


@pytest.fixture
def lab(yarp_port, domain, tmp_path):
    with ExitStack() as cleanup:
        yield Lab(yarp_port, tmp_path / "nodes.log", cleanup)
