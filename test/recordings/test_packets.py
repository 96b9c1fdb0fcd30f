import numpy as np
import pytest

from mil_hand_detection.errors import InputError
from mil_hand_detection.reading import Reading
from mil_hand_detection.recordings import open_recording

START, PERIOD = 10**18, 10**8
IMAGES = [np.full((64, 96, 3), 10 * n + 5, np.uint8) for n in range(20)]
MESSAGES = {
    "CompressedImage": lambda name, data: ("sensor_msgs/msg/CompressedImage", name, data),
    "CompressedVideo": lambda name, data: ("foxglove_msgs/msg/CompressedVideo", data, name),
    "FFMPEGPacket": lambda name, data: (
        "ffmpeg_image_transport_msgs/msg/FFMPEGPacket",
        96,
        64,
        name,
        0,
        0,
        False,
        data,
    ),
}


def read(bags, sent, name="h264", message="CompressedImage", kind="mcap"):
    messages = [
        (
            "/eye/video",
            START + place * PERIOD,
            START + number * PERIOD,
            MESSAGES[message](name, np.frombuffer(data, np.uint8)),
        )
        for place, (number, data) in enumerate(sent)
    ]
    reading = Reading(open_recording(bags.write(kind, messages)))
    steps = reading.steps("", 96)
    return [(s.shot.index, (s.shot.stamp - START) / PERIOD, int(s.frame.image.mean()) // 10) for s in steps], reading


@pytest.mark.parametrize("message", MESSAGES)
@pytest.mark.parametrize(
    ("encoder", "name", "kind"),
    [
        ("libx264", "h264", "mcap"),
        ("libx264", "libx264", "ros1"),
        ("libx264", "h264;yuv420p;bgr8;bgr8", "foxglove"),
        ("libx265", "h265", "sqlite3"),
        ("libx265", "hevc_nvenc", "mcap"),
    ],
)
def test_video_in_each_type_of_message(bags, packets, message, encoder, name, kind):
    frames, reading = read(bags, packets(IMAGES, encoder), name, message, kind)
    assert (frames, reading.notes()) == ([(n, n, n) for n in range(20)], [])


@pytest.mark.parametrize("stamped_as_sent", [False, True])
@pytest.mark.parametrize("encoder", ["libx264", "libx265"])
def test_frames_that_are_sent_out_of_order_get_their_own_stamps(bags, packets, encoder, stamped_as_sent):
    sent = packets(IMAGES, encoder, **{f"{encoder[3:]}-params": "bframes=2:b-adapt=0:scenecut=0"})
    assert [number for number, _ in sent] != list(range(20))
    sent = list(enumerate(data for _, data in sent)) if stamped_as_sent else sent
    assert read(bags, sent, encoder)[0] == [(n, n, n) for n in range(20)]


@pytest.mark.parametrize("encoder", ["libx264", "libx265"])
def test_a_recording_that_begins_between_key_frames_starts_at_the_next(bags, packets, encoder):
    frames, reading = read(
        bags, packets(IMAGES, encoder, tune="zerolatency", **{f"{encoder[3:]}-params": "scenecut=0"})[2:], encoder
    )
    assert frames == [(n - 2, n, n) for n in range(6, 20)]
    assert "skipped: 4" in reading.notes()[0]


def test_packets_that_hold_no_video_name_the_codec(bags):
    with pytest.raises(InputError, match=r"the H\.264 packet is damaged"):
        read(bags, [(n, bytes(n)) for n in range(50)])
