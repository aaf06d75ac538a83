"""One job: a composed config in, and a run folder out."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hydra.core.hydra_config import HydraConfig
from hydra.types import RunMode
from omegaconf import OmegaConf

from grounding.cli.building import build_study, call
from grounding.cli.failures import as_failure, explain, start_logging
from grounding.errors import GroundingError
from grounding.report.outputs import file_names, write_unnamed
from grounding.report.presenter import presenter_of
from grounding.report.tables.console import show
from grounding.runs.digests import digest
from grounding.runs.execution import execute, settings_hash
from grounding.runs.folder import Run
from grounding.runs.options import Record
from grounding.runs.study import Devices, Runtime, Study
from grounding.runs.tracking import Tracker


@dataclass(frozen=True)
class JobSettings:
    """The settings that are no part of a study."""

    out: str
    cache: str | None
    devices: Devices
    dry_run: bool
    sweep: str | None
    wandb: dict[str, Any]

    @property
    def cache_folder(self) -> Path | None:
        """The cache, if there is one."""
        return Path(self.cache).expanduser() if self.cache else None


def read_config(composed: Any) -> tuple[Record, JobSettings, Record]:
    """The whole config as plain values, then the job's own settings, and then the study's."""
    config: Record = OmegaConf.to_container(composed, resolve=True, throw_on_missing=True)  # type: ignore[assignment]
    general = {key: value for key, value in config.items() if key in JobSettings.__annotations__}
    settings = {key: value for key, value in config.items() if key not in general}
    return config, call(JobSettings, general, ""), settings


def run_job(composed: Any) -> str | None:
    """Return the run's folder, or raise a `GroundingError` that holds on to nothing."""
    start_logging()
    config, job_settings, settings = read_config(composed)
    tracker = call(Tracker, job_settings.wandb, "wandb")
    out = Path(job_settings.out).expanduser()
    titles = {key: option for key, option in _choices().items() if key in settings}
    job = digest(settings)[:16]
    checked: Record = dict(titles)  # Settings that fail their checks may hold a secret.
    try:
        study: Study = build_study(settings)
        titles, job, checked = study.titles, settings_hash(settings, study), settings
        runtime = Runtime(job_settings.cache_folder, job_settings.devices)
        if job_settings.dry_run:
            print(study.preview())
            return None
        run = execute(study, settings, config, runtime, out)
    except Exception as error:
        failure = as_failure(error)
    else:
        presenter = presenter_of(run)
        tracker.publish(run, out, presenter.logged)
        if HydraConfig.get().mode == RunMode.RUN:
            print(f"Saved in {run.path}")
            try:
                _write_outputs(run, out)
            finally:
                show(presenter.details(run))
        return str(run.path)
    # Raised out here, since the first error's traceback would keep the model in memory.
    if not job_settings.dry_run:
        tracker.publish_failure(job, checked, titles, str(failure), out)
    raise failure


def _write_outputs(run: Run, out: Path) -> None:
    try:
        print(f"Wrote {file_names(write_unnamed('run', [run], out))}")
    except Exception as error:
        raise GroundingError(f"Could not write the run's tables: {explain(error)}") from None


def _choices() -> dict[str, str]:
    return {str(group): str(option) for group, option in HydraConfig.get().runtime.choices.items()}
