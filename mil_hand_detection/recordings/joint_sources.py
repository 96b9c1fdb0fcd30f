"""Notices two topics, or two publishers on one topic, that give positions for the same joints."""

from collections import Counter, defaultdict
from itertools import combinations, compress

import numpy as np
from numpy.typing import NDArray

from mil_hand_detection.data import SECOND, Joints

WINDOW = 2 * SECOND
"""Messages are compared this long at a time."""
_MOST_MESSAGES = 8000
_LEAST_JUMP = 0.05
"""Of a joint between two publishers' poses, in radians or metres. Less is noise."""
_RETURN = 0.2
"""A stream has come back to the pose that it left if it is within this share of the jump."""
_USUAL = 0.8

Pose = dict[str, float]


class JointSources:
    """Lets through one source for each joint. A topic that relays another, or a publisher at rest, is left out."""

    def __init__(self) -> None:
        self.clash: str | None = None
        """In words, the sources that disagreed in the last window."""
        self.resting: dict[str, Pose] = {}
        """By topic, the pose of a second publisher that never moves, as joint_state_publisher's default."""
        self._owners: dict[str, str] = {}
        self._recent: dict[str, list[Joints]] = defaultdict(list)
        self._since = self._count = 0

    def __call__(self, topic: str, joints: Joints, arrival: int) -> Joints | None:
        if abs(arrival - self._since) > WINDOW or self._count >= _MOST_MESSAGES:
            self.compare()
            self._since = arrival
        names = joints.names
        if (pose := self.resting.get(topic)) and pose.items() <= _pose(joints).items():
            joints = _only(joints, [name not in pose for name in names])
        self._recent[topic].append(joints)
        self._count += 1
        joints = _only(joints, [self._owners.setdefault(name, topic) == topic for name in joints.names])
        return joints if joints.names and not self.clash else None

    def compare(self) -> None:
        """Judge the messages since the last call."""
        recent, self._recent, self._count = self._recent, defaultdict(list), 0
        self._owners = {name: topic for name, topic in self._owners.items() if topic in recent}
        clashes = [_between_topics(recent, *pair) for pair in combinations(sorted(recent), 2)]
        for topic, messages in recent.items():
            kinds = {frozenset(joints.names) for joints in messages}
            clashes += [self._within_topic(topic, messages, sorted(names)) for names in kinds if len(names) > 1]
        self.clash = next(filter(None, clashes), None)

    def _within_topic(self, topic: str, messages: list[Joints], names: list[str]) -> str | None:
        """Messages do not say who sent them, but with two senders the positions keep jumping away and back."""
        orders = {given for given in {joints.names for joints in messages} if set(names) <= set(given)}
        columns = {given: np.array([given.index(name) for name in names]) for given in orders}
        poses = np.array([joints.positions[columns[joints.names]] for joints in messages if joints.names in columns])
        lengths = np.linalg.norm(np.diff(poses := np.nan_to_num(poses, posinf=0, neginf=0), axis=0), axis=1)
        entered = Counter(map(tuple, poses[1:][lengths > _LEAST_JUMP].tolist()))
        if resting := [pose for pose, _ in entered.most_common(2) if _interrupts(pose, poses)]:
            if len(resting) == 2:  # Until the robot moves, only a pose of zeros can be told from its own.
                resting = [pose for pose in resting if not any(pose)]
            if resting:
                self.resting[topic] = dict(zip(names, resting[0], strict=True))
        elif _go_and_return(poses, np.flatnonzero(lengths > lengths.max(initial=0) / 2)):
            return (
                f"two publishers on {topic} disagree about the joints {_listed(names)}; "
                "stop one, or give each its own topic and choose with --joint-topic"
            )
        return None


def _interrupts(pose: tuple[float, ...], poses: NDArray[np.float64]) -> bool:
    """Whether the poses keep jumping to this one and back, and are smooth without it."""
    others = (poses != pose).any(axis=1)
    if not _go_and_return(poses, np.flatnonzero(np.diff(others))):
        return False
    longest = np.linalg.norm(np.diff(poses[others], axis=0), axis=1).max(initial=0)
    return bool(longest < np.median(np.linalg.norm(poses[others] - pose, axis=1)) / 2)


def _go_and_return(poses: NDArray[np.float64], jumps: NDArray[np.intp]) -> bool:
    """Whether the steps after these poses move several joints at once, and each undoes the one before."""
    moves = poses[jumps + 1] - poses[jumps]
    if len(jumps) < 4 or np.mean((np.abs(moves) > _LEAST_JUMP).sum(axis=1) > 1) < _USUAL:
        return False
    missed = np.linalg.norm(poses[jumps[1:] + 1] - poses[jumps[:-1]], axis=1)
    return bool(np.mean(missed < _RETURN * np.linalg.norm(moves[1:], axis=1)) >= _USUAL)


def _between_topics(recent: dict[str, list[Joints]], *topics: str) -> str | None:
    """A topic that relays another repeats its very values."""
    first, second = ({name for names in {joints.names for joints in recent[t]} for name in names} for t in topics)
    if not (shared := sorted(first & second)):
        return None
    poses = [[_pose(joints) for joints in recent[topic]] for topic in topics]
    for name in shared:
        ours, theirs = ([pose[name] for pose in side if np.isfinite(pose.get(name, np.nan))] for side in poses)
        if min(len(ours), len(theirs)) > 2 and set(ours).isdisjoint(theirs):
            return (
                f"{' and '.join(topics)} both have the joints {_listed(shared)}, and disagree about them; "
                "choose one with --joint-topic"
            )
    return None


def _pose(joints: Joints) -> Pose:
    return dict(zip(joints.names, joints.positions.tolist(), strict=True))


def _only(joints: Joints, kept: list[bool]) -> Joints:
    return joints if all(kept) else Joints(joints.stamp, tuple(compress(joints.names, kept)), joints.positions[kept])


def _listed(names: list[str]) -> str:
    return ", ".join(names[:4]) + (f" and {len(names) - 4} more" if len(names) > 4 else "")
