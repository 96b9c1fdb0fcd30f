import numpy as np
import pytest

from mil_hand_detection.data import SECOND, Label
from mil_hand_detection.learning.pairing import FRAME_WAIT, LABEL_WAIT, MOST_BYTES, MOST_LABELS, Pairing

BAG = 310_000


def stamps(rate, seconds):
    return [index * SECOND // rate for index in range(rate * seconds)]


def waiting(frames, size=0):
    """The items are the frames' numbers."""
    pairing = Pairing()
    for index, stamp in enumerate(frames):
        assert pairing.add_frame(stamp, index, size) == []
    return pairing


def answered(pairing, labelled):
    return [item for stamp in labelled for item, _ in pairing.add_label(Label(stamp, True))]


def test_a_frame_and_its_label_meet_once_whichever_comes_first():
    pairing, first, second = Pairing(), Label(1, True), Label(2, False)
    assert pairing.add_frame(1, "a") == pairing.add_label(second) == []
    assert pairing.add_frame(2, "b") == [("b", second)]
    assert pairing.add_label(first) == [("a", first)]
    assert pairing.add_label(first) == pairing.add_frame(2, "c") == []


@pytest.mark.parametrize(("rate", "seconds"), [(5, 60), (15, 60), (90, 4), (120, 4), (240, 4)])
def test_every_late_label_meets_its_frame_at_any_rate(rate, seconds):
    frames = stamps(rate, seconds)
    assert answered(waiting(frames, BAG), frames) == list(range(len(frames)))


def test_past_the_cap_an_even_sample_of_the_whole_wait_is_kept():
    frames = stamps(60, 60)
    kept = answered(waiting(frames, BAG), frames)
    assert len(kept) == MOST_BYTES // BAG
    assert (kept[0], kept[-1]) == (0, len(frames) - 1)
    assert np.diff(kept).max() <= 2 * len(frames) / len(kept)


def test_frames_wait_for_a_bounded_time():
    frames = stamps(1, 200)
    assert answered(waiting(frames), frames) == list(range(199 - FRAME_WAIT // SECOND, 200))


@pytest.mark.parametrize(
    "frames",
    [[1, 2, 3600 * SECOND], [SECOND, 2 * SECOND] * 3, [7, 7, 7]],
    ids=["a pause", "time starts again", "frozen"],
)
def test_jumps_in_time_lose_and_confuse_nothing(frames):
    assert answered(waiting(frames), frames) == list(range(len(frames)))


def test_a_frame_that_got_no_label_does_not_take_a_later_frames():
    assert answered(waiting([1, 2, 3, 1, 2, 3]), [3, 1, 2]) == [2, 3, 4]


def test_labels_may_come_out_of_order():
    assert answered(waiting([1, 2, 3]), [3, 1, 2]) == [2, 0, 1]


def test_sure_labels_that_meet_no_frame_are_counted_and_let_go():
    pairing = Pairing()
    answered(pairing, range(1, MOST_LABELS + 8))
    assert pairing.unmatched == 7
    pairing.add_label(Label(1, None))
    for stamp in stamps(1, LABEL_WAIT // SECOND + 2):
        pairing.add_frame(stamp, None)
    assert pairing.unmatched == MOST_LABELS + 7
