"""What is known of a run's model: its family, size and step."""

import re
from collections.abc import Sequence

from grounding.runs.folder import Run
from grounding.runs.grouping import group_by

_SIZE = re.compile(r"[-_](\d+(\.\d+)?[mb]|tiny|small|base|medium|large|x+l)(?![a-z0-9])", re.I)
# As in Pythia's revision step1000, OLMo's stage1-step1000-tokens5B and a Trainer's checkpoint-1000.
_STEP = re.compile(
    r"[-_/]?(?<![a-z])(?:global_step|step|checkpoint|ckpt|iter)[-_]?(\d+)(k\b)?(?!\.?\d|[a-z])",
    re.I,
)
_COMMIT_LENGTH = 40  # A folder has a longer hash in place of the hub's commit.


def size_of(run: Run) -> int | None:
    """The model's number of parameters, if it is known."""
    return int(run.facts.get("parameters") or 0) or None


def revision_of(run: Run) -> str:
    """The branch or tag that the run asked for, if any."""
    return str(run.config.get("model", {}).get("revision") or "")


def step_of(run: Run) -> int | None:
    """The training step that the model's revision or name gives, if either does."""
    found = _STEP.search(revision_of(run)) or _step_in_name(run)
    return int(found[1]) * (1000 if found[2] else 1) if found else None


def short_names(runs: Sequence[Run]) -> dict[Run, str]:
    """Each model without its step, and without its publisher unless that tells two apart."""
    full = {run: _without_step(run) for run in runs}
    sharing = group_by(set(full.values()), _last_part)
    names = {}
    for run, name in full.items():
        is_unique = len(sharing[_last_part(name)]) == 1
        names[run] = (_last_part(name) if is_unique else name).strip(".") or "model"
    return names


def family_of(run: Run) -> str:
    """A model's name without its publisher, its size and its step."""
    return _SIZE.sub("", short_names([run])[run])


def last_steps(runs: Sequence[Run]) -> list[Run]:
    """Of several checkpoints of one model only the last, or the one that names no step."""
    names, steps = short_names(runs), {run: step_of(run) for run in runs}
    ages = {run: float("inf") if step is None else step for run, step in steps.items()}
    return [r for r in runs if ages[r] == max(ages[o] for o in runs if names[o] == names[r])]


def _step_in_name(run: Run) -> re.Match[str] | None:
    """A model on the hub whose name starts with Step, such as Step3-VL, is just called that."""
    name = run.titles.get("model", "")
    is_on_hub = len(run.facts.get("model_revision") or "") == _COMMIT_LENGTH
    return _STEP.search(name, name.find("/") + 2 if is_on_hub else 0)


def _without_step(run: Run) -> str:
    name = run.titles.get("model", run.titles["study"])
    found = _step_in_name(run)
    return (name.replace(found[0], "") if found else name).rstrip("/")


def _last_part(name: str) -> str:
    return name.rpartition("/")[2]
