"""An evaluation as plain data, which is `results.json`, and its tables."""

import statistics
from dataclasses import asdict
from typing import Any

from mil_hand_detection.evaluation.protocol import Evaluation
from mil_hand_detection.evaluation.runs import Condition, Run
from mil_hand_detection.reading import Reading

Results = dict[str, Any]
Rows = list[list[str]]
"""The first is the heading."""


def results_of(evaluation: Evaluation) -> Results:
    train = evaluation.train
    return {
        "format": "mil-hand results 1",
        **({"train": _recording(train)} if isinstance(train, Reading) else {"model": str(train)}),
        "test": _recording(evaluation.test),
        "runs": len(evaluation.runs[evaluation.shown]),
        "settings": asdict(evaluation.config),
        "notes": evaluation.notes,
        "self_labels": evaluation.self_labels,
        "conditions": {condition.name: _condition(condition, runs) for condition, runs in evaluation.runs.items()},
    }


def table_iv(results: Results) -> Rows:
    """The equal error rates, laid out as in the paper."""
    conditions = results["conditions"]
    if "model" in results:
        return [["Model", "EER (%)"], [results["model"], _spread(conditions["model"]["eer"])]]
    rows = [["Labels", "Order", "Online EER (%)", "Batch EER (%)"]]
    for labels in dict.fromkeys(condition["labels"] for condition in conditions.values()):
        for order in ("recorded", "shuffled"):
            online, batch = (_spread(conditions.get(f"{labels}-{name}", {}).get("eer")) for name in (order, "batch"))
            rows.append([labels, order, online, batch if order == "recorded" else ""])
    return rows


def localisation_table(results: Results) -> Rows:
    """What the detector's own threshold gives."""
    headings = {
        "error": "Error (%)",
        "found": "Found (%)",
        "false_alarms": "False alarms (%)",
        "on_hand": "On hand (%)",
    }
    rows = [["Labels", "Order", *headings.values(), "From centre (px)"]]
    for condition in results["conditions"].values():
        pixels, deviation = condition["pixels"], condition["pixels_deviation"]
        distance = f"{pixels['mean']:.1f} (SD {deviation['mean']:.1f})" if pixels else "n/a"
        rates = (_spread(condition[name]) for name in headings)
        rows.append([condition["labels"], condition["order"] or "batch", *rates, distance])
    return [row[2:] for row in rows] if "model" in results else rows


def self_label_sentence(results: Results) -> str | None:
    if not (made := results["self_labels"]):
        return None
    counts = f"{made['present']} present, {made['absent']} absent and {made['unsure']} unsure"
    wrong = "" if made["wrong"] is None else f"; {made['wrong']:.1f}% of the sure ones contradict the given labels"
    delay = "" if made["joint_delay"] is None else f". Joint delay: {made['joint_delay']:+.2f} s"
    return f"Self-labels: {counts}{wrong}{delay}."


def markdown(rows: Rows) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    ruled = [rows[0], ["-" * width for width in widths], *rows[1:]]
    return "\n".join(f"| {' | '.join(map(str.ljust, row, widths))} |" for row in ruled)


def _recording(reading: Reading) -> dict[str, Any]:
    return {"path": str(reading.recording.path), "frames": reading.frames, "skipped": reading.skipped}


def _condition(condition: Condition, runs: list[Run]) -> dict[str, Any]:
    sample = runs[0].sample
    assert sample is not None
    curve = [{"frames": frames, "eer": eer} for frames, eer in sample.curve if eer is not None]
    roc = sample.comparison.roc()
    return {
        **asdict(condition),
        **{name: _summary([run.figures[name] for run in runs]) for name in runs[0].figures},
        "detections": f"detections-{condition.name}.csv",
        "learning_curve": curve or None,
        "roc": roc and {"false_alarms": (100 * roc[0]).round(3).tolist(), "found": (100 * roc[1]).round(3).tolist()},
    }


def _summary(values: list[float | None]) -> dict[str, Any] | None:
    if not (known := [value for value in values if value is not None]):
        return None
    deviation = statistics.stdev(known) if len(known) > 1 else None
    return {"mean": statistics.fmean(known), "deviation": deviation, "runs": values}


def _spread(summary: dict[str, Any] | None) -> str:
    if summary is None:
        return "n/a"
    return f"{summary['mean']:.2f}" + ("" if summary["deviation"] is None else f" ± {summary['deviation']:.2f}")
