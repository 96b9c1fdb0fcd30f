"""Writes results.json, report.html and the detections of each condition's first run."""

import json
from collections.abc import Sequence
from importlib.resources import files
from itertools import product
from pathlib import Path

from jinja2 import Environment, StrictUndefined

from mil_hand_detection.evaluation import plots
from mil_hand_detection.evaluation.protocol import Evaluation
from mil_hand_detection.evaluation.results import Results, localisation_table, results_of, self_label_sentence, table_iv
from mil_hand_detection.offline.loops import DETECTIONS_HEADERS
from mil_hand_detection.offline.outputs import begins_with, check_output, make_folder, writing

_BEGINNINGS = {
    "results.json": ('{\n "format": "mil-hand results',),
    "report.html": ("<!doctype html>\n<!-- mil-hand report -->",),
    "detections-model.csv": DETECTIONS_HEADERS,
    **{
        f"detections-{labels}-{way}.csv": DETECTIONS_HEADERS
        for labels, way in product(("given", "self"), ("recorded", "shuffled", "batch"))
    },
}
"""Every file of a report, and how to tell that it is ours."""


def prepare_folder(folder: Path, inputs: Sequence[Path | None], overwrite: bool) -> None:
    """Make sure, before the runs, that the report can be written and replaces nothing but an earlier one."""
    make_folder(folder)
    for name, beginnings in _BEGINNINGS.items():
        check_output(folder / name, inputs, overwrite or begins_with(*beginnings))


def write_report(evaluation: Evaluation, folder: Path) -> Results:
    results = results_of(evaluation)
    _write(folder / "results.json", json.dumps(results, indent=1, allow_nan=False) + "\n")
    for condition, (first, *_) in evaluation.runs.items():
        assert first.sample is not None
        _write(folder / results["conditions"][condition.name]["detections"], first.sample.table)
    _write(folder / "report.html", _page(evaluation, results))
    return results


def _page(evaluation: Evaluation, results: Results) -> str:
    template = (files(__package__) / "report.html.j2").read_text("utf-8")
    hits = [example for example in evaluation.examples if example.kind == "hit"]
    misses = [example for example in evaluation.examples if example.kind != "hit"]
    return (
        Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
        .from_string(template)
        .render(
            results=results,
            shown=evaluation.shown,
            table_iv=table_iv(results),
            localisation=localisation_table(results),
            self_labels=self_label_sentence(results),
            learning_curves=plots.learning_curves(results),
            roc_curves=plots.roc_curves(results),
            mixture=plots.mixture(hits[len(hits) // 2], evaluation.config) if hits else None,
            hits=hits,
            misses=misses,
            thumbnail=plots.thumbnail,
        )
    )


def _write(path: Path, text: str) -> None:
    with writing(path) as file:
        file.write(text.encode(errors="replace"))
