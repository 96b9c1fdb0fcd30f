from itertools import islice
from pathlib import Path

import pytest

import mil_hand_detection
from mil_hand_detection import HandDetector, msg, offline
from mil_hand_detection.nodes import NODES
from mil_hand_detection.reading import Reading
from mil_hand_detection.recordings import open_recording

pytestmark = pytest.mark.ros
SAMPLE = Path(mil_hand_detection.__file__).parent / "sample"


def test_the_nodes_learn_what_the_offline_commands_do_then_save_reset_and_load(start, client, reported, tmp_path):
    train, test = open_recording(SAMPLE / "train"), open_recording(SAMPLE / "test")
    detector = HandDetector()
    offline.train(detector, Reading(train))
    expected = [detection for _, detection in islice(offline.detect(detector, Reading(test)), 150)]
    assert 0 < sum(detection.present for detection in expected) < 150

    def detect():
        return [(d.stamp, d.present, d.score, d.point) for d in client.detect(test, lambda shots: islice(shots, 150))]

    start(model_path=tmp_path / "hand.mil")
    client.learn(train)
    assert client.call("set_learning", data=False).success
    found = detect()
    assert found == [(d.stamp or 1, d.present, d.score, d.point) for d in expected]
    for name in NODES:
        assert reported(name, lambda report: int(report["frames"]) == train.frame_count + 150)["dropped"] == "0"

    assert client.call("save_model").success
    assert client.call("reset_model").success
    assert not any(present for _, present, _, _ in detect())
    assert client.call("load_model").success
    assert detect() == found


def test_any_node_can_start_late_or_be_killed(start, client, camera, scene, model):
    graph = start(["hand_localiser"])
    for name in ("feature_extractor", "self_labeller", "mil_trainer"):
        graph.start(name, **({} if name == "self_labeller" else {"model_path": model}))
    assert camera.detects(scene.picture(True), scene.on_card)

    for name in NODES:
        graph.processes[name].kill()
        graph.stop(name)
        graph.start(name, **({"model_path": model} if name in ("feature_extractor", "mil_trainer") else {}))
        if name == "self_labeller":
            with client.listening(msg.Label, "/mil_hand/label") as labels:
                camera.show_until(scene.picture(), lambda labels=labels: labels, "a label")
        assert camera.detects(scene.picture(True), scene.on_card)

    assert client.call("reset_model").success
    assert camera.detects(scene.picture(True), lambda detection: not detection.present)


def test_the_extractor_follows_the_model_unless_it_was_told_otherwise(start, camera, scene, model, reported):
    graph = start(["hand_localiser"])
    graph.start("mil_trainer", model_path=model)
    graph.start("feature_extractor", features="surf")
    reported("feature_extractor", lambda report: "trained with features sift" in report["message"])
    camera.show_until(
        scene.picture(True),
        lambda: "but the extractor sends surf" in reported("hand_localiser")["message"],
        "a refusal",
    )

    graph.stop("feature_extractor")
    graph.start("feature_extractor")
    assert camera.detects(scene.picture(True), scene.on_card)
