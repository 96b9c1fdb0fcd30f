"""Lets a command finish its work after a first signal."""

import math
import os
import signal
import time
from contextlib import suppress

from mil_hand_detection.nodes.runtime.process import Stop

ECHO = 0.1
"""Seconds within which a second signal is the first again: `timeout` signals both the process and its group."""


class Interruption(Stop):
    """In a `with` block, the first signal only makes this true. The second ends the process at once."""

    number, _since = 0, math.inf

    def __enter__(self) -> "Interruption":
        return self

    def __exit__(self, *_: object) -> None:
        for number, handler in self.replaced.items():
            signal.signal(number, handler)

    def ask(self, number: int, _: object = None) -> None:
        if not self:
            super().ask(number)
            self.number, self._since = number, time.monotonic()
            with suppress(OSError):  # The terminal may be gone. `print` is not safe in a handler.
                os.write(2, b"\nStopping, to save what has been learned. Ctrl-C again quits at once.\n")
        elif number != signal.SIGHUP and time.monotonic() - self._since > ECHO:
            signal.signal(number, signal.SIG_DFL)
            signal.raise_signal(number)
