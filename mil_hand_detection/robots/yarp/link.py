"""A connection to something on the YARP network, kept up by a thread of its own."""

import os
import socket
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import ExitStack

import yarp

RETRY = 0.5
PATIENCE = 2.0
"""Seconds after which a call to the network, or a silent port, is given up."""


class LinkError(Exception):
    """Says why the link is down."""


class Link(ABC):
    """Connects to `port` whenever it is there. `report(problem)` is called at each change; None means connected."""

    def __init__(self, port: str, report: Callable[[str | None], None]) -> None:
        self.port, self._report = port, report
        self.local = f"/mil_hand/{socket.gethostname()}/{os.getpid()}{port}"
        self.problem: str | None = f"not yet connected to {port}"
        self.closing = threading.Event()
        self.thread = threading.Thread(target=self._keep_up, name=port, daemon=True)

    @abstractmethod
    def serve(self, cleanup: ExitStack) -> None:
        """Connect and work until `closing` is set, or raise LinkError."""

    def require(self, port: str) -> None:
        if not yarp.Network.checkNetwork(PATIENCE):
            raise LinkError(f"waiting for the YARP name server {yarp.Network.getNameServerName()}")
        if not yarp.Network.exists(port):
            raise LinkError(f"waiting for the port {port}")

    def note(self, problem: str | None) -> None:
        if problem != self.problem:
            self.problem = problem
            self._report(problem)

    def _keep_up(self) -> None:
        while not self.closing.is_set():
            try:
                with ExitStack() as cleanup:
                    self.serve(cleanup)
            except LinkError as error:
                self.note(str(error))
                self.closing.wait(RETRY)
