"""Babbling and the bridge drive YARP's fake boards, which go wherever they are sent, at once and past any limit.

Unlike a real one, a fake board keeps a position for each control mode and jumps to it when the mode changes. That
would trip the check on lag, so only the test of that check has it on. Every wait is for an event or for a number of
readings, so a slow computer only makes a test longer.
"""

import math
import signal
import time
from contextlib import contextmanager

import numpy as np
import pytest

from mil_hand_detection.config.icub import JOINT_NAMES
from mil_hand_detection.config.robots import JOINTS, TARGETS
from mil_hand_detection.data import SECOND
from mil_hand_detection.recordings.stamps import header_stamp

pytestmark = pytest.mark.ros

NAMES = JOINT_NAMES["right_arm"]
BOARD_LIMITS = (-45.0, 60.0)
SPEED = 80
ROLL, YAW, ELBOW = 1, 2, 3
ROUNDING = 1e-6


class Arm:
    """A bridge on a right arm, with a head and babbling if it is given their parameters, and the arm's encoders."""

    def __init__(self, lab, names=NAMES, **babbling):
        from sensor_msgs.msg import JointState

        self.lab = lab
        lab.name_server()
        self.process = lab.board("right_arm", *BOARD_LIMITS, names)
        values, nodes = {"parts": ("right_arm",), "camera_port": "", "drive": True, "max_speed": SPEED}, ["yarp_bridge"]
        if babbling:
            self.head = lab.board("head")
            values |= {"parts": ("head", "right_arm"), "max_lag": 180, "encoder_timeout": 5.0} | babbling
            nodes.append("motor_babbling")
        self.client = lab.nodes(*nodes, **values)
        self.board = lab.remote("right_arm")
        self.states = lab.cleanup.enter_context(self.client.listening(JointState, JOINTS))
        self.targets = lab.cleanup.enter_context(self.client.listening(JointState, TARGETS))
        self.asked = {}
        """Degrees by name, which another sender publishes whenever the test waits."""
        publisher = self.client.node.create_publisher(JointState, TARGETS, 1)

        def publish():
            if self.asked:
                publisher.publish(JointState(name=list(self.asked), position=np.radians([*self.asked.values()])))

        self.client.node.create_timer(0.02, publish)
        self.client.until(self.readings, "encoders")

    def enable(self):
        self.client.until(lambda: self.lab.set_babbling(True).success or self.client.wait(bool, 0.1), "a start")

    def readings(self):
        return [state for state in self.states if state.name[0] == NAMES[0]]

    def watch(self, done):
        """The next readings, until `done(angles)`: their times, and their angles in degrees."""
        self.states.clear()

        def angles():
            return np.degrees([state.position for state in self.readings()])

        self.client.until(lambda: self.client.wait(bool, 0.1) or (self.readings() and done(angles())), "the arm")
        return np.array([header_stamp(state) / SECOND for state in self.readings()]), angles()

    def travel(self, readings):
        return np.ptp(self.watch(lambda angles: len(angles) >= readings)[1], axis=0).max()

    def moves(self):
        self.watch(lambda angles: np.ptp(angles, axis=0).max() > 1)

    def reaches(self, axis, angle):
        return self.watch(lambda angles: angles[-1, axis] == pytest.approx(angle))

    def set_mode(self, axis, mode):
        assert self.board.viewIControlMode().setControlMode(axis, vocab(mode))
        self.is_in(mode, [axis])

    def modes(self, axes):
        return set(map(self.board.viewIControlMode().getControlMode, axes))

    def is_in(self, mode, axes=range(16)):
        self.client.until(lambda: self.modes(axes) == {vocab(mode)}, f"{mode} mode")

    @contextmanager
    def dropout(self):
        """The board is paused while the bridge drives two joints, which to the bridge is a network dropout."""
        self.asked = {"r_shoulder_roll": 40, "r_elbow": 40}

        def paused_while_driven():
            self.is_in("position_direct", [ROLL, ELBOW])
            self.process.send_signal(signal.SIGSTOP)
            time.sleep(0.05)
            if not (driven := self.modes([ROLL, ELBOW]) == {vocab("position_direct")}):
                self.process.send_signal(signal.SIGCONT)
            return driven

        self.client.until(paused_while_driven, "a pause")
        try:
            yield
        finally:
            self.process.send_signal(signal.SIGCONT)

    def comes_to_rest(self):
        """No more targets, back in position mode, and still for longer than any pause in babbling."""
        self.client.until(lambda: self.targets.clear() or (self.travel(100) == 0 and not self.targets), "rest")
        self.is_in("position")


def vocab(mode):
    import yarp

    return getattr(yarp, f"VOCAB_CM_{mode.upper()}")


def test_babbling_moves_only_while_enabled_from_the_measured_pose_and_within_all_limits(lab, arm_excess):
    arm = Arm(lab, limits=("r_elbow:40:90", "r_shoulder_roll:0:30"))
    arm.asked = {"r_elbow": 50, "r_shoulder_roll": 29}
    arm.watch(lambda angles: angles[-1, [ELBOW, ROLL]] == pytest.approx([50, 29]))
    arm.asked = {}
    arm.comes_to_rest()

    arm.enable()
    _, angles = arm.watch(lambda angles: len(angles) > 400 and np.ptp(angles[:, :7], axis=0).min() > 1)
    assert arm.targets[0].position[arm.targets[0].name.index("r_elbow")] == pytest.approx(math.radians(50))
    assert BOARD_LIMITS[0] <= angles.min() + ROUNDING and angles.max() <= BOARD_LIMITS[1] + ROUNDING
    assert angles[:, ELBOW].min() >= 40 and arm_excess(angles).max() < 0.2 and not angles[:, 7:].any()

    assert lab.set_babbling(False).success
    arm.comes_to_rest()


