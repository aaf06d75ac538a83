"""How far a running sweep has come, and about how long the rest will take."""

import itertools
import logging
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from statistics import fmean

from grounding.cli.plan import Job, loading_overrides
from grounding.errors import GroundingError
from grounding.runs.folder import Run, finished_runs
from grounding.runs.grouping import group_by
from grounding.text.lists import counted

log = logging.getLogger(__name__)

# A short sweep is not worth planning, and a long one gives this share of its time to that.
_PLAN_AFTER_SECONDS = 20.0
_SHARE_FOR_PLANNING = 0.02
# Added to the planned and the real time, so that a short job does not set the pace of long ones.
_STEADYING_SECONDS = 30.0
_POLL_SECONDS = 30.0


def duration(seconds: float) -> str:
    """A time to about two figures, in a unit that suits it."""
    if seconds < 100:
        return f"{max(seconds, 1):.0f} s"
    for unit, size, most in (("min", 60, 100), ("h", 3600, 48)):
        if (amount := seconds / size) < most:
            return f"{amount:.1f} {unit}" if amount < 10 else f"{amount:.0f} {unit}"
    return f"{seconds / 86400:,.1f} days"


class Progress:
    """The pace of jobs that run one after another.

    Jobs can differ a thousandfold, so finished ones are a poor guide to the rest. `estimate`
    gives a job's planned seconds, or None, and is called for more jobs as time goes by.
    """

    def __init__(
        self,
        jobs: Sequence[Job],
        estimate: Callable[[Job], float | None],
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self._jobs, self._estimate, self._clock = jobs, estimate, clock
        self._start, self._planning_seconds = clock(), 0.0
        self._planned: dict[Job, float | None] = {}
        self._taken: dict[Job, float] = {}
        self._ended: set[Job] = set()

    @contextmanager
    def running(self, job: Job) -> Iterator[None]:
        """Time a job."""
        start = self._clock()
        yield
        self._taken[job] = self._clock() - start
        self._ended.add(job)

    def forget(self, job: Job) -> None:
        """A failed job says nothing of the pace."""
        del self._taken[job]

    def status(self) -> str:
        """The time gone and the time left, or nothing before a job has ended."""
        if not self._ended:
            return ""
        waiting = [job for job in self._jobs if job not in self._ended]
        self._plan_some(waiting)
        guesses = self._guesses()
        known = [guesses[job] for job in waiting if job in guesses]
        unknown = [job for job in waiting if job not in guesses]
        gone = f"{duration(self._clock() - self._start)} gone"
        # A figure that leaves out a model or a study would only be taken back.
        is_early = set(map(_kind, unknown)) - set(map(_kind, self._planned))
        if not known or is_early:
            return f"{gone}, time left not yet known"
        rider = f" and {counted([len(unknown)], 'more job')} of unknown length" if unknown else ""
        pace = "" if any(self._planned.get(job) for job in waiting) else " at this pace"
        return f"{gone}, about {duration(sum(known))} left{pace}{rider}"

    def _plan_some(self, waiting: Sequence[Job]) -> None:
        """First a job of each kind that has no estimate, and then each kind in turn."""
        elapsed = self._clock() - self._start
        if elapsed < _PLAN_AFTER_SECONDS:
            return
        guesses = self._guesses()
        for alike in group_by(waiting, _kind).values():
            if alike[0] not in guesses:
                self._plan(alike[0])
        guesses = self._guesses()
        # A share of the whole sweep, so that a long one is planned at its start.
        allowed = _SHARE_FOR_PLANNING * (elapsed + sum(guesses.get(job, 0) for job in waiting))
        for job in itertools.chain(*itertools.zip_longest(*group_by(waiting, _kind).values())):
            if job is not None and self._planning_seconds <= allowed:
                self._plan(job)

    def _plan(self, job: Job) -> None:
        if job not in self._planned:
            start = self._clock()
            self._planned[job] = self._estimate(job)
            self._planning_seconds += self._clock() - start

    def _guesses(self) -> dict[Job, float]:
        """A job's plan at the pace so far, or else the mean of the other jobs of its kind."""
        guesses: dict[Job, float] = {}
        for of_study in group_by(self._jobs, _study).values():
            for kind, alike in group_by(of_study, _kind).items():
                # Plans for one study are off in much the same way on every model.
                pace = self._pace(alike, self._pace([j for j in of_study if _kind(j) != kind], 1))
                times = {job: pace * plan for job in alike if (plan := self._planned.get(job))}
                times |= {job: self._taken[job] for job in alike if job in self._taken}
                if times:
                    guesses |= dict.fromkeys(alike, fmean(times.values())) | times
        return guesses

    def _pace(self, jobs: Sequence[Job], expected: float) -> float:
        """The real time for each planned second."""
        planned = {j: plan for j in jobs if j in self._taken and (plan := self._planned.get(j))}
        real = expected * _STEADYING_SECONDS + sum(self._taken[job] for job in planned)
        return real / (_STEADYING_SECONDS + sum(planned.values()))


@cache
def _kind(job: Job) -> Job:
    return (*loading_overrides(job), *_study(job))


def _study(job: Job) -> Job:
    return tuple(override for override in job if override.startswith("study="))


@contextmanager
def watching(out: Path, groups: set[str], total: int) -> Iterator[None]:
    """While a launcher runs jobs elsewhere, log how many of these W&B groups' folders are new."""
    stop, start = threading.Event(), time.monotonic()
    before = _written_at(out)

    def watch() -> None:
        shown = 0
        while not stop.wait(_POLL_SECONDS):
            new = [run for run, at in _written_at(out).items() if before.get(run) != at]
            with suppress(GroundingError):  # A folder that is being replaced counts next time.
                done = sum(run.config.get("wandb", {}).get("group") in groups for run in new)
                if shown < done < total:
                    shown, gone = done, time.monotonic() - start
                    left = duration(gone * (total - done) / done)
                    pace = f"{duration(gone)} gone, about {left} left at this pace"
                    log.info("[%d/%d] %s", done, total, pace)

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        stop.set()
        watcher.join()


def _written_at(out: Path) -> dict[Run, int]:
    times = {}
    for run in finished_runs(out):
        with suppress(OSError):
            times[run] = (run.path / "metrics.json").stat().st_mtime_ns
    return times
