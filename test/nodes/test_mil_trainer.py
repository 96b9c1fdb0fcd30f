import math
import signal
from array import array

import pytest

from mil_hand_detection import Frame, HandDetector, Label, msg
from mil_hand_detection.nodes.client import private_graph
from mil_hand_detection.nodes.transport.messages import LABEL_QUEUE, LATCHED, PROGRESS, from_bag, from_label, to_header

pytestmark = pytest.mark.ros


class Feeder:
    """Stands where the extractor and the labeller would."""

    def __init__(self, client, trained, scene):
        self.client, self._trained, self._image = client, trained, scene.picture(True)
        self.features = client.node.create_publisher(msg.Features, "/mil_hand/features", 100)
        self.labels = client.node.create_publisher(msg.Label, "/mil_hand/label", LABEL_QUEUE)
        self._stamp = 0

    def connect(self, subscribers=1):
        self.client.until(lambda: self.features.get_subscription_count() == subscribers, "subscribers")
        self.client.until(self.labels.get_subscription_count, "the trainer")

    def bag(self, **changes):
        self._stamp += 10**8
        bag = self._trained.extractor(Frame.from_image(self._stamp, self._image, 320))
        message = from_bag(bag, "eye", self._trained.config.feature_signature)
        for name, value in changes.items():
            setattr(message, name, value)
        return message

    def teach(self, positives):
        """One more frame with the target, which brings the model to this many."""
        with self.client.listening(msg.Model, "/mil_hand/model", LATCHED) as models:
            self.features.publish(self.bag())
            self.labels.publish(from_label(Label(self._stamp, True), "eye"))
            self.client.until(lambda: models and models[-1].positives == positives, "the model")


@pytest.fixture
def feeder(client, trained, scene):
    return Feeder(client, trained, scene)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_saves(start, feeder, model, number):
    graph = start(["mil_trainer"], model_path=model, autosave=0)
    feeder.connect()
    feeder.teach(31)
    assert HandDetector.load(model).trainer.positives == 30
    graph.processes["mil_trainer"].send_signal(number)
    assert graph.processes["mil_trainer"].wait(120) == 0
    assert HandDetector.load(model).trainer.positives == 31


def test_autosave_never_replaces_a_foreign_file_and_goes_on_once_it_is_gone(start, client, feeder, model, reported):
    start(["mil_trainer"], model_path=model, autosave=0.2)
    feeder.connect()
    model.write_text("my notes")
    feeder.teach(31)
    reported("mil_trainer", lambda report: "autosave failed" in report["message"])
    assert model.read_text() == "my notes"
    model.unlink()
    client.until(model.exists, "an autosave")
    assert HandDetector.load(model).trainer.positives == 31


def test_services_refuse_and_the_model_stays(start, client, feeder, model):
    start(["mil_trainer"], model_path=model)
    feeder.connect()
    (model.parent / "cut.mil").write_bytes(model.read_bytes()[:1000])
    for service, request, cause in [
        ("load_model", {"path": "cut.mil"}, "damaged"),
        ("load_model", {"path": "none.mil"}, "No such file"),
        ("save_model", {"path": "../hand.mil"}, "not inside the model folder"),
        ("set_label", {"seconds": math.nan}, "seconds must be from"),
    ]:
        response = client.call(service, **request)
        assert not response.success
        assert cause in response.message
    feeder.teach(31)


def test_nothing_is_learned_while_learning_is_off(start, client, feeder, model, reported):
    start(["mil_trainer"], model_path=model, learning=False)
    feeder.connect()
    feeder.teach(30)
    report = reported("mil_trainer", lambda report: report["frames"] == "1")
    assert (report["positives"], report["message"][:24]) == ("30", "learning is switched off")
    assert not client.call("set_label", present=True).success
    assert client.call("set_learning", data=True).success
    feeder.teach(31)


