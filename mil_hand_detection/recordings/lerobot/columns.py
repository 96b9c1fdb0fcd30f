"""Which of a dataset's columns are cameras and joints, and what the joints are called."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

from mil_hand_detection.recordings.topics import cameras, is_measured, is_position

Features = dict[str, dict[str, Any]]

_BOOKKEEPING = ("timestamp", "frame_index", "episode_index", "index", "task_index")
_NOT_JOINTS = re.compile(r"action|environment|cartesian|eef|(?<![a-z])(ee|end)(?![a-z])|pose|orientation|force")


def image_columns(features: Features) -> list[str]:
    return [name for name, feature in features.items() if feature["dtype"] in ("video", "image")]


def camera_columns(features: Features) -> list[str]:
    """Those of `image_columns` that are not depth."""
    about = {name: features[name].get("info") or features[name].get("video_info") or {} for name in features}
    depth = [name for name, info in about.items() if info.get("video.is_depth_map") or info.get("is_depth_map")]
    return cameras(image_columns(features), dict.fromkeys(depth, "16UC1"))


def number_columns(features: Features) -> list[str]:
    return [n for n, f in features.items() if n not in _BOOKKEEPING and re.match(r"float|u?int", f["dtype"])]


def joint_columns(features: Features) -> list[str]:
    """The state, unless it is the gripper's pose and the joints have columns of their own. Else those, or its parts."""
    measured = [n for n in number_columns(features) if is_measured(n) and is_position(n) and not _NOT_JOINTS.search(n)]
    state = sorted({"observation.state", "state"}.intersection(measured))[:1]
    joints = [name for name in measured if re.search(r"joint|qpos", name)]
    if state and not (joints and {"x", "y", "z"} <= set(_given_names(features[state[0]]))):
        return state
    return joints or [name for name in measured if "state" in name]


def joint_names(features: Features, columns: Sequence[str]) -> dict[str, list[str]]:
    """By column, a name for each of its values: as given, or else the column's name and a number, as `state_0`."""
    given = {column: _given_names(features[column]) for column in columns}
    uses = Counter(name for names in given.values() for name in names)
    named = {}
    for column, names in given.items():
        short, count = column.removeprefix("observation."), math.prod(features[column]["shape"])
        if len(set(names)) != count or len(names) != count:
            named[column] = [f"{short}_{number}" for number in range(count)]
        else:
            named[column] = [f"{short}.{name}" for name in names] if max(uses[n] for n in names) > 1 else names
    return named


def flattened(values: Any) -> list[Any]:
    return [leaf for value in values for leaf in flattened(value)] if isinstance(values, list) else [values]


def _given_names(feature: dict[str, Any]) -> list[str]:
    """They come as a list, in groups such as {"motors": [...]}, or each with its place."""
    names = feature.get("names") or []
    if isinstance(names, dict):
        placed = all(isinstance(place, int) for place in names.values())
        names = sorted(names, key=names.__getitem__) if placed else list(names.values())
    return [str(name) for name in flattened(names)]
