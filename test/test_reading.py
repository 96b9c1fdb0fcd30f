import threading

import pytest

from mil_hand_detection.reading import AHEAD, ordered_map


def test_results_keep_their_order_though_the_first_finishes_last():
    second_done = threading.Event()

    def work(number):
        assert number or second_done.wait(60)
        second_done.set()
        return number

    assert list(ordered_map(work, range(50), 2)) == list(range(50))


def test_reading_ahead_is_bounded():
    items = iter(range(1000))
    results = ordered_map(str, items, 3)
    assert next(results) == "0"
    assert next(items) == 3 * AHEAD + 1


def test_one_thread_is_the_callers():
    assert set(ordered_map(lambda _: threading.get_ident(), range(9), 1)) == {threading.get_ident()}


def test_serial_calls_are_made_in_order_on_one_other_thread():
    calls = []
    list(ordered_map(lambda number: calls.append((number, threading.get_ident())), range(99), 2, serial=True))
    numbers, threads = zip(*calls, strict=True)
    assert numbers == tuple(range(99))
    assert len(set(threads)) == 1 and threads[0] != threading.get_ident()


def test_a_workers_error_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        list(ordered_map(lambda number: 1 / number, range(-9, 9), 2))
