"""Babbling and the bridge drive YARP's fake boards, which go wherever they are sent, at once and past any limit.

Unlike a real one, a fake board keeps a position for each control mode and jumps to it when the mode changes. That
would trip the check on lag, so only the test of that check has it on.
"""

import math

import numpy as np
import pytest

from mil_hand_detection.config.robots import JOINTS, TARGETS
from mil_hand_detection.data import SECOND
from mil_hand_detection.recordings.stamps import header_stamp

pytestmark = pytest.mark.ros

BOARD_LIMITS = (-45.0, 60.0)
SPEED = 40
ELBOW = 3


class Arm:
    """A bridge and babbling on a head and a right arm, and what that arm's encoders have said."""

    def __init__(self, lab, **parameters):
        from sensor_msgs.msg import JointState
        from std_srvs.srv import SetBool

        lab.name_server()
        self.head, self.process = lab.board("head", 6), lab.board("right_arm", 16, *BOARD_LIMITS)
        values = {"parts": ("head", "right_arm"), "camera_port": "", "drive": True, "max_speed": SPEED, "max_lag": 180}
        self.client = lab.nodes("yarp_bridge", "motor_babbling", encoder_timeout=2.0, **values | parameters)
        self.board = lab.remote("right_arm")
        self.states = lab.cleanup.enter_context(self.client.listening(JointState, JOINTS))
        self.targets = lab.cleanup.enter_context(self.client.listening(JointState, TARGETS))
        self.service = self.client.node.create_client(SetBool, "/mil_hand/set_babbling")
        self.client.until(self.service.service_is_ready, "the service")
        self.watch(0.2)

    def set_babbling(self, on):
        future = self.service.call_async(self.service.srv_type.Request(data=on))
        self.client.until(future.done, "an answer")
        return future.result()

    def enable(self):
        self.client.until(lambda: self.set_babbling(True).success or self.client.wait(lambda: False, 0.3), "a start")

    def watch(self, seconds):
        """The next readings: their times, and their angles in degrees."""
        self.states.clear()

        def readings():
            return [state for state in self.states if state.name[0] == "r_shoulder_pitch"]

        while len(self.client.until(readings, "encoders")) < 100 * seconds:
            self.client.wait(lambda: False, 0.2)
        return np.array([header_stamp(s) / SECOND for s in readings()]), np.degrees([s.position for s in readings()])

    def travel(self, seconds):
        return np.ptp(self.watch(seconds)[1], axis=0).max()

    def mode(self):
        return self.board.viewIControlMode().getControlMode(ELBOW)

    def put_elbow(self, angle):
        import yarp

        for mode, move in (
            (yarp.VOCAB_CM_POSITION_DIRECT, self.board.viewIPositionDirect().setPosition),
            (yarp.VOCAB_CM_POSITION, self.board.viewIPositionControl().positionMove),
        ):
            self.board.viewIControlMode().setControlMode(ELBOW, mode)
            self.client.until(lambda move=move: move(ELBOW, angle) and self.elbow() == pytest.approx(angle), "a move")

    def elbow(self):
        return self.watch(0.1)[1][-1, ELBOW]

    def comes_to_rest(self):
        """Back in position mode, and still for longer than any pause in babbling."""
        import yarp

        self.client.until(lambda: self.mode() == yarp.VOCAB_CM_POSITION, "position mode")
        self.watch(0.3)
        self.targets.clear()
        return self.travel(1.5) == 0 and not self.targets


def top_speed(times, angles):
    """Over spans of a second, since the fake board's readings are not evenly in step with its commands."""
    return (np.abs(angles[100:] - angles[:-100]).max(axis=1) / (times[100:] - times[:-100])).max()


def test_it_moves_only_while_enabled_from_the_measured_pose_and_within_all_limits(lab):
    arm = Arm(lab, limits=("r_elbow:40:90",))
    arm.put_elbow(50.0)
    assert arm.comes_to_rest()

    arm.enable()
    times, angles = arm.watch(20)
    assert arm.targets[0].position[arm.targets[0].name.index("r_elbow")] == pytest.approx(math.radians(50))
    assert np.ptp(angles[:, :7], axis=0).min() > 5 and not angles[:, 7:].any()
    assert BOARD_LIMITS[0] <= angles.min() and angles.max() <= BOARD_LIMITS[1] and angles[:, ELBOW].min() >= 40
    assert top_speed(times, angles) <= SPEED

    assert arm.set_babbling(False).success and arm.comes_to_rest()


def test_it_stops_for_good_when_encoders_go_silent(lab):
    arm = Arm(lab, babble=True)
    arm.client.until(lambda: arm.travel(0.5) > 1, "motion")
    arm.head.kill()
    lab.says("stopped until set_babbling is called")
    assert arm.comes_to_rest() and "silent" in arm.set_babbling(True).message
    lab.board("head", 6)
    lab.says("connected to /icub/head/state:o", 2)
    assert arm.comes_to_rest()
    lab.says("connected to /icub/head\n", 2)
    arm.enable()
    assert arm.travel(3) > 1


@pytest.mark.parametrize("end", ["terminate", "kill"])
def test_it_stops_when_babbling_ends(lab, end):
    arm = Arm(lab, babble=True)
    arm.client.until(lambda: arm.travel(0.5) > 1, "motion")
    getattr(lab.graph.processes["motor_babbling"], end)()
    lab.graph.stop("motor_babbling")
    assert arm.comes_to_rest()


def test_a_bridge_that_exits_hands_the_joints_back(lab):
    import yarp

    arm = Arm(lab, babble=True)
    arm.client.until(lambda: arm.mode() == yarp.VOCAB_CM_POSITION_DIRECT, "position-direct mode")
    assert lab.graph.stop("yarp_bridge") == {"yarp_bridge": 0}
    arm.client.until(lambda: arm.mode() == yarp.VOCAB_CM_POSITION, "position mode")


def test_the_bridge_tames_wild_targets_from_any_sender(lab):
    from sensor_msgs.msg import JointState

    arm = Arm(lab)
    publisher = arm.client.node.create_publisher(JointState, TARGETS, 1)
    wild = JointState(name=["r_elbow", "r_wrist_yaw", "tail"], position=[100.0, math.nan, 1.0])
    arm.client.node.create_timer(0.02, lambda: publisher.publish(wild))
    times, angles = arm.watch(4)
    arm.client.until(lambda: arm.elbow() == pytest.approx(BOARD_LIMITS[1]), "the limit")
    assert angles.max() <= BOARD_LIMITS[1] + 1e-9 and not np.delete(angles, ELBOW, axis=1).any()
    assert top_speed(times, angles) <= 1.25 * SPEED


def test_an_idle_joint_is_not_woken(lab):
    import yarp

    arm = Arm(lab, max_lag=15)
    arm.board.viewIControlMode().setControlMode(ELBOW, yarp.VOCAB_CM_IDLE)
    arm.client.until(lambda: arm.mode() == yarp.VOCAB_CM_IDLE, "idle mode")
    arm.enable()
    lab.says("not in position mode: r_elbow")
    lab.says("off its target")
    assert arm.mode() == yarp.VOCAB_CM_IDLE and not arm.watch(0.2)[1].any()


def test_without_drive_nothing_can_start(lab):
    arm = Arm(lab, drive=False)
    arm.client.until(lambda: "drive" in arm.set_babbling(True).message, "a refusal")
    assert arm.comes_to_rest()
