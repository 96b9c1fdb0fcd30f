"""The status line of a running graph, made from the nodes' diagnostics."""

import os
import sys
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager

from mil_hand_detection.nodes import NAMESPACE

PRINT_SECONDS = 10.0
"""Between two lines, where they cannot be redrawn."""

PARTS = (
    ("hand_localiser", "{rate} Hz"),
    ("self_labeller", "labels: {present} present, {absent} absent, {unsure} unsure"),
    ("mil_trainer", "learned: {positives} with the hand, {negatives} without"),
)


def describe(report: Callable[[str], Mapping[str, str]]) -> str:
    """`report` gives a node's latest diagnostics. Nodes that have sent none are left out."""
    parts = [text.format_map(values) for node, text in PARTS if (values := report(node))]
    trainer = report("mil_trainer")
    off = "learning is off" if trainer.get("learning") == "False" else None
    return " | ".join(filter(None, [*parts, off, trainer.get("verdict")]))


@contextmanager
def status_line(namespace: str = NAMESPACE) -> Iterator[Callable[[float], None]]:
    """Gives a `sleep` that keeps the line up to date. Start the nodes inside, so that their logs go above it."""
    from mil_hand_detection.nodes.client import Client

    with closing(Client(name="status")) as client, _redrawn() if os.isatty(1) and os.isatty(2) else _printed() as show:

        def wait(seconds: float) -> None:
            client.wait(bool, seconds)
            if line := describe(lambda node: client.report(node, namespace)):
                show(line)

        yield wait


@contextmanager
def _printed() -> Iterator[Callable[[str], None]]:
    due = time.monotonic() + PRINT_SECONDS

    def show(line: str) -> None:
        nonlocal due
        if time.monotonic() >= due:
            due = time.monotonic() + PRINT_SECONDS
            print(line, flush=True)

    yield show


@contextmanager
def _redrawn() -> Iterator[Callable[[str], None]]:
    """Standard error, which the nodes inherit, becomes a pipe whose lines are printed above the status."""
    from rich.live import Live
    from rich.text import Text

    def relay() -> None:
        with open(reader, errors="replace") as lines:
            for line in lines:
                live.console.print(Text.from_ansi(line.rstrip("\n")), soft_wrap=True)

    with Live(auto_refresh=False, redirect_stdout=False, redirect_stderr=False) as live:
        (reader, writer), terminal = os.pipe(), os.dup(2)
        os.dup2(writer, 2)
        os.close(writer)
        (thread := threading.Thread(target=relay, daemon=True)).start()
        try:
            yield lambda line: live.update(Text(line), refresh=True)
        finally:
            sys.stderr.flush()
            os.dup2(terminal, 2)
            os.close(terminal)
            thread.join(1)  # A process that has outlived its node may still hold the pipe.
