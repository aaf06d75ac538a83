"""What the peers share. They run in an environment of their own, without grounding."""

import json
import sys
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Task:
    model: str
    prefix: str
    queries: list[str]
    labels: list[str]
    decoding: str
    threads: int
    setting: str
    weights: str  # A folder for converted weights.


def read_task() -> Task:
    return Task(**json.loads(Path(sys.argv[1]).read_text("utf-8")))


def report(seconds: float, answers: list[str], prefix_seconds: float = 0.0) -> None:
    """`prefix_seconds` is the part of `seconds` that more queries would not repeat."""
    print(json.dumps({"seconds": seconds, "prefix_seconds": prefix_seconds, "answers": answers}))
