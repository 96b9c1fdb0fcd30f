import json
import os
from contextlib import closing
from fractions import Fraction

import pytest

from mil_hand_detection.nodes import missing_ros
from mil_hand_detection.nodes.environment import private_domain

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def pytest_configure(config):
    config.addinivalue_line("markers", "ros: needs rclpy and this package's messages")


def pytest_collection_modifyitems(items):
    if reason := missing_ros():
        for item in items:
            if item.get_closest_marker("ros"):
                item.add_marker(pytest.mark.skip(reason))


@pytest.fixture(scope="session")
def packets():
    """packets(images) gives the number of the image and the bytes of each packet of a video, as they are sent."""

    def packets(images, encoder="libx264", **options):
        import av

        codec = av.CodecContext.create(encoder, "w")
        (codec.height, codec.width), codec.pix_fmt, codec.time_base = images[0].shape[:2], "yuv420p", Fraction(1, 15)
        codec.options = {"g": "6", "crf": "12", **(options or {"tune": "zerolatency"})}
        frames = [av.VideoFrame.from_ndarray(image, "bgr24") for image in images]
        for number, frame in enumerate(frames):
            frame.pts = number
        return [(packet.pts, bytes(packet)) for frame in [*frames, None] for packet in codec.encode(frame)]

    return packets


@pytest.fixture
def domain(tmp_path, monkeypatch):
    """ROS stays on this host, in a domain of its own, and keeps its logs and models out of the user's home."""
    monkeypatch.setenv("ROS_HOME", str(tmp_path / "ros_home"))
    with private_domain() as number:
        yield number


@pytest.fixture
def client(domain):
    from mil_hand_detection.nodes.client import Client

    with closing(Client()) as client:
        yield client


@pytest.fixture
def lerobot(tmp_path):
    """lerobot(images, states, lengths) writes a dataset at 10 Hz, laid out as the `lerobot` package does."""
    import av
    import cv2
    import pyarrow.parquet

    def write_table(path, rows):
        path.parent.mkdir(parents=True, exist_ok=True)
        pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows), path)

    def write_video(path, images, codec):
        path.parent.mkdir(parents=True, exist_ok=True)
        with av.open(str(path), "w") as file:
            stream = file.add_stream(codec, 10, options={"g": "4", "crf": "12"})
            stream.codec_context.height, stream.codec_context.width = images[0].shape[:2]
            for image in [*images, None]:
                file.mux(stream.encode(None if image is None else av.VideoFrame.from_ndarray(image, "bgr24")))

    def lerobot(images, states, lengths, version="v2.1", codec="libx264", state="state", names=None, cameras=("top",)):
        root, shared = tmp_path / "dataset", version == "v3.0"
        chunk = "chunk-{chunk_index:03d}/file-{file_index:03d}" if shared else "chunk-{episode_chunk:03d}"
        paths = {
            "data_path": f"data/{chunk}.parquet" if shared else f"data/{chunk}/episode_{{episode_index:06d}}.parquet",
            "video_path": f"videos/{{video_key}}/{chunk}.mp4"
            if shared
            else f"videos/{chunk}/{{video_key}}/episode_{{episode_index:06d}}.mp4",
        }
        rows, episodes = [], []
        for number, length in enumerate(lengths):
            episodes.append({"episode_index": number, "length": length})
            if shared:
                places = [
                    f"{part}/{kind}_index"
                    for part in ("data", *(f"videos/{c}" for c in cameras))
                    for kind in ("chunk", "file")
                ]
                episodes[-1] |= dict.fromkeys(places, 0) | {
                    f"videos/{c}/from_timestamp": len(rows) / 10 for c in cameras
                }
            for n in range(length):
                values = [float(value) for value in states[len(rows)]]
                stored = {"bytes": cv2.imencode(".png", images[len(rows)])[1].tobytes()} if codec == "png" else None
                rows.append({"timestamp": n / 10, "episode_index": number, state: values, "action": values[::-1]})
                rows[-1] |= dict.fromkeys(cameras if stored else (), stored)
        for number in [0] if shared else range(len(lengths)):
            part = slice(None) if shared else slice(sum(lengths[:number]), sum(lengths[: number + 1]))
            place = {"episode_index": number, "episode_chunk": 0, "chunk_index": 0, "file_index": 0}
            write_table(root / paths["data_path"].format(**place), rows[part])
            for camera in cameras if codec != "png" else ():
                write_video(root / paths["video_path"].format(**place, video_key=camera), images[part], codec)

        features = {camera: {"dtype": "image" if codec == "png" else "video"} for camera in cameras}
        features |= {
            name: {"dtype": "float32", "shape": [len(states[0])], "names": names} for name in ("action", state)
        }
        info = {"codebase_version": version, "fps": 10, "total_episodes": len(lengths), "features": features}
        (root / "meta").mkdir()
        (root / "meta/info.json").write_text(json.dumps(info | paths))
        if shared:
            write_table(root / "meta/episodes/chunk-000/file-000.parquet", episodes)
        elif version == "v2.1":
            (root / "meta/episodes.jsonl").write_text("".join(json.dumps(episode) + "\n" for episode in episodes))
        return root

    return lerobot
