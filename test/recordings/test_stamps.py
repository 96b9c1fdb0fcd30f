from mil_hand_detection.recordings.stamps import StampRepair, format_stamp


def repaired(*pairs):
    repair = StampRepair()
    return [repair(*pair) for pair in pairs]


def test_stamps_that_run_jump_back_or_leave_gaps_are_kept():
    assert repaired((10, 500), (20, 510), (9000, 520), (10, 530)) == [10, 20, 9000, 10]


def test_unset_stamps_take_the_time_of_arrival_and_stay_distinct():
    assert repaired((0, 500), (0, 500), (0, 500), (0, 510)) == [500, 501, 502, 510]


def test_a_clock_that_freezes_is_carried_on_until_it_runs_again():
    assert repaired((10, 500), (20, 510), (20, 520), (0, 530), (50, 540)) == [10, 20, 30, 40, 50]


def test_a_clock_that_never_ran_is_not_believed():
    assert repaired((7, 500), (7, 510), (7, 520)) == [7, 510, 520]


def test_sources_do_not_freeze_each_other():
    assert repaired((10, 500, "arm"), (10, 501, "head"), (20, 510, "arm")) == [10, 10, 20]


def test_format_keeps_every_nanosecond():
    assert [format_stamp(n) for n in (1700000000_000000001, 0, -5)] == [
        "1700000000.000000001",
        "0.000000000",
        "-0.000000005",
    ]
