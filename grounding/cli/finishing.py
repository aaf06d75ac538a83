"""The end of a sweep: its tables and figures, and then its summary in the terminal."""

import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path

from grounding.cli.failures import explain
from grounding.cli.plan import Job, Plan, study_in
from grounding.errors import GroundingError, Refused
from grounding.report.outputs import Sweep, file_names, write_outputs, write_unnamed
from grounding.report.presenter import by_study
from grounding.report.scorecard.refusals import Refusal
from grounding.report.tables.console import show
from grounding.report.tables.printed import PrintedTable
from grounding.runs.folder import Run
from grounding.runs.tracking import Tracker
from grounding.studies.scorecard.output import ScorecardOutput, refusal_of

log = logging.getLogger(__name__)

# A run's folder, a failure, or None after a dry run.
Outcome = Path | GroundingError | None
Outcomes = Mapping[Job, Outcome]

OPERATIONAL = ("out=", "cache=", "devices=", "wandb.")


def failed_jobs(planned: Plan, outcomes: Outcomes) -> list[Job]:
    """A sweep may pass over the jobs that were refused, unless that leaves none."""
    errors = [job for job in outcomes if isinstance(outcomes[job], GroundingError)]
    lenient = {job for file, jobs in planned.named.values() if file.skips_refused for job in jobs}
    skipped = {job for job in lenient if isinstance(outcomes[job], Refused)}
    return errors if len(skipped) == len(outcomes) else [j for j in errors if j not in skipped]


def finish(
    planned: Plan, outcomes: Outcomes, out: Path, tracker_of: Callable[[Job], Tracker]
) -> Iterator[str]:
    """Write each output and print the summary. Yields the reason for any that cannot be made."""
    named = {name: (file, jobs) for name, (file, jobs) in planned.named.items() if file.output}
    summary: list[PrintedTable] = []
    for name in named or ["the tables"]:
        file, jobs = named.get(name, (None, planned.jobs))
        sweep = _sweep(name, file.title if file else "", jobs, planned, outcomes, out)
        if not sweep.runs:
            continue
        try:
            if file is None:
                paths = write_unnamed("sweep", sweep.runs, out, sweep.notes, sweep.log)
            elif isinstance(file.output, ScorecardOutput):
                paths = write_outputs(file.output, sweep, file.output.methods(sweep))
                tracker_of(jobs[0]).publish_table(name, file.output.table(sweep).records, out)
                summary.append(file.output.summary(sweep))
            else:
                paths = write_outputs(file.output, sweep)
            log.info("Wrote %s", file_names(paths))
        except Exception as error:
            yield f"Could not write {name}: {explain(error)}"
    if runs := _runs_of(planned.jobs, outcomes):
        usual = (table for presenter, own in by_study(runs) for table in presenter.summary(own))
        print(f"Saved in {out / 'runs'}")
        show(summary or usual)


def _sweep(
    name: str, title: str, jobs: Sequence[Job], planned: Plan, outcomes: Outcomes, out: Path
) -> Sweep:
    typed = " ".join(o for o in planned.overrides if not o.startswith((*OPERATIONAL, "sweep=")))
    failed = len(set(failed_jobs(planned, outcomes)).intersection(jobs))
    notes = [f"{failed} of this sweep's {len(jobs)} jobs failed."] if failed else []
    overrides = [f"Overrides: {typed}."] if typed else []
    refusals = list(_refusals(jobs, outcomes))
    return Sweep(name, title, _runs_of(jobs, outcomes), notes, out, overrides, refusals)


def _refusals(jobs: Sequence[Job], outcomes: Outcomes) -> Iterator[Refusal]:
    """Each refused or failed job, beside each other run of its model on its domain."""
    for job in jobs:
        if isinstance(error := outcomes[job], GroundingError):
            siblings = [other for other in jobs if _subject(other) == _subject(job)]
            for run in _runs_of(siblings, outcomes):
                yield refusal_of(study_in(*job), error, run)


def _subject(job: Job) -> list[str]:
    return [override for override in job if override.lstrip("+").startswith(("model", "domain"))]


def _runs_of(jobs: Sequence[Job], outcomes: Outcomes) -> list[Run]:
    """Jobs that differ only in a setting that has no effect share one folder."""
    paths = dict.fromkeys(outcomes[job] for job in jobs)
    return [Run(path) for path in paths if isinstance(path, Path)]
