"""Learn from a recording, save and end: ros2 launch mil_hand_detection replay.launch.py recording:=BAG model:=FILE"""

from launch.actions import ExecuteProcess, Shutdown
from launch_ros.substitutions import ExecutableInPackage

from mil_hand_detection.nodes import NODES
from mil_hand_detection.nodes.runtime.launching import PACKAGE, describe, nodes


def actions(arguments):
    command = [ExecutableInPackage("mil-hand", PACKAGE), "replay", "--rate", arguments["rate"]]
    command += ["--nodes", str(len(NODES))]
    command += ["--image-topic", arguments["image_topic"]] if arguments["image_topic"] else []
    command += [word for topic in arguments["joint_topic"].split(",") if topic for word in ("--joint-topic", topic)]
    player = ExecuteProcess(
        cmd=[*command, "--", arguments["recording"]],
        name="replay",
        output="screen",
        on_exit=Shutdown(reason="the recording has ended"),
    )
    # The player chooses among the recording's topics, and publishes nothing else.
    return [*nodes({**arguments, "joint_topic": ""}, NODES), player]


def generate_launch_description():
    return describe(
        actions,
        recording=(None, "A bag, a yarpdatadumper folder, a video or a folder of images."),
        rate=("1", "Times the recording's own speed; 0 is as fast as the nodes go."),
        use_sim_time=("true", "Take the time from the recording's /clock."),
    )
