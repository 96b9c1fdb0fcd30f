"""The two ways to start the nodes, each in a private ROS domain on this host."""

import subprocess
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import psutil

from benchmarks.timing import MIL_HAND
from mil_hand_detection.nodes.client import Client, private_graph
from mil_hand_detection.nodes.environment import private_domain

Running = tuple[Client, list[psutil.Process]]
"""A client, and the processes that were started."""


@contextmanager
def separate_nodes(model: Path) -> Iterator[Running]:
    with private_graph({"model_path": model}, log=model.with_suffix(".log")) as client:
        yield client, [psutil.Process(process.pid) for process in client.graphs[0].processes.values()]


@contextmanager
def run_command(model: Path) -> Iterator[Running]:
    with (
        private_domain(),
        model.with_suffix(".log").open("ab") as log,
        subprocess.Popen([MIL_HAND, "run", "--model", model], stdout=log, stderr=log) as process,
    ):
        try:
            with closing(Client()) as client:
                yield client, [psutil.Process(process.pid)]
        finally:
            process.terminate()


def cpu_of(processes: Iterable[psutil.Process]) -> float:
    """Processor time so far, of these processes and their children."""
    family = (member for process in processes for member in (process, *process.children(recursive=True)))
    return float(sum(sum(member.cpu_times()[:2]) for member in family))
