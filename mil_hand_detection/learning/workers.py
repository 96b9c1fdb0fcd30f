"""Threads that keep the order of their jobs."""

from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

T = TypeVar("T")

BACKLOG = 48
"""Jobs that may wait for each thread. Labelled frames come in runs, with seconds of unsure frames between."""


class Workers:
    """Runs the first halves of jobs side by side, and their second halves in order. One thread is the caller's own."""

    def __init__(self, threads: int) -> None:
        self._threads = threads
        self._parallel, self._serial = ThreadPoolExecutor(threads), ThreadPoolExecutor(1)
        self._pending: deque[Future[None]] = deque()

    def submit(self, first: Callable[[], T], then: Callable[[T], None]) -> None:
        if self._threads == 1:
            return then(first())
        started = self._parallel.submit(first)
        self._pending.append(self._serial.submit(lambda: then(started.result())))
        self.wait(BACKLOG * self._threads)

    def wait(self, allowed: int = 0) -> None:
        """Until no more than `allowed` jobs are left. A job's error is raised here."""
        while len(self._pending) > allowed:
            self._pending.popleft().result()

    def close(self) -> None:
        """Drop the jobs that have not begun."""
        self._serial.shutdown(cancel_futures=True)
        self._parallel.shutdown(cancel_futures=True)
