import pytest

from mil_hand_detection import HandDetector, msg
from mil_hand_detection.nodes.transport.messages import PROGRESS

pytestmark = pytest.mark.ros


def test_a_person_teaches_two_targets_on_one_extractor(start, client, camera, scene, small, reported, tmp_path):
    """One through the service, and one through labels with no stamp, as `ros2 topic pub` sends them."""
    learner = ["mil_trainer", "hand_localiser"]
    first = start(["feature_extractor", *learner], model_path=tmp_path / "first.mil", label_hold=3600, **small)
    second = start(
        learner,
        "/mil_object",
        ["-r", "features:=/mil_hand/features"],
        model_path=tmp_path / "second.mil",
        label_hold=3600,
        **small,
    )
    labels = client.node.create_publisher(msg.Label, "/mil_object/label", 10)
    client.until(labels.get_subscription_count, "the second trainer")
    for namespace in ("/mil_hand", "/mil_object"):
        assert not camera.detection(scene.picture(True, True), namespace).present

    def said(kind):
        return any((p.node, p.kind) == ("/mil_object/mil_trainer", kind) for p in progress)

    def say(shown):
        progress.clear()
        labels.publish(msg.Label(present=shown[1]))
        client.until(lambda: said(msg.Progress.LABEL), "the label")
        assert client.call("set_label", present=shown[0]).success

    with (
        client.listening(msg.Features, "/mil_hand/features") as bags,
        client.listening(msg.Progress, PROGRESS) as progress,
    ):
        client.until(lambda: said(msg.Progress.READY), "the trainer")
        camera.show_until(scene.picture(), lambda: bags, "features")
        for index in range(41):
            client.until(lambda: bags[-1].header == camera.last, "the frame's features")
            say(shown := (index % 2 == 0, index % 4 < 2))
            camera.show(scene.picture(*shown))
        client.until(lambda: bags[-1].header == camera.last, "the frame's features")
        progress.clear()
        labels.publish(msg.Label(unsure=True))
        client.until(lambda: said(msg.Progress.LABEL), "the last label")
    assert client.call("set_label", seconds=0.01).success
    client.wait(lambda: False, 0.02)  # At least as long as that label holds.

    both = scene.picture(True, True)
    assert camera.detects(both, scene.on_card)
    assert camera.detects(both, lambda detection: scene.on_card(detection, scene.SECOND), "/mil_object")
    assert not camera.detection(scene.picture(second=True)).present
    assert not camera.detection(scene.picture(first=True), "/mil_object").present
    assert client.node.count_publishers("/mil_hand/features") == 1

    first.stop(), second.stop()
    for name in ("first.mil", "second.mil"):
        trainer = HandDetector.load(tmp_path / name).trainer
        assert (trainer.positives, trainer.negatives) == (21, 10)  # Ten more show the bare wall: empty bags.
