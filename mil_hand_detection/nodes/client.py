"""Drives a graph from Python: replays recordings, calls services, and listens. For the demo, benchmarks and tests."""

import os
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any

import rclpy
from diagnostic_msgs.msg import DiagnosticArray
from rclpy.executors import SingleThreadedExecutor
from std_srvs.srv import SetBool, Trigger

from mil_hand_detection import msg, srv
from mil_hand_detection.config.nodes import model_path
from mil_hand_detection.data import Detection
from mil_hand_detection.errors import InputError
from mil_hand_detection.learning.model_store import learning_off_file
from mil_hand_detection.nodes import NAMESPACE, NODES
from mil_hand_detection.nodes.environment import private_domain, tune_process
from mil_hand_detection.nodes.replay.player import Player, Track
from mil_hand_detection.nodes.runtime.graph import Graph
from mil_hand_detection.nodes.runtime.process import start_ros
from mil_hand_detection.nodes.transport.messages import to_detection
from mil_hand_detection.nodes.transport.names import full_name
from mil_hand_detection.recordings import Recording

PATIENCE = 120.0
_DETECTION = f"{NAMESPACE}/detection"
_SERVICES = {
    "save_model": srv.SaveModel,
    "load_model": srv.LoadModel,
    "reset_model": Trigger,
    "set_learning": SetBool,
    "set_label": srv.SetLabel,
}


class Client:
    """A node with its own context, which spins only while it waits. Waiting fails if a node of `graphs` dies."""

    def __init__(self, *graphs: Graph, name: str = "client") -> None:
        tune_process()
        self.graphs = list(graphs)
        self._context = rclpy.Context()
        start_ros([], self._context)
        self.node = rclpy.create_node(
            f"mil_hand_{name}_{os.getpid()}", context=self._context, start_parameter_services=False
        )
        self._executor = SingleThreadedExecutor(context=self._context)
        self._executor.add_node(self.node)
        self._clients: dict[str, Any] = {}
        self._reports: dict[str, dict[str, str]] | None = None

    def close(self) -> None:
        self._executor.shutdown()
        self.node.destroy_node()
        self._context.shutdown()

    def wait(self, condition: Callable[[], Any], seconds: float) -> Any:
        """Spin until the condition holds, for `seconds` at most. Returns its last value."""
        deadline = time.monotonic() + seconds
        while not (value := condition()) and (left := deadline - time.monotonic()) > 0:
            self._executor.spin_once(min(left, 0.1))
            for graph in self.graphs:
                graph.check()
        return value

    def until(self, condition: Callable[[], Any], what: str) -> Any:
        if not (value := self.wait(condition, PATIENCE)):
            raise InputError(f"waited {PATIENCE:g} s for {what}; the nodes' reports: {self._reports}")
        return value

    @contextmanager
    def listening(self, kind: Any, topic: str, qos: Any = 4096) -> Iterator[list[Any]]:
        """A list that fills with the topic's messages whenever the client waits."""
        messages: list[Any] = []
        subscription = self.node.create_subscription(kind, topic, lambda message: messages.append(message), qos)
        try:
            yield messages
        finally:
            self.node.destroy_subscription(subscription)

    def report(self, name: str, namespace: str = NAMESPACE) -> dict[str, str]:
        """The values and the `message` in a node's latest diagnostics; empty until some have been heard."""
        if self._reports is None:
            self._reports = {}
            self.node.create_subscription(DiagnosticArray, "/diagnostics", self._take_reports, 20)
        return self._reports.get(full_name(namespace, name), {})

    def call(self, service: str, namespace: str = NAMESPACE, patience: float = PATIENCE, **request: Any) -> Any:
        """The response of one of the trainer's services, which must appear within `patience` seconds."""
        name, kind = full_name(namespace, service), _SERVICES[service]
        if name not in self._clients:
            self._clients[name] = self.node.create_client(kind, name)
        if not self.wait(self._clients[name].service_is_ready, patience):
            others = [found for found, _ in self.node.get_service_names_and_types() if found.endswith(f"/{service}")]
            spaces = ", ".join(found.rpartition("/")[0] or "/" for found in others if found != name)
            hint = f"trainers run in the namespaces {spaces}" if spaces else "is one running, in this ROS_DOMAIN_ID?"
            raise InputError(f"no trainer answered on {name} in {patience:g} s; {hint}")
        future = self._clients[name].call_async(kind.Request(**request))
        self.until(future.done, f"an answer from {name}")
        return future.result()

    @contextmanager
    def player(self, recording: Recording, nodes: int = 0) -> Iterator[Player]:
        """A player that all the graphs' nodes, and `nodes` others, are ready for."""
        with closing(Player(self.node, self.wait, recording)) as player:
            self.report("")
            if not player.wait_for_nodes(nodes + sum(len(graph.processes) for graph in self.graphs), PATIENCE):
                raise InputError(f"the nodes were not ready in {PATIENCE:g} s; their reports: {self._reports}")
            yield player

    def learn(self, recording: Recording, track: Track = iter) -> None:
        """Replay as fast as the nodes go without loss, and return when the trainer has had the last self-label."""
        with self.player(recording) as player:
            player.play(track=track)
            if not player.pace.wait_for_labels():
                raise InputError(f"the last label did not reach the trainer; the nodes' reports: {self._reports}")

    def detect(self, recording: Recording, track: Track = iter) -> list[Detection]:
        """A detection for each whole frame. Call `set_learning` first if the model must not change."""
        with self.listening(msg.Detection, _DETECTION) as found, self.player(recording) as player:
            player.play(track=track)
            self.until(lambda: len(found) >= player.frames - player.pace.broken, "the last detection")
        return [to_detection(message) for message in found]

    def _take_reports(self, message: Any) -> None:
        assert self._reports is not None
        for status in message.status:
            self._reports[status.name] = {"message": status.message} | {item.key: item.value for item in status.values}


@contextmanager
def private_graph(
    parameters: Mapping[str, Any] | None = None, nodes: Iterable[str] = NODES, log: Path | None = None
) -> Iterator[Client]:
    """The nodes as processes in a private domain on this host, and a client of theirs.

    Without a `model_path` they start empty and save to a new file, so the robot's own model is left alone.
    A call to `set_learning` ends with the block.
    """
    parameters = dict(parameters or {})
    if not parameters.get("model_path"):
        parameters["model_path"] = model_path(parameters, f"private_{time.time_ns()}")
    with private_domain(), ExitStack() as stack:
        if not (marker := learning_off_file(model_path(parameters, NAMESPACE))).exists():
            stack.callback(marker.unlink, missing_ok=True)
        with Graph(parameters, nodes, log=log) as graph, closing(Client(graph)) as client:
            yield client
