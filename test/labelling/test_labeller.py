import re
from dataclasses import replace

import numpy as np
import pytest

from mil_hand_detection import Config
from mil_hand_detection.labelling import SelfLabeller, region

ALWAYS_IN_VIEW = ((200, 130), (140, 100), (230, 80), (170, 150))
AT_THE_EDGE = ((280, 225), (300, 205), (270, 200), (270, 400), (200, 470), (290, 400))


def seconds(label):
    return label.stamp / 1e9 - 100


def check(world, labels, absent=True, pixels=12):
    said = [(label.present, world.present(seconds(label))) for label in labels if label.present is not None]
    assert np.mean([mine != truth for mine, truth in said if truth is not None]) <= 0.03
    assert sum(mine for mine, _ in said) >= 0.1 * len(labels)
    assert (sum(not mine for mine, _ in said) >= 0.02 * len(labels)) == absent
    misses = [
        np.argwhere(label.region == region.HAND).mean(axis=0)[::-1] * 8 + 3.5 - world.hand(seconds(label))
        for label in labels
        if label.present and label.region.any()
    ]
    assert np.median(np.linalg.norm(misses, axis=1)) < pixels


@pytest.mark.parametrize(
    "conditions",
    [
        {},
        {"rate": 5},
        {"rate": 60},
        {"rocking": 4},
        {"passer_by": True},
        {"lamp": True},
        {"plain": True},
        {"encoder_noise": 0.01},
        {"scale": 0.5, "poses": AT_THE_EDGE},
    ],
    ids=str,
)
def test_labels_are_right_and_outline_the_hand(scene, label, conditions):
    world = scene(**conditions)
    labeller, labels = label(world.frames(), world.joints())
    check(world, labels)
    assert labeller.problem() is None
    assert sum(labeller.counts.values()) == len(labels)


@pytest.mark.parametrize("delay", [-1.0, 0.4, 1.0])
def test_finds_the_delay_of_the_joints(scene, label, delay):
    world = scene(delay=delay, seconds=30)
    labeller, labels = label(world.frames(), world.joints())
    assert labeller.delay == pytest.approx(delay, abs=0.1)
    check(world, labels)


def test_a_hand_that_never_leaves_is_never_absent_and_a_second_hand_is_background(scene, label):
    world = scene(poses=ALWAYS_IN_VIEW, second_hand=True)
    _, labels = label(world.frames(), world.joints())
    check(world, labels, absent=False)
    other_hand = [label.region[19, 5] for label in labels if label.present and label.region.any()]
    assert set(other_hand) == {region.BACKGROUND}


def test_a_passer_by_alone_is_never_the_hand(scene, label):
    world = scene(poses=((170, 400), (260, 470), (150, 420)), passer_by=True)
    labeller, _ = label(world.frames(), world.joints())
    assert labeller.counts["present"] == 0
    assert "nothing in the picture moves with it" in labeller.problem()


def test_every_frame_gets_one_label_in_order_through_jumps_gaps_black_frames_and_a_new_size(scene, label):
    world = scene(seconds=8)
    frames = list(world.frames())
    black = [replace(frame, image=np.zeros_like(frame.image)) for frame in frames[20:30]]
    wide = [replace(frame, image=frame.image[:180].copy(), size=(1920, 1080)) for frame in frames[90:]]
    sliver = [replace(frame, image=frame.image[:1].copy(), size=(320, 1)) for frame in frames[:9]]
    stream = frames[:20] + black + frames[30:50] + frames[70:90] + wide + sliver + frames + [frames[-1]] * 500
    _, labels = label(stream, world.joints())
    assert [label.stamp for label in labels] == [frame.stamp for frame in stream]
    assert {label.present for label in labels[20:30]} == {None}


def test_a_looping_recording_is_labelled_on_every_round(scene):
    world, labeller = scene(seconds=12), SelfLabeller(Config())
    events = sorted([*world.frames(), *world.joints()], key=lambda event: event.stamp)
    for _ in range(2):
        labels = []
        for event in events:
            labels += labeller.add_frame(event) if hasattr(event, "image") else labeller.add_joints(event) or []
    check(world, labels + labeller.flush())


@pytest.mark.parametrize(
    ("change", "settings", "words"),
    [
        (lambda joints: [], {}, "no joint states have arrived"),
        (lambda joints: joints, {"arm_joints": "kRight*"}, r"no joint matches .*kRight\*.*r_elbow, neck_yaw"),
        (lambda joints: [replace(j, positions=np.ones(3)) for j in joints], {}, "has not moved.*r_elbow"),
        (lambda joints: [replace(j, stamp=j.stamp - 50 * 10**9) for j in joints], {}, "within a second.*r_elbow"),
    ],
)
def test_says_why_nothing_is_labelled(scene, label, change, settings, words):
    world = scene(seconds=5)
    labeller, labels = label(world.frames(), change(world.joints()), **settings)
    assert {label.present for label in labels} == {None}
    assert re.search(words, labeller.problem())
