"""Which jobs a sweep has, and in which order."""

import itertools
import logging
import re
import shlex
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from grounding.cli.arguments import parse_override
from grounding.cli.building import call
from grounding.cli.locations import shipped_folder
from grounding.cli.model_names import check_one_name_fits, check_one_precision, model_overrides
from grounding.errors import GroundingError, first_line, require
from grounding.runs.grouping import group_by

log = logging.getLogger(__name__)

# In a sweep file, `model=MODELS` stands for the models on the command line.
_USERS_MODELS = "MODELS"

_LOADING_KEYS = ("model", "model.name", "model.revision", "model.precision", "model.device_map")

Job = tuple[str, ...]
Axes = dict[str, list[str | None]]


@dataclass(frozen=True)
class SweepFile:
    """A file in multirun/. Each line of `jobs` is a Hydra sweep, on top of `shared`."""

    title: str
    shared: str = ""
    defaults: str = ""  # Like `shared`, but the command line replaces these.
    jobs: tuple[str, ...] = ()
    output: Any = None  # Built from its _target_; see report/outputs.py.
    includes: tuple[str, ...] = ()
    # Each line of `jobs` runs on each of these. The command line narrows or replaces them.
    domains: tuple[str, ...] = ()
    skips_refused: bool = False  # Whether a job that has no meaning is passed over, and no failure.


class _Line(NamedTuple):
    """What a line of `jobs` fixes, and its defaults: the file's, and its own `key?=value`."""

    study: str
    fixed: Axes
    defaults: Axes


@dataclass(frozen=True)
class Plan:
    """Every job in order, and the file and jobs of each named sweep."""

    jobs: Sequence[Job]
    named: Mapping[str, tuple[SweepFile, Sequence[Job]]]
    overrides: Sequence[str]  # As the user would type them.


def plan(arguments: Sequence[str]) -> Plan:
    """The jobs that these overrides stand for, each once."""
    given = _axes(arguments)
    names = [name for name in given.pop("sweep", []) if name not in (None, "null")]
    files = _open_all(str(name).strip("'\"") for name in names)
    lines = [line for file in files.values() for line in _lines(file)]
    models = {model for line in lines for model in line.fixed.get("model", [])}
    takes_models = _USERS_MODELS in models
    if models and not takes_models and models.isdisjoint(given.get("model", models)):
        log.warning("This sweep has models of its own, so the model given is not used.")
        given = _without_model(given)
    named = _named(files, given, takes_models)
    jobs = [job for _, listed in named.values() for job in listed] if named else _product(given)
    # Jobs of one model stand together, so that it is loaded once.
    by_weights = group_by(dict.fromkeys(jobs), loading_overrides)
    overrides = [f"{key}={','.join(map(str, values))}" for key, values in given.items()]
    return Plan([job for group in by_weights.values() for job in group], named, overrides)


def _named(
    files: Mapping[str, SweepFile], given: Axes, takes_models: bool
) -> dict[str, tuple[SweepFile, Sequence[Job]]]:
    """Each file with its jobs, and those of the files that it includes."""
    studies = {line.study for file in files.values() for line in _lines(file)}
    chosen = studies.intersection(given.get("study", ())) or studies
    jobs = {}
    for name, file in files.items():
        if lines := [line for line in _lines(file) if line.study in chosen]:
            own = [
                job
                for on_domain in _on_each_domain(file, given)
                for line in lines
                for job in _jobs_of(line, _meant_for(line.study, studies, on_domain), takes_models)
            ]
            require(
                own, f"The command line rules out every job of sweep={name}. Remove an override."
            )
            jobs[name] = list(dict.fromkeys(own))
    parts = {name: (name, *files[name].includes) for name in jobs}
    whole = {name: [job for part in parts[name] for job in jobs.get(part, ())] for name in jobs}
    return {name: (files[name], whole[name]) for name in jobs}


def loading_overrides(job: Job) -> Job:
    """Those of a job's overrides that decide which weights are loaded."""
    return tuple(o for o in job if o.partition("=")[0].lstrip("+") in _LOADING_KEYS)


def _lines(file: SweepFile) -> list[_Line]:
    lines = []
    for text in file.jobs:
        words = shlex.split(text)
        optional = [word for word in words if word.partition("=")[0].endswith("?")]
        fixed = [*shlex.split(file.shared), *(word for word in words if word not in optional)]
        defaults = [*shlex.split(file.defaults), *(w.replace("?=", "=", 1) for w in optional)]
        lines.append(_Line(study_in(text, file.shared), _axes(fixed), _axes(defaults)))
    return lines


def study_in(*lines: str) -> str:
    """The study that a sweep file's lines name, or else the default one."""
    named = re.search(r"(?<!\S)study=([\w-]+)", " ".join(lines))
    return named[1] if named else "mapping"


