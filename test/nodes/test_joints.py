import time
from types import SimpleNamespace

import pytest
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import JointState

from mil_hand_detection.nodes.transport.joints import JointTopics
from mil_hand_detection.nodes.transport.messages import to_header

pytestmark = pytest.mark.ros
SECOND = 10**9
STAMPED = SimpleNamespace(unstamped=False, offset=0)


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
    assert joints.unreadable == 1
    assert targets.get_subscription_count() == 0


def test_a_missing_topic_is_named_beside_those_that_exist(client):
    other = client.node.create_publisher(JointState, "/joint_states", 10)
    joints = connect(client, ("/joints",), 1)
    assert joints.problem() == "nothing publishes /joints; the joint topics are /joint_states"
    assert other.get_subscription_count() == 0


@pytest.mark.parametrize(
    ("stamp", "camera"),
    [(7 * SECOND, SimpleNamespace(unstamped=True, offset=0)), (0, SimpleNamespace(unstamped=False, offset=-(10**18)))],
)
def test_joints_go_by_the_cameras_clock_if_either_has_no_stamps(client, stamp, camera):
    publisher = client.node.create_publisher(JointState, "/joint_states", 10)
    joints = connect(client, (), 1)
    before = time.time_ns()
    publisher.publish(state(stamp, elbow=0.0))
    (taken,) = take(client, joints, 1, camera)
    assert before <= taken.stamp - camera.offset <= time.time_ns()


def test_the_labeller_says_why_it_labels_nothing(client, start, camera, scene, small):
    start(["self_labeller"], arm_joints=["left*"], **small)
    publisher = client.node.create_publisher(JointState, "/joint_states", 10)

    def explained():
        publisher.publish(state(0, r_elbow=0.0, neck_yaw=0.0))
        message = client.report("self_labeller").get("message", "")
        return all(word in message for word in ("left*", "r_elbow", "neck_yaw"))

    assert camera.show_until(scene.picture(), explained, "a report that lists the joints")
