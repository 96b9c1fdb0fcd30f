from pathlib import Path

from mil_hand_detection.config.file import settings_classes
from mil_hand_detection.config.table import updated


def test_the_reference_lists_the_current_settings():
    page = (Path(__file__).parents[2] / "docs" / "reference.md").read_text("utf-8")
    assert updated(page) == page, "run: python -m mil_hand_detection.config.table docs/reference.md"
    assert all(f"| `{name}` |" in page for kind in settings_classes() for name in kind.specs())