def _meant_for(study: str, studies: Collection[str], overrides: Axes) -> Axes:
    """The overrides, less those whose key only the sweep's other studies have.

    A key that starts with a study's name, as `ratings.limit` does, is for that study alone.
    """
    keys = _keys_of(study)
    foreign = {key for other in studies for key in _keys_of(other)} - keys if keys else set()
    shared: Axes = {}
    own: Axes = {}
    for key, value in overrides.items():
        first, dot, rest = key.partition(".")
        if dot and first in studies:
            own |= {rest: value} if first == study else {}
        elif first.lstrip("+~") not in foreign:
            shared[key] = value
    return shared | own


@cache
def _keys_of(study: str) -> set[str]:
    """A shipped study's settings and config groups. Of a user's study, none are known."""
    path = shipped_folder("conf") / "study" / f"{study}.yaml"
    settings = yaml.safe_load(path.read_bytes()) if path.is_file() else {}
    groups = (entry for entry in settings.pop("defaults", []) if isinstance(entry, dict))
    return {*settings, *(name.rpartition("/")[2] for group in groups for name in group)}


def _on_each_domain(file: SweepFile, given: Axes) -> list[Axes]:
    """The command line, once for each domain: the file's, or those that it names itself."""
    offered = [_axes(shlex.split(text)) for text in file.domains]
    if "domain" not in given:
        return [axes | given for axes in offered] or [given]
    settings = {domain: axes for axes in offered for domain in axes["domain"]}
    each = [settings.get(domain, {}) | given | {"domain": [domain]} for domain in given["domain"]]
    return each if offered else [given]


def _jobs_of(line: _Line, given: Axes, takes_models: bool) -> list[Job]:
    fixed, wanted = dict(line.fixed), line.defaults | given
    if fixed.get("model") == [_USERS_MODELS]:
        del fixed["model"]
    elif takes_models and fixed.get("model") != given.get("model"):
        # The user's model settings are for the user's models.
        wanted = _without_model(wanted)
    if "limit" in fixed:  # A job that lists all of a domain's points must not be cut.
        wanted = wanted | {"limit": fixed["limit"]}
    # Where the sweep fixes any other key, the command line can only narrow it.
    narrowed = {key: [v for v in fixed[key] if v in wanted.get(key, [v])] for key in fixed}
    return _product(wanted | narrowed)


def _without_model(axes: Axes) -> Axes:
    return {k: values for k, values in axes.items() if k.lstrip("+~").partition(".")[0] != "model"}


def _axes(texts: Iterable[str]) -> Axes:
    axes: Axes = {}
    for override in map(parse_override, texts):
        key = override.get_key_element()
        if override.is_delete():
            axes[key] = [None]
        elif not override.is_sweep_override():
            axes[key] = [override.get_value_element_as_str()]
        else:
            require(override.is_discrete_sweep(), f"List the values of {key}, or use range().")
            axes[key] = list(dict.fromkeys(override.sweep_string_iterator()))
    return axes


def _product(axes: Axes) -> list[Job]:
    """Each job's overrides are sorted, so that equal jobs of two sweeps are seen to be equal."""
    if any(key.lstrip("+") == "model.name" for key in axes):
        check_one_name_fits([str(model) for model in axes.get("model", [])])
    if any(key.lstrip("+") == "model.precision" for key in axes):
        check_one_precision([str(model) for model in axes.get("model", [])])
    choices = [[_overrides(key, value) for value in values] for key, values in axes.items()]
    return [tuple(sorted(itertools.chain(*chosen))) for chosen in itertools.product(*choices)]


def _overrides(key: str, value: str | None) -> list[str]:
    if value is None:
        return [key]
    return model_overrides(value) if key == "model" else [f"{key}={value}"]


def _open_all(names: Iterable[str]) -> dict[str, SweepFile]:
    files: dict[str, SweepFile] = {}
    for name in names:
        folder = shipped_folder("multirun")
        path = Path(name) if name.endswith((".yaml", ".yml")) else folder / f"{name}.yaml"
        known = ", ".join(sorted(p.stem for p in folder.glob("*.yaml")))
        require(path.is_file(), f"There is no sweep={name}. Give a YAML file, or one of: {known}.")
        try:
            content = yaml.safe_load(path.read_bytes())
        except yaml.YAMLError as error:
            raise GroundingError(f"{path} is not valid YAML: {first_line(error)}") from None
        require(isinstance(content, dict), f"{path} must have a title and jobs.")
        file = call(SweepFile, content, path.name)
        files |= _open_all(file.includes) | ({path.stem: file} if file.jobs else {})
    return files
