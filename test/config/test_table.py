"""Run this file as a program to rewrite the tables of settings in the docs from their declarations."""

import json
import re
from pathlib import Path

from mil_hand_detection.config.detector import MODEL_SETTINGS, PRESETS, Config
from mil_hand_detection.config.file import SETTINGS
from mil_hand_detection.config.settings import Spec

PAGE = Path(__file__).parents[2] / "docs" / "reference.md"
_REGION = re.compile(r"(<!-- settings: [^\n]* -->\n).*(<!-- end of settings -->)", re.DOTALL)


def updated(page: str) -> str:
    """`page` with current tables between its two markers."""
    return _REGION.sub(lambda region: f"{region[1]}\n{_tables()}\n{region[2]}", page)


def _tables() -> str:
    lines = []
    for kind in SETTINGS:
        specs = kind.accepted()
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


def test_the_reference_lists_the_current_settings():
    page = PAGE.read_text("utf-8")
    assert updated(page) == page, "run: python test/config/test_table.py"
    assert all(f"| `{name}` |" in page for kind in SETTINGS for name in kind.specs())


if __name__ == "__main__":
    PAGE.write_text(updated(PAGE.read_text("utf-8")), "utf-8")
