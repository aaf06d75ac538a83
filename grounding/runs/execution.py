"""Run a study and store its result. The command line and the Python API both come here."""

import platform
import time
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import cast

from grounding.runs.digests import digest
from grounding.runs.facts import Facts
from grounding.runs.folder import Run, save
from grounding.runs.ids import id_at
from grounding.runs.options import Record, unhashed
from grounding.runs.returned import check_result
from grounding.runs.study import Runtime, Study


def execute(study: Study, settings: Record, config: Record, runtime: Runtime, out: Path) -> Run:
    """Run `study` into a folder under `out`. `settings` are its own, and `config` is all given."""
    out.mkdir(parents=True, exist_ok=True)  # A bad path should fail before the work, not after.
    start = time.perf_counter()
    result = study.run(runtime)
    check_result(result, f"study={study.title}")
    job, identity = settings_hash(settings, study), result.identity or study.identity(runtime)
    runtime.facts.pop("model_identity", None)
    revision = (identity["model"] or {}).get("revision")
    describe = getattr(study.options.get("model"), "description", None)
    facts: Facts = {
        "options": study.titles,
        "settings": deciding_settings(settings, study),
        "job": job,
        "identity": identity,
        "model_revision": revision,
        "model_description": describe(settings["model"], revision) if callable(describe) else None,
        "device": "cpu",
        "seconds": time.perf_counter() - start,
        **cast(Facts, runtime.facts),
        "items": len(result.items),
        "notes": list(result.notes),
        **result.facts,
        "versions": _versions(),
    }
    name = result.name or "-".join(study.titles.values())
    return save(result, config, facts, out, name, digest([job, identity])[:12])


def deciding_settings(settings: Record, study: Study) -> Record:
    """The settings that can change a result."""
    left_out = study.unused | unhashed(study)
    deciding = {key: value for key, value in settings.items() if key not in left_out}
    for key, option in study.options.items():
        if key in deciding:
            deciding[key] = {k: v for k, v in deciding[key].items() if k not in unhashed(option)}
    return deciding


def settings_hash(settings: Record, study: Study) -> str:
    """The name of a job, whatever its data and weights turn out to be."""
    return digest(_whole_floats_as_ints(_with_ids(deciding_settings(settings, study))))[:16]


def _with_ids(node: Record) -> Record:
    inner = {k: _with_ids(v) if isinstance(v, dict) else v for k, v in node.items()}
    return inner | {"_target_": id_at(node["_target_"])} if "_target_" in node else inner


def _whole_floats_as_ints(value: object) -> object:
    """So that temperature=1 and temperature=1.0 are one run."""
    if isinstance(value, dict):
        return {key: _whole_floats_as_ints(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return [_whole_floats_as_ints(inner) for inner in value]
    return int(value) if isinstance(value, float) and value.is_integer() else value


@cache
def _versions() -> dict[str, str | None]:
    versions: dict[str, str | None] = {"python": platform.python_version()}
    for package in ("grounding", "torch", "transformers", "tokenizers", "accelerate", "numpy"):
        try:
            versions[package] = version(package)
        except PackageNotFoundError:
            versions[package] = None
    return versions