def test_labels_that_come_late_and_in_a_burst_meet_their_frames_at_120_hz(start, client, feeder, model, reported):
    frames = 600
    start(["mil_trainer"], model_path=model)
    feeder.connect()
    message, stamps = feeder.bag(), [10**9 + index * 10**9 // 120 for index in range(frames)]
    with client.listening(msg.Progress, PROGRESS) as progress:
        client.until(lambda: progress, "the trainer")
        for stamp in stamps:
            message.header = to_header(stamp, "eye")
            feeder.features.publish(message)
            client.until(lambda: any(p.stamp == message.header.stamp for p in progress[-5:]), "the frame")
    for stamp in [*stamps, *range(1, LABEL_QUEUE - frames)]:
        feeder.labels.publish(from_label(Label(stamp, stamp in stamps or None), "eye"))
    assert reported("mil_trainer", lambda report: report["positives"] == str(30 + frames))["unmatched_labels"] == "0"


def test_labels_that_match_no_frame_are_explained(start, client, feeder, model):
    start(["mil_trainer"], model_path=model)
    feeder.connect()

    def explained():
        feeder.features.publish(feeder.bag())
        feeder.labels.publish(from_label(Label(12345, True), "eye"))
        return client.wait(lambda: "match no frame" in client.report("mil_trainer").get("message", ""), 0.2)

    assert client.until(explained, "an explanation")


def test_no_message_stops_a_node_or_reaches_the_model(start, client, feeder, model, reported):
    start(["mil_trainer", "hand_localiser"], model_path=model, queue_size=100)
    feeder.connect(2)
    whole = feeder.bag()
    count = len(whole.positions) // 2
    bags = [
        feeder.bag(signature="cnn@320"),
        feeder.bag(fingerprint="other weights"),
        feeder.bag(width=0),
        feeder.bag(length=0),
        feeder.bag(length=3, descriptors=array("f", [0.5] * 3 * count)),
        feeder.bag(positions=whole.positions[:-1]),
        feeder.bag(descriptors=array("f", [math.nan]) * len(whole.descriptors)),
        feeder.bag(length=1, descriptors=array("f", [0.0]) * 30_000, positions=array("f", [0.0]) * 60_000),
    ]
    labels = [msg.Label(region=[1, 2, 3], region_width=2), msg.Label(region=[1])]
    for bag in bags:
        feeder.labels.publish(msg.Label(header=bag.header, present=True))
        feeder.features.publish(bag)
    for label in labels:
        feeder.labels.publish(label)
    reported("mil_trainer", lambda report: report["refused"] == str(len(bags) + len(labels)))
    reported("hand_localiser", lambda report: report["refused"] == str(len(bags)))
    feeder.teach(31)

    client.node.create_publisher(msg.Model, "/mil_hand/model", LATCHED).publish(msg.Model(classifier=[1, 2, 3]))
    report = reported("hand_localiser", lambda report: report["refused"] == str(len(bags) + 1))
    assert report["trained"] == "True"


def test_learning_stays_off_through_a_kill_and_a_restart_until_it_is_switched_on(start, client, model):
    graph = start(["mil_trainer"], model_path=model, learning=True)

    def learns_after_restart(number):
        graph.processes["mil_trainer"].send_signal(number)
        graph.stop()
        graph.namespace += "_again"  # No call can go to the trainer that has ended.
        graph.start("mil_trainer")
        return client.call("set_label", graph.namespace, present=True).success

    assert client.call("set_learning", data=False).success
    assert not learns_after_restart(signal.SIGKILL)
    assert not learns_after_restart(signal.SIGINT)
    assert client.call("set_learning", graph.namespace, data=True).success
    assert learns_after_restart(signal.SIGKILL)


def test_a_private_graph_leaves_learning_as_it_found_it(domain, model):
    with private_graph({"model_path": model}, ["mil_trainer"]) as client:
        assert client.call("set_learning", data=False).message == "learning is off"
    assert list(model.parent.iterdir()) == [model]
