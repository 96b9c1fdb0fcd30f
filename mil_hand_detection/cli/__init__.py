"""The `mil-hand` command. These modules only parse and print, and import heavy ones inside a command."""

import os
import signal
import sys

import typer

from mil_hand_detection.cli import demo, evaluate, info, live, offline, robots, services
from mil_hand_detection.errors import InputError

_THREAD_POOLS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "OPENCV_FOR_THREADS_NUM")


def create_app() -> typer.Typer:
    app = typer.Typer(
        help="A robot learns what its own hand looks like, with no labels, and finds it in images.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    )
    for command in (demo.demo, offline.train, offline.detect, offline.label, evaluate.evaluate, info.info):
        app.command()(command)
    app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})(live.run)
    for command in (services.save, services.load, services.reset, services.learning):
        app.command()(command)
    for command in (live.replay, robots.sim, robots.record, robots.icub):
        app.command()(command)
    return app


def main() -> None:
    # We work on several frames at once. The libraries' own pools, which start on import, would only compete.
    os.environ.update(dict.fromkeys(_THREAD_POOLS, "1"))
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # As on Ctrl-C, temporary files are removed.
    try:
        create_app()(prog_name="mil-hand")
    except InputError as error:
        sys.exit(f"error: {error}")
    except OSError as error:
        sys.exit(f"error: {error.filename}: {error.strerror}" if error.filename else f"error: {error}")
