"""Starts and stops nodes as processes. It needs no rclpy itself."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from mil_hand_detection.config.nodes import model_path
from mil_hand_detection.errors import InputError
from mil_hand_detection.learning.model_writing import sole_writer
from mil_hand_detection.nodes import NAMESPACE, NODES
from mil_hand_detection.nodes.environment import tuning
from mil_hand_detection.nodes.runtime.process import REFUSED, STOP_SECONDS, SUPERVISED, Backoff, Stop

_MAIN = (
    "import sys; sys.path = list(filter(None, sys.path)); "
    "from mil_hand_detection.nodes.executables import run; run(sys.argv.pop(1))"
)
"""The working directory is taken off the path: a source tree there would hide the installed package."""


def parameter_arguments(parameters: Mapping[str, Any]) -> list[str]:
    """`-p name:=value` for each. JSON is YAML, and keeps text as text; ROS cannot take an empty list."""
    values = {name: [""] if value in ((), []) else value for name, value in parameters.items()}
    texts = {name: json.dumps(value, ensure_ascii=False, default=str) for name, value in values.items()}
    return [word for name, text in texts.items() for word in ("-p", f"{name}:={text}")]


class Graph:
    """Nodes that share `parameters` and `ros_args`. On leaving `with`, they are stopped and the trainer saves.

    They also stop if this process dies. Their output is this process's, or goes to the file `log`.
    """

    def __init__(
        self,
        parameters: Mapping[str, Any] | None = None,
        nodes: Iterable[str] = NODES,
        namespace: str = NAMESPACE,
        ros_args: Sequence[str] = (),
        log: Path | None = None,
    ) -> None:
        self.parameters, self.nodes, self.log = dict(parameters or {}), tuple(nodes), log
        self.namespace, self._ros_args = "/" + namespace.strip("/"), ros_args
        self.parameters["model_path"] = model_path(self.parameters, self.namespace)
        self.processes: dict[str, subprocess.Popen[bytes]] = {}

    def __enter__(self) -> "Graph":
        if "mil_trainer" in self.nodes and not self._ros_args:  # Those may name another model.
            with sole_writer(self.parameters["model_path"]):
                pass  # The trainer would refuse too, but only once the others had joined the running graph.
        for name in self.nodes:
            self.start(name)
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def start(self, name: str, **parameters: Any) -> None:
        arguments = ["-r", f"__ns:={self.namespace}", *parameter_arguments(self.parameters | parameters)]
        with open(self.log or os.devnull, "ab") as log:
            self.processes[name] = subprocess.Popen(
                [sys.executable, "-c", _MAIN, name, "--ros-args", *arguments, *self._ros_args],
                env=os.environ | tuning() | {SUPERVISED: "1"},
                stdin=subprocess.PIPE,
                stdout=log if self.log else None,
                stderr=log if self.log else None,
                start_new_session=True,
            )

    def stop(self, *names: str) -> dict[str, int]:
        """Stop these nodes, or all. Returns their exit codes."""
        stopping = {name: self.processes.pop(name) for name in names or list(self.processes)}
        for process in stopping.values():
            assert process.stdin
            process.stdin.close()
        for process in stopping.values():
            try:
                process.wait(STOP_SECONDS)
            except subprocess.TimeoutExpired:
                process.kill()
        return {name: process.wait() for name, process in stopping.items()}

    def check(self) -> None:
        """Raise if a node has exited."""
        for name, process in self.processes.items():
            if process.poll() is not None:
                output = f":\n{self.log.read_text(errors='replace')[-2000:]}" if self.log else ""
                raise InputError(f"{name} stopped with exit code {process.returncode}{output}")

    def supervise(self, stop: Stop, wait: Callable[[float], None]) -> None:
        """Until `stop`, restart any node that was killed or crashed. One that refuses to run ends the graph."""
        backoffs, due = {name: Backoff() for name in self.nodes}, dict[str, float]()
        while not stop:
            wait(0.2)
            now = time.monotonic()
            for name in self.nodes:
                if name in due:
                    if now >= due[name]:
                        del due[name]
                        self.start(name)
                elif (code := self.processes[name].poll()) == REFUSED:
                    raise InputError(f"{name} cannot run, for the reason above")
                elif code is not None and not stop:
                    due[name] = now + (delay := backoffs[name].delay(now))
                    print(f"{name} ended with code {code}; starting it again in {delay:g} s", file=sys.stderr)
                    self.stop(name)
        if failed := [name for name, code in self.stop().items() if code > 0]:
            raise InputError(f"{', '.join(failed)} failed while stopping")