def test_babbling_stops_for_good_when_encoders_go_silent(lab):
    arm = Arm(lab, babble=True)
    arm.moves()
    arm.head.kill()
    lab.says("stopped until set_babbling is called")
    assert "silent" in lab.set_babbling(True).message
    connections = lab.log.read_text().count("connected to /icub/head")
    lab.board("head")
    lab.says("connected to /icub/head", connections + 2)
    arm.comes_to_rest()
    arm.enable()
    arm.moves()
    assert set(lab.graph.stop().values()) == {0}


def test_the_arm_stops_when_babbling_is_killed(lab):
    arm = Arm(lab, babble=True)
    arm.moves()
    lab.graph.processes["motor_babbling"].kill()
    lab.graph.stop("motor_babbling")
    arm.comes_to_rest()


def test_an_idle_joint_is_not_woken(lab):
    arm = Arm(lab, max_lag=15)
    arm.set_mode(ELBOW, "idle")
    arm.travel(30)
    arm.enable()
    lab.says("not in position mode: r_elbow")
    lab.says("off its target")
    arm.is_in("idle", [ELBOW])
    assert not arm.watch(len)[1].any()


def test_wild_targets_from_any_sender_keep_to_the_limits_and_the_speed(lab):
    arm = Arm(lab)
    began, arm.asked = time.time(), {"r_elbow": 5000, "r_wrist_yaw": math.nan, "tail": 1}
    times, angles = arm.reaches(ELBOW, BOARD_LIMITS[1])
    assert angles.max() <= BOARD_LIMITS[1] + ROUNDING and not np.delete(angles, ELBOW, axis=1).any()
    assert (angles[:, ELBOW] <= SPEED * (times - began + 0.05).clip(0)).all()


def test_no_sender_can_put_the_arm_against_the_torso_even_if_a_joint_fails(lab):
    arm = Arm(lab)
    arm.asked = {"r_shoulder_roll": 40}
    arm.reaches(ROLL, 40)
    arm.asked = {"r_shoulder_roll": 0}
    _, angles = arm.reaches(ROLL, least := 28 - 5 * 37 / 117)
    lab.says("stops short of an unsafe target: arm against torso")
    assert angles[:, ROLL].min() >= least - ROUNDING and arm.travel(50) < ROUNDING

    arm.asked = {"r_shoulder_roll": least, "r_shoulder_yaw": 0}
    arm.is_in("position_direct", [ROLL, YAW])
    arm.set_mode(ROLL, "idle")
    arm.travel(30)
    arm.asked = {"r_shoulder_roll": 50, "r_shoulder_yaw": -30}
    assert arm.travel(100) < ROUNDING


def test_a_board_with_other_axes_is_not_driven(lab):
    arm = Arm(lab, (*NAMES[:4], "r_wrist_yaw", "r_wrist_roll", "r_wrist_pitch"), babble=False)  # As an ergoCub's.
    lab.says("/icub/right_arm is not driven, because axis 4 is r_wrist_yaw, not r_wrist_prosup")
    arm.asked = {"r_elbow": 40, "r_wrist_prosup": 40}
    assert arm.travel(100) == 0
    arm.client.until(lambda: "limits of r_shoulder_pitch" in lab.set_babbling(True).message, "a refusal")


def test_joints_are_handed_back_after_a_dropout_and_can_be_driven_again(lab):
    arm = Arm(lab)
    with arm.dropout():
        arm.client.wait(bool, 0.7)
        arm.asked = {}
        arm.client.wait(bool, 0.3)
    arm.is_in("position")
    arm.asked = {"r_elbow": 10}
    arm.reaches(ELBOW, 10)
    assert lab.graph.stop() == {"yarp_bridge": 0}
    arm.is_in("position")


def test_joints_are_handed_back_after_a_reconnect(lab):
    arm = Arm(lab)
    with arm.dropout():
        connections = lab.log.read_text().count("connected to /icub/right_arm\n")
        lab.says("the board /icub/right_arm is silent")
        arm.asked = {}
    lab.says("connected to /icub/right_arm\n", connections + 1)
    arm.is_in("position")


def test_an_exit_during_a_dropout_waits_to_hand_the_joints_back(lab):
    arm = Arm(lab)
    with arm.dropout():
        arm.client.wait(bool, 0.7)
        lab.graph.processes["yarp_bridge"].terminate()
        time.sleep(1)
    assert lab.graph.stop() == {"yarp_bridge": 0}
    arm.is_in("position")


def test_an_exit_names_the_joints_of_a_board_that_never_came_back(lab):
    arm = Arm(lab)
    with arm.dropout():
        lab.says("is silent")
        assert lab.graph.stop() == {"yarp_bridge": 0}
    assert "could not hand back r_shoulder_roll, r_elbow" in lab.log.read_text()


def test_a_joint_that_went_idle_is_left_idle(lab):
    arm = Arm(lab)
    arm.asked = {"r_shoulder_roll": 40, "r_elbow": 40}
    arm.is_in("position_direct", [ROLL, ELBOW])
    arm.set_mode(ELBOW, "idle")
    arm.travel(30)
    assert lab.graph.stop() == {"yarp_bridge": 0}
    arm.is_in("position", [ROLL])
    arm.is_in("idle", [ELBOW])
