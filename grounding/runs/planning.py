"""Planning: a study is rehearsed, and whatever would be costly notes its work instead."""

import time
from collections.abc import Callable, Hashable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from grounding.errors import GroundingError
from grounding.runs.facts import Facts
from grounding.runs.folder import finished_runs

T = TypeVar("T")
H = TypeVar("H", bound=Hashable)


class EndOfRehearsal(Exception):
    """A rehearsed study has asked for all of its costly work."""


@dataclass(frozen=True)
class Work:
    """One costly step of a job.

    Attributes:
        unit: What it is counted in, such as "queries". Work that is never cached has none.
        cached: How many of those the cache holds.
        repeated: How many an earlier job of the same sweep will have put there.
        new: How many are left to compute. The other numbers are for these alone.
        tokens_read, tokens_written: A local model's, or those sent to an API and received.
        requests: The calls to an API.
        seconds: The estimated time, or None if there is no ground for one.
        basis: Sentences on what the estimate rests on, or on why there is none.
    """

    unit: str = ""
    cached: int = 0
    repeated: int = 0
    new: int = 0
    tokens_read: int = 0
    tokens_written: int = 0
    requests: int = 0
    seconds: float | None = 0.0
    basis: Sequence[str] = ()


class Planner:
    """Gathers the work of a sweep's jobs, one job after another. `out` may hold earlier runs."""

    def __init__(self, out: Path) -> None:
        self.work: list[Work] = []
        self.timing_seconds = 0.0  # Spent in `timed`, which a real run does not do.
        self._out = out
        self._claimed: dict[Hashable, set[Any]] = {}
        self._timings: dict[Hashable, Any] = {}

    def claim(self, key: Hashable, things: Iterable[H]) -> list[H]:
        """Those of the things under a cache key that no earlier job will compute."""
        claimed = self._claimed.setdefault(key, set())
        new = [thing for thing in dict.fromkeys(things) if thing not in claimed]
        claimed.update(new)
        return new

    def timed(self, key: Hashable, trial: Callable[[], T]) -> T:
        """The outcome of a short trial on this machine, which is made once for each key."""
        if key not in self._timings:
            start = time.perf_counter()
            self._timings[key] = trial()
            self.timing_seconds += time.perf_counter() - start
        outcome: T = self._timings[key]
        return outcome

    @cached_property
    def earlier_runs(self) -> list[Facts]:
        """The facts of the finished runs in `out`."""
        facts = []
        for run in finished_runs(self._out):
            with suppress(GroundingError):  # A damaged folder only fails to help.
                facts.append(run.facts)
        return facts


def seconds_of(action: Callable[[], object]) -> float:
    """How long a call takes."""
    start = time.perf_counter()
    action()
    return time.perf_counter() - start
