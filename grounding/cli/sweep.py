"""Run a sweep's jobs through Hydra's launcher, go on after failures, and write its outputs."""

import io
import logging
import textwrap
from collections.abc import Iterator, Sequence
from contextlib import redirect_stderr
from functools import partial
from pathlib import Path

from hydra.plugins.launcher import Launcher

from grounding.cli.building import call, sharing_domains
from grounding.cli.dry_run import Compose, is_dry, rehearse, show_plan
from grounding.cli.failures import as_failure, explain
from grounding.cli.finishing import OPERATIONAL, Outcome, failed_jobs, finish
from grounding.cli.plan import Job, plan
from grounding.cli.progress import Progress, watching
from grounding.errors import GroundingError, Refused
from grounding.runs.digests import digest
from grounding.runs.grouping import group_by
from grounding.runs.planning import Planner
from grounding.runs.tracking import Tracker

log = logging.getLogger(__name__)


@sharing_domains()
def run_sweep(arguments: Sequence[str], launcher: Launcher, compose: Compose, out: Path) -> None:
    """Run every job that `arguments` stand for. Any failures are raised together, at the end."""
    planned = plan(arguments)
    # Named after the jobs, so that a resumed sweep joins its own group.
    essence = sorted([o for o in job if not o.startswith(OPERATIONAL)] for job in planned.jobs)
    name = next(iter(planned.named)) if len(planned.named) == 1 else "sweep"
    group = f"wandb.group='{name}-{digest(essence)[:8]}'"
    is_here = type(launcher).__name__ == "BasicLauncher"  # It runs jobs in this process.
    outcomes: dict[Job, Outcome] = dict.fromkeys(planned.jobs)
    if is_plan := is_dry(planned.jobs):
        outcomes |= show_plan(planned.jobs, compose, out, is_elsewhere=not is_here)
    elif is_here:
        progress = Progress(planned.jobs, partial(_planned_seconds, compose, Planner(out)))
        outcomes |= _one_by_one(planned.jobs, group, launcher, progress)
    else:
        outcomes |= _all_at_once(planned.jobs, group, launcher, compose, out)
    failed = failed_jobs(planned, outcomes)
    unwritten = list(finish(planned, outcomes, out, partial(_tracker, compose, group)))
    verb = "would fail" if is_plan else "failed"
    lines = [f"{len(failed)} of {len(outcomes)} jobs {verb}."] if failed else []
    for reason, jobs in group_by(failed, lambda job: str(outcomes[job])).items():
        lines += ["", *map(_describe, jobs), textwrap.indent(reason, "  ")]
    if lines or unwritten:
        raise GroundingError("\n".join(lines + unwritten))


def _one_by_one(
    jobs: Sequence[Job], group: str, launcher: Launcher, progress: Progress
) -> Iterator[tuple[Job, Outcome]]:
    """Hydra keeps three configs for each job of a batch, so batches of one keep memory flat."""
    for index, job in enumerate(jobs):
        status = progress.status()
        log.info("[%d/%d] %s%s", index + 1, len(jobs), _describe(job), status and f" ({status})")
        with progress.running(job):
            outcome = _launch([job], group, launcher, index)[0]
        if isinstance(outcome, GroundingError):
            progress.forget(job)
            verb = "Refused" if isinstance(outcome, Refused) else "Failed"
            log.error("%s: %s", verb, str(outcome).splitlines()[0])
        yield job, outcome


def _planned_seconds(compose: Compose, planner: Planner, job: Job) -> float | None:
    try:
        return rehearse(compose, job, planner).seconds
    except Exception:  # The job will say what is wrong when its turn comes.
        return None


def _all_at_once(
    jobs: Sequence[Job], group: str, launcher: Launcher, compose: Compose, out: Path
) -> Iterator[tuple[Job, Outcome]]:
    sound, groups = [], set()
    for job in jobs:
        try:
            # A misspelling should not wait in a queue to be found.
            groups.add(compose((group, *job)).wandb.group)
        except Exception as error:
            yield job, GroundingError(explain(error))
        else:
            sound.append(job)
    if sound:
        log.info("Submitting %d jobs, and waiting for them.", len(sound))
        with watching(out, groups, len(sound)):
            outcomes = _launch(sound, group, launcher, 0)
        yield from zip(sound, outcomes, strict=True)


def _launch(jobs: Sequence[Job], group: str, launcher: Launcher, index: int) -> list[Outcome]:
    try:
        # The group comes first, so that one on the command line wins.
        returned = launcher.launch([[group, *job] for job in jobs], initial_job_idx=index)
    except Exception as error:
        if not type(error).__module__.startswith("submitit"):
            return [GroundingError(explain(error))] * len(jobs)
        raise GroundingError(
            f"The cluster lost or refused a job:\n{str(error).strip()[:1500]}\n"
            "Finished work is kept. Run the same command again for the rest."
        ) from None
    outcomes: list[Outcome] = []
    for result in returned:
        try:
            with redirect_stderr(io.StringIO()):  # Hydra would announce the failure as well.
                outcomes.append(result.return_value and Path(result.return_value))
        except Exception as error:
            outcomes.append(as_failure(error))
    return outcomes


def _tracker(compose: Compose, group: str, job: Job) -> Tracker:
    return call(Tracker, dict(compose((group, *job)).wandb), "wandb")


def _describe(job: Job) -> str:
    shown = [o for o in job if not o.startswith(("out=", "wandb.", "dry_run="))]
    return " ".join(shown) or "the defaults"
