"""The files in `tests/golden`, which hold the prose so that other tests need not."""

import os
from pathlib import Path

GOLDEN = Path(__file__).parents[1] / "golden"


def assert_golden(name, text):
    """The text is that of `golden/NAME.txt`. With GOLDEN=write, the file is rewritten first."""
    path, text = GOLDEN / f"{name}.txt", text.rstrip("\n") + "\n"
    if os.environ.get("GOLDEN") == "write":
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
    advice = "If the change is meant, run this test with GOLDEN=write and read the difference."
    assert text == path.read_text(encoding="utf-8"), advice
