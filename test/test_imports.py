"""Imports point one way. Those inside functions and those for type checking count too."""

import ast
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

PACKAGE = "mil_hand_detection"
ROOT = Path(__file__).parents[1] / PACKAGE

LAYERS = [
    "errors _core msg srv",
    "data files",
    "config",
    "recordings features labelling",
    "learning",
    "localisation calibration",
    "pipeline reading",
    "offline",
    "evaluation robots",
    "nodes.__init__ nodes.environment",
    "nodes.transport",
    "nodes.runtime nodes.replay",
    "nodes",
    "cli",
    "__init__ __main__",
]
"""A part may import only from itself and from earlier lines."""
RANKS = {part: rank for rank, line in enumerate(LAYERS) for part in line.split()}
FILES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts): path
    for path in ROOT.rglob("*.py")
    if path.relative_to(ROOT).parts[0] not in ("msg", "srv")
}


def imported(module):
    """The full names of all that a module imports."""
    for node in ast.walk(ast.parse(FILES[module].read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{module} has a relative import"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def our_module(name):
    parts = name.split(".")[1:]
    for end in range(len(parts), 0, -1):
        for candidate in (".".join(parts[:end]), ".".join([*parts[:end], "__init__"])):
            if candidate in FILES or candidate in ("_core", "msg", "srv"):
                return candidate
    return "__init__"


def part_of(module):
    parts = module.split(".")
    return ".".join(parts[:2]) if ".".join(parts[:2]) in RANKS else parts[0]


@pytest.fixture(scope="module")
def graph():
    return {module: {our_module(n) for n in imported(module) if n.split(".")[0] == PACKAGE} for module in FILES}


def test_there_is_no_cycle(graph):
    assert "learning.trainer" in graph["pipeline"]
    TopologicalSorter(graph).prepare()


def test_imports_point_one_way(graph):
    assert {part_of(module) for module in graph} <= RANKS.keys(), "give the new part its line in LAYERS"
    edges = [(module, other) for module in graph for other in graph[module] if part_of(module) != part_of(other)]
    assert [(a, b) for a, b in edges if RANKS[part_of(a)] <= RANKS[part_of(b)]] == []


def test_only_the_nodes_import_ros():
    def is_ros(name):
        top = name.split(".")[0]
        generated = top == PACKAGE and our_module(name) in ("msg", "srv")
        return generated or top in ("rclpy", "launch", "launch_ros") or top.endswith("_msgs")

    ours = [module for module in FILES if not module.startswith("nodes.")]
    assert [(m, n) for m in ours for n in imported(m) if is_ros(n)] == []


def test_nothing_is_imported_by_a_string():
    assert [module for module in FILES if "importlib.import_module" in imported(module)] == []
