"""A connection to something on the YARP network, kept up by a thread of its own."""

import os
import socket
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import ExitStack

import yarp

RETRY = 0.5
TIMEOUT = 2.0
"""Seconds after which a call to the network, or a silent port, is given up."""


class YarpError(Exception):
    """Says why the connection is down."""


class Connection(ABC):
    """Connects to `port` whenever it is there. `report(problem)` is called at each change; None means connected."""

    def __init__(self, port: str, report: Callable[[str | None], None]) -> None:
        self.port, self._report = port, report
        self.local = f"/mil_hand/{socket.gethostname()}/{os.getpid()}{port}"
        self.problem: str | None = f"not yet connected to {port}"
        self.closing = threading.Event()
        self.thread = threading.Thread(target=self._run, name=port, daemon=True)

    @abstractmethod
    def serve(self, cleanup: ExitStack) -> None:
        """Connect and work until `finished`, or raise YarpError."""

    def finished(self) -> bool:
        return self.closing.is_set()

    def require(self, port: str) -> None:
        if not yarp.Network.checkNetwork(TIMEOUT):
            raise YarpError(f"waiting for the YARP name server {yarp.Network.getNameServerName()}")
        if not yarp.Network.exists(port):
            raise YarpError(f"waiting for the port {port}")

    def note(self, problem: str | None) -> None:
        if problem != self.problem:
            self.problem = problem
            self._report(problem)

    def _run(self) -> None:
        while not self.finished():
            with ExitStack() as cleanup:
                try:
                    self.serve(cleanup)
                    return
                except YarpError as error:
                    self.note(str(error))  # Before the cleanup, which waits for a peer that is paused.
            time.sleep(RETRY)
