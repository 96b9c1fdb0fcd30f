import pytest

from mil_hand_detection.recordings.topics import cameras, info_topic, is_rectified


@pytest.mark.parametrize(
    ("topics", "found"),
    [
        ("/c/image/zstd /c/image/compressed /c/image/ffmpeg /c/image/compressedDepth", "/c/image/compressed"),
        ("/c/color/image_raw /c/depth/image_rect_raw/zstd /c/infra1/image_rect_raw", "/c/color/image_raw"),
        ("/depth_camera/image /depth_camera/depth_image", "/depth_camera/image"),
        ("/depth_camera/image /usb_cam/image", "/depth_camera/image /usb_cam/image"),
        ("/rgb/image_raw /depth_to_rgb/image_raw /ir/image_raw", "/rgb/image_raw"),
        ("/c/infra1/image /c/depth/image", "/c/infra1/image"),
        ("/chair/image /iris/image", "/chair/image /iris/image"),
        ("/c/depth/image", ""),
    ],
)
def test_a_camera_counts_once(topics, found):
    assert cameras(topics.split()) == found.split()


def test_what_a_topics_name_says_of_its_calibration():
    assert info_topic("/c/image_raw/zstd") == "/c/camera_info"
    assert info_topic("/image") == "/camera_info"
    assert info_topic("/device_0/sensor_1/Color_0/image/data") == "/device_0/sensor_1/Color_0/info/camera_info"
    assert [is_rectified(topic) for topic in ("/c/image_rect_color", "/direct/image")] == [True, False]
