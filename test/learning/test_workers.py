from contextlib import closing
from threading import Event

import pytest

from mil_hand_detection.learning.workers import Workers


def test_second_halves_keep_their_order_when_a_later_job_is_ready_first():
    done, later = [], Event()
    with closing(Workers(2)) as workers:
        workers.submit(lambda: later.wait(60) and "first", done.append)
        workers.submit(lambda: later.set() or "second", done.append)
        workers.wait()
    assert done == ["first", "second"]


@pytest.mark.parametrize("threads", [1, 2])
def test_a_jobs_error_reaches_the_caller(threads):
    with closing(Workers(threads)) as workers, pytest.raises(ZeroDivisionError):
        workers.submit(lambda: 1 / 0, print)
        workers.wait()
