from collections import deque
from types import SimpleNamespace

import pytest
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import JointState

from mil_hand_detection.nodes.transport.joints import JointTopics
from mil_hand_detection.nodes.transport.messages import to_header
from mil_hand_detection.nodes.transport.topics import arrival

pytestmark = pytest.mark.ros
SECOND = 10**9
STAMPED = SimpleNamespace(arrivals=())


def state(stamp, **positions):
    return JointState(header=to_header(stamp, ""), name=list(positions), position=list(positions.values()))


def connect(client, topics, count):
    joints = JointTopics(client.node, topics)
    client.until(lambda: joints.connect() or (len(joints.found) == count and joints.connected), "the joint topics")
    return joints


def take(client, joints, count, camera=STAMPED):
    taken = []
    client.until(lambda: taken.extend(joints.take(camera)) or len(taken) >= count, "joints")
    return taken


def test_all_measured_topics_are_merged(client):
    arm = client.node.create_publisher(JointState, "/arm/joint_states", 10)
    head = client.node.create_publisher(JointState, "/head/joint_states", qos_profile_sensor_data)
    targets = client.node.create_publisher(JointState, "/joint_targets", 10)
    joints = connect(client, (), 3)
    arm.publish(JointState(name=["elbow"], velocity=[1.0]))
    arm.publish(state(SECOND, elbow=0.5))
    arm.publish(state(SECOND, wrist=0.25))
    head.publish(state(SECOND, neck=-1.0))
    taken = take(client, joints, 3)
    assert {(j.stamp, j.names, *j.positions) for j in taken} == {
        (SECOND, ("elbow",), 0.5),
        (SECOND, ("wrist",), 0.25),
        (SECOND, ("neck",), -1.0),
    }
    assert joints.figures()["unreadable_joints"] == 1
    assert targets.get_subscription_count() == 0


def test_a_missing_topic_is_named_beside_those_that_exist(client):
    other = client.node.create_publisher(JointState, "/joint_states", 10)
    joints = connect(client, ("/joints",), 1)
    assert joints.problem() == "nothing publishes /joints; the joint topics are /joint_states"
    assert other.get_subscription_count() == 0


@pytest.mark.parametrize(("joint_stamp", "frame_stamp"), [(7 * SECOND, 10**18), (0, 7 * SECOND)])
def test_joints_go_by_the_cameras_clock_if_theirs_is_another(client, joint_stamp, frame_stamp):
    publisher = client.node.create_publisher(JointState, "/joint_states", 10)
    joints, arrivals = connect(client, (), 1), []
    client.node.create_subscription(JointState, "/joint_states", lambda _, info: arrivals.append(arrival(info)), 10)
    client.until(lambda: publisher.get_subscription_count() == 2, "both subscribers")
    publisher.publish(state(joint_stamp, elbow=0.0))
    client.until(lambda: arrivals, "the message")
    frames = deque((frame_stamp + n, arrivals[0] + n) for n in range(-10 * SECOND, 0, SECOND // 10))
    (taken,) = take(client, joints, 1, SimpleNamespace(arrivals=frames))
    assert taken.stamp == pytest.approx(frame_stamp, abs=SECOND // 2)
    assert abs(float(joints.figures()["clock_offset"])) > 10**8


def test_two_robots_with_the_same_names_are_reported_and_never_merged(client):
    robots = [client.node.create_publisher(JointState, f"/{side}/joint_states", 10) for side in ("left", "right")]
    joints, taken = connect(client, (), 2), []

    def clash():
        for number, robot in enumerate(robots):
            robot.publish(state(0, elbow=float(number)))
        taken.extend(joints.take(STAMPED))
        return joints.problem()

    assert "/left/joint_states and /right/joint_states both have the joints elbow" in client.until(clash, "a clash")
    assert len({float(j.positions[0]) for j in taken}) == 1


def test_the_labeller_says_why_it_labels_nothing(client, start, camera, scene, small):
    start(["self_labeller"], arm_joints=["left*"], **small)
    publisher = client.node.create_publisher(JointState, "/joint_states", 10)

    def explained():
        publisher.publish(state(0, r_elbow=0.0, neck_yaw=0.0))
        message = client.report("self_labeller").get("message", "")
        return all(word in message for word in ("left*", "r_elbow", "neck_yaw"))

    assert camera.show_until(scene.picture(), explained, "a report that lists the joints")
