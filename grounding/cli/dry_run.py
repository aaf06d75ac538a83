"""A dry run: each job's study is rehearsed, and one table shows the work that they would take."""

import re
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

from hydra.core.hydra_config import HydraConfig
from omegaconf import open_dict
from tqdm.auto import tqdm

from grounding.cli.building import build_study
from grounding.cli.failures import as_failure
from grounding.cli.job import read_config
from grounding.cli.plan import Job
from grounding.cli.progress import duration
from grounding.errors import GroundingError
from grounding.report.tables.console import show
from grounding.report.tables.printed import PrintedTable, Section
from grounding.runs.execution import deciding_settings
from grounding.runs.grouping import group_by
from grounding.runs.options import Record
from grounding.runs.planning import EndOfRehearsal, Planner, Work
from grounding.runs.study import Runtime, Study
from grounding.spaces.table import Table
from grounding.text.numbers import MISSING
from grounding.text.sentences import code_of

Compose = Callable[[Job], Any]  # From a job's overrides to its config.

_OVERHEAD = (
    "A job's time includes reading its data and building its inputs, as just timed. Scoring "
    "answers, writing tables and W&B are not included."
)
_COLUMNS = ("jobs", "cached", "to compute", "tokens in", "tokens out", "requests", "time")
_ON_READING = ("files.table", "files.problem", "spaces.averaged")
_SINGULAR = {"queries": "query"}


@dataclass(frozen=True)
class JobPlan:
    """The work of one job. `model` is "baselines" for a job that needs no model.

    Attributes:
        reading: The notes on how a user's table was read.
    """

    study: str
    model: str
    work: Sequence[Work]
    reading: Sequence[str] = ()

    @property
    def seconds(self) -> float | None:
        """The estimated time, or None if a part of it is unknown."""
        known = [work.seconds for work in self.work if work.seconds is not None]
        return sum(known) if len(known) == len(self.work) else None


def rehearse(compose: Compose, job: Job, planner: Planner) -> JobPlan:
    """Plan the job that `compose` makes of these overrides. It raises whatever a run would."""
    start = time.perf_counter() - planner.timing_seconds
    _, job_settings, settings = read_config(_as_a_task_gets_it(compose(job)))
    study = build_study(settings)
    planner.work = []
    if not study.can_rehearse:
        study.preview()
        work = _like_earlier_runs(study.title, deciding_settings(settings, study), planner)
        return JobPlan(study.title, study.titles.get("model", ""), [work])
    with suppress(EndOfRehearsal):
        study.rehearse(Runtime(job_settings.cache_folder, job_settings.devices, planner))
    overhead = Work(seconds=time.perf_counter() - planner.timing_seconds - start, basis=[_OVERHEAD])
    model = study.titles.get("model", "")
    is_baseline = model and not planner.work
    model = "baselines" if is_baseline else model
    return JobPlan(study.title, model, [*planner.work, overhead], _reading(study))


def _reading(study: Study) -> list[str]:
    domain = getattr(study, "domain", None)
    notes = domain.notes() if isinstance(domain, Table) else []
    return [said for said in notes if code_of(said) in _ON_READING]


def _as_a_task_gets_it(composed: Any) -> Any:
    HydraConfig.instance().set_config(composed)  # For any ${hydra:...} in a user's file.
    task = composed.copy()
    with open_dict(task):
        del task["hydra"]
    return task


def _like_earlier_runs(study: str, settings: Record, planner: Planner) -> Work:
    """A study's own code is not run without leave, so its finished runs are the only guide."""
    times = [
        facts["seconds"]
        for facts in planner.earlier_runs
        if facts["settings"] | {"seed": None} == settings | {"seed": None}
        and "seconds" in facts
        and not facts["cached"]
    ]
    if times:
        basis = f"study={study} goes by its earlier runs that differ at most in their seed."
        return Work(seconds=fmean(times), basis=[basis])
    reason = (
        f"study={study} does not set can_rehearse, so its work cannot be counted. Its time is "
        "unknown until the same settings have run with some seed."
    )
    return Work(seconds=None, basis=[reason])


def is_dry(jobs: Sequence[Job]) -> bool:
    """Whether every job has `dry_run=true`."""
    return all(any(re.fullmatch(r"\+*dry_run=true", o, re.IGNORECASE) for o in j) for j in jobs)


def show_plan(
    jobs: Sequence[Job], compose: Compose, out: Path, is_elsewhere: bool
) -> dict[Job, GroundingError]:
    """Print the table, and return the failure of each job that could not run."""
    planner, plans, failures = Planner(out), [], {}
    for job in tqdm(jobs, desc="Planning", unit="job", leave=False, disable=None):
        try:
            plans.append(rehearse(compose, job, planner))
        except Exception as error:
            failures[job] = as_failure(error)
    if plans:
        show([_table(plans, is_elsewhere)])
    return failures


def _table(plans: Sequence[JobPlan], is_elsewhere: bool) -> PrintedTable:
    """A row for each model of each study and one for all, with what the times rest on."""
    has_studies = len({plan.study for plan in plans}) > 1
    groups = group_by(
        plans, lambda p: f"{p.study} {p.model}" if has_studies else p.model or p.study
    )
    rows = [[name, *_cells(group)] for name, group in [*groups.items(), ("total", plans)]]
    work = [step for plan in plans for step in plan.work]
    notes = list(dict.fromkeys(sentence for step in work for sentence in step.basis))
    notes += dict.fromkeys(sentence for plan in plans for sentence in plan.reading)
    if any(step.repeated for step in work):
        repeated = _amounts(work, lambda step: step.repeated)
        notes.insert(0, f"Jobs have {repeated} in common with earlier ones, which count once.")
    if is_elsewhere:
        notes.append("The times are for one job after another on this machine, not the launcher's.")
    return PrintedTable("Plan", [Section.of_text("", ["model", *_COLUMNS], rows, labels=1)], notes)


def _cells(plans: Sequence[JobPlan]) -> list[str]:
    work = [step for plan in plans for step in plan.work]
    totals = [
        sum(step.tokens_read for step in work),
        sum(step.tokens_written for step in work),
        sum(step.requests for step in work),
    ]
    return [
        f"{len(plans):,}",
        _amounts(work, lambda step: step.cached),
        _amounts(work, lambda step: step.new),
        *(f"{total:,}" if total else MISSING for total in totals),
        _time(plans),
    ]


def _amounts(work: Sequence[Work], count: Callable[[Work], int]) -> str:
    amounts = []
    for unit, steps in group_by(work, lambda step: step.unit).items():
        if total := sum(map(count, steps)):
            amounts.append(f"{total:,} {unit if total > 1 else _SINGULAR.get(unit, unit[:-1])}")
    return ", ".join(amounts) or MISSING


def _time(plans: Sequence[JobPlan]) -> str:
    known = [plan.seconds for plan in plans if plan.seconds is not None]
    if not known:
        return "unknown"
    return duration(sum(known)) + (" + unknown" if len(known) < len(plans) else "")
