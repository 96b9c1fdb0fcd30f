"""Where a dataset's episodes are, from its meta folder."""

import json
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow.parquet as parquet

from mil_hand_detection.data import SECOND
from mil_hand_detection.errors import InputError
from mil_hand_detection.recordings.recording import EPISODE_GAP


@dataclass(frozen=True)
class Episode:
    """`index` and `stamp` are its first frame's. `since` is its start in a video that episodes share, else None."""

    number: int
    length: int
    index: int
    stamp: int
    data: Path
    video: Path | None
    since: float | None


def read_info(root: Path) -> dict[str, Any]:
    info: dict[str, Any] = json.loads((root / "meta" / "info.json").read_bytes())
    if not re.match(r"v?[23]\.", version := str(info["codebase_version"])):
        raise InputError(f"{root} is a LeRobot dataset of format {version}; convert it to v2.0, v2.1 or v3.0")
    if not info["fps"] > 0:
        raise ValueError(f"fps is {info['fps']}")
    return info


def read_episodes(root: Path, info: dict[str, Any], camera: str) -> list[Episode]:
    """All that the dataset lists. Their numbers and stamps do not depend on which are there, or are chosen."""
    episodes, index, stamp = [], 0, 0
    filmed = info["features"][camera]["dtype"] == "video"
    shared = str(info["codebase_version"]).lstrip("v").startswith("3")
    rows = _rows_v3(root, camera) if shared else _rows_v2(root, info)
    for row in sorted(rows, key=lambda row: row["episode_index"]):
        number, length = int(row["episode_index"]), int(row["length"])
        data = _file(root, info, "data", row, "data")
        video = _file(root, info, "video", row | {"video_key": camera}, f"videos/{camera}") if filmed else None
        since = row.get(f"videos/{camera}/from_timestamp", 0.0) if shared else None
        episodes.append(Episode(number, length, index, stamp, data, video, since))
        index, stamp = index + length, stamp + math.ceil(length / info["fps"]) * SECOND + EPISODE_GAP
    return episodes


def chosen_numbers(text: str, known: list[int]) -> list[int]:
    """The episodes that `--episodes` names.

    >>> chosen_numbers("0, 2-4", list(range(9)))
    [0, 2, 3, 4]
    """
    chosen: set[int] = set()
    for word in re.split(r"[,\s]+", re.sub(r"\s*-\s*", "-", text.strip("[], "))):
        if not (span := re.fullmatch(r"(\d+)(?:-(\d+))?", word)):
            raise InputError(f"--episodes takes numbers and ranges, as in 0,2,5-9, not {word!r:.40}")
        if not (found := [number for number in known if int(span[1]) <= number <= int(span[2] or span[1])]):
            raise InputError(f"there is no episode {word}; the dataset has {listed(known)}")
        chosen.update(found)
    return sorted(chosen)


def listed(numbers: list[int]) -> str:
    """As `--episodes` takes them."""
    known = set(numbers)
    firsts, lasts = ([n for n in sorted(known) if n + side not in known] for side in (-1, 1))
    return ",".join(f"{a}-{b}" if a < b else str(a) for a, b in zip(firsts, lasts, strict=True)) or "none"


def _file(root: Path, info: dict[str, Any], kind: str, row: dict[str, Any], prefix: str) -> Path:
    fields = row | {name: row.get(f"{prefix}/{name}") for name in ("chunk_index", "file_index")}
    chunk = row["episode_index"] // info.get("chunks_size", 1000)
    return root / str(info[f"{kind}_path"].format_map(fields | {"episode_chunk": chunk}))


def _rows_v2(root: Path, info: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """Without a list of the episodes, their tables tell."""
    if (listing := root / "meta" / "episodes.jsonl").exists():
        yield from map(json.loads, filter(bytes.strip, listing.read_bytes().splitlines()))
        return
    for number in range(info["total_episodes"]):
        data = _file(root, info, "data", row := {"episode_index": number}, "data")
        yield row | {"length": parquet.read_metadata(data).num_rows if data.exists() else 0}


def _rows_v3(root: Path, camera: str) -> Iterator[dict[str, Any]]:
    for path in sorted(root.glob("meta/episodes/*/*.parquet")):
        with parquet.ParquetFile(path) as file:
            wanted = ("episode_index", "length", "data/", f"videos/{camera}/")
            yield from file.read([name for name in file.schema_arrow.names if name.startswith(wanted)]).to_pylist()
