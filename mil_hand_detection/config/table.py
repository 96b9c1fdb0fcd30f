"""Rewrites the settings in the docs from their declarations: `python -m mil_hand_detection.config.table FILE`."""

import json
import re
import sys
from pathlib import Path

from mil_hand_detection.config.detector import MODEL_SETTINGS, PRESET, PRESETS, Config
from mil_hand_detection.config.file import settings_classes
from mil_hand_detection.config.settings import Spec

_REGION = re.compile(r"(<!-- settings: [^\n]* -->\n).*(<!-- end of settings -->)", re.DOTALL)


def updated(page: str) -> str:
    """`page` with current tables between its two markers."""
    return _REGION.sub(lambda region: f"{region[1]}\n{_tables()}\n{region[2]}", page)


def _tables() -> str:
    lines = []
    for kind in settings_classes():
        specs = {"preset": PRESET, **kind.specs()} if kind is Config else kind.specs()
        title = "Detector" if kind is Config else re.sub("Settings|Options", "", kind.__name__)
        lines += [f"### {title} settings", "", "| Name | Default | Values | Meaning |", "|---|---|---|---|"]
        lines += [f"| `{name}` | {_value(s.default)} | {_allowed(s)} | {s.help} |" for name, s in specs.items()]
        if kind is Config:
            lines += ["", f"Fixed once a model has begun to learn: {', '.join(f'`{n}`' for n in MODEL_SETTINGS)}."]
            for preset, values in PRESETS.items():
                if values:
                    changes = ", ".join(f"`{name}` {_value(value)}" for name, value in values.items())
                    lines += ["", f"The preset `{preset}` sets {changes}."]
        lines.append("")
    return "\n".join(lines)


def _value(value: object) -> str:
    return f"`{value if isinstance(value, str) and value else json.dumps(value)}`"


def _allowed(spec: Spec) -> str:
    return "{} to {}".format(*spec.limits) if spec.limits else ", ".join(spec.choices)


if __name__ == "__main__":
    path = Path(sys.argv[1])
    path.write_text(updated(path.read_text("utf-8")), "utf-8")
