"""`mil-hand run` and `replay`."""

from contextlib import closing
from typing import Annotated

import typer

from mil_hand_detection.cli import options, printing
from mil_hand_detection.config import Config
from mil_hand_detection.config.nodes import model_path
from mil_hand_detection.errors import InputError
from mil_hand_detection.nodes import NAMESPACE, NODES, require_ros

WAIT_FOR_ANYONE = 10.0
WAIT_FOR_NODES = 300.0
"""Long enough for a first download of the network's weights."""


@options.settings()
def run(
    context: typer.Context,
    model: options.LiveModel = None,
    detect_only: Annotated[bool, typer.Option("--detect-only", help="Only detect, with the model in FILE.")] = False,
    self_labels: Annotated[bool, typer.Option(help="Without them, labels come from set_label or a topic.")] = True,
    namespace: options.Namespace = NAMESPACE,
    use_sim_time: Annotated[bool, typer.Option("--use-sim-time", help="Take the time from /clock.")] = False,
    config: options.ConfigFile = None,
    threads: Annotated[int | None, typer.Option(metavar="N", help="OpenCV's threads in each node (1).")] = None,
    *,
    given: options.Given,
) -> None:
    """Run the four ROS 2 nodes until Ctrl-C. All that follows --ros-args goes to each of them."""
    from mil_hand_detection.cli.status import status_line
    from mil_hand_detection.learning.trainer import Trainer
    from mil_hand_detection.nodes.runtime.graph import Graph
    from mil_hand_detection.nodes.runtime.process import Stop
    from mil_hand_detection.nodes.transport.names import checked_name

    if context.args and context.args[0] != "--ros-args":
        raise typer.BadParameter(f"no such option or argument: {context.args[0]}")
    require_ros()
    given |= options.given(
        None, model_path=model and model.absolute(), threads=threads, use_sim_time=use_sim_time or None
    )

    # Each node would refuse these too, but then the user would read it four times.
    checked_name(namespace.strip("/") or "root", "namespace")
    if (path := model_path(given, namespace)).exists():
        Trainer.load(path, Config.own(given))
    elif detect_only:
        raise InputError(f"--detect-only needs a trained model, and there is no {path}: give --model FILE")

    left_out = {"self_labeller": detect_only or not self_labels, "mil_trainer": detect_only}
    stop = Stop()
    graph = Graph(given, [name for name in NODES if not left_out.get(name)], namespace, context.args[1:])
    with status_line(namespace) as wait, graph:
        graph.supervise(stop, wait)


def replay(
    recording: options.RecordingPath,
    rate: Annotated[float, typer.Option(metavar="X", min=0, help="Times its own speed; 0 is as fast as possible.")] = 1,
    pace: Annotated[bool, typer.Option(help="Slow down for the nodes, so that they drop no frame.")] = True,
    nodes: Annotated[int, typer.Option(metavar="N", min=0, help="Wait until N of our nodes are ready.")] = 0,
    loop: Annotated[bool, typer.Option("--loop", help="Start again at the end, until Ctrl-C.")] = False,
    image_topic: options.ImageTopic = None,
    joint_topic: options.JointTopics = None,
    joints: options.JointTable = None,
    fps: options.FrameRate = None,
    episodes: options.Episodes = None,
) -> None:
    """Publish a recording's images, joints and calibration, with /clock."""
    import time

    require_ros()
    from mil_hand_detection.nodes.client import Client
    from mil_hand_detection.nodes.replay.player import Player
    from mil_hand_detection.recordings import open_recording

    source = open_recording(recording, image_topic, joint_topic, joints, fps, episodes)
    with closing(Client(name="replay")) as client, closing(Player(client.node, client.wait, source)) as player:
        topic = player.images.topic_name
        ready = player.wait_for_nodes(nodes, WAIT_FOR_ANYONE)
        if not ready and (nodes or player.pace.nodes()):
            printing.warn([f"still waiting for the nodes to be ready for {topic}"])
            ready = player.wait_for_nodes(nodes, WAIT_FOR_NODES if nodes else 3 * WAIT_FOR_ANYONE)
        if not ready:
            if nodes:
                raise InputError(f"{nodes} nodes were not ready for {topic} in {WAIT_FOR_NODES:g} s")
            printing.warn([f"no node is ready for {topic}; playing all the same"])
        start = time.monotonic()
        while True:
            player.play(rate, pace, track=lambda shots: printing.track(shots, "Replaying", source.frame_count))
            if not loop:
                break
        seconds = time.monotonic() - start
        if pace:
            player.pace.wait_for_labels()
        player.wait_for_delivery()
        printing.warn([source.damage] if source.damage else [])
        printing.show({"Frames": f"{player.frames} on {topic} in {seconds:.1f} s"})
