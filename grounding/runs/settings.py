"""A run's settings as flat keys, and the keys that tell runs apart."""

import logging
from collections.abc import Iterable, Mapping
from typing import Any

from grounding.runs.digests import digest
from grounding.runs.folder import Run
from grounding.runs.grouping import group_by
from grounding.runs.ids import shipped_class
from grounding.runs.options import Option, Record, as_config, defaults
from grounding.runs.study import Study

log = logging.getLogger(__name__)


def flatten(settings: Mapping[str, Any], titles: Mapping[str, str], joint: str = ".") -> Record:
    """A group's own key holds the name of its option."""
    flat: Record = {}
    for key, value in settings.items():
        if not isinstance(value, Mapping):
            flat[key] = value
            continue
        if key in titles:
            flat[key] = titles[key]
        inner = flatten({k: v for k, v in value.items() if k != "_target_"}, {}, joint)
        flat |= {f"{key}{joint}{name}": setting for name, setting in inner.items()}
    return flat


def settings_of(run: Run) -> Record:
    """Whatever can make two runs differ, the content of their data and weights included."""
    settings = {key: _with_defaults(node) for key, node in run.facts["settings"].items()}
    flat = flatten(settings, run.titles)
    for key, value in defaults(shipped_class(settings["study"]["_target_"]), is_added=True).items():
        flat.setdefault(key, value.title if isinstance(value, Option) else value)
    if revision := run.facts.get("model_revision"):
        flat["model.revision"] = revision[:10]
    identity = run.facts["identity"]
    if address := (identity["model"] or {}).get("base_url"):
        flat["model.base_url"] = address  # It may have come from the environment.
    sums = {"domain" if "domain" in flat else "data": identity["data"]} | identity.get("inputs", {})
    flat |= {f"{name}.checksum": checksum[:10] for name, checksum in sums.items()}
    return flat | {"protocol_version": identity["protocol"]}


def usual_settings(run: Run) -> Record:
    """The defaults of the run's study and options, by flat key. A user's own have none."""
    usual: Record = {}
    for group, node in run.facts["settings"].items():
        if isinstance(node, dict) and (option := shipped_class(node.get("_target_", ""))):
            given = defaults(option) | defaults(option, is_added=True)
            flat = flatten({key: as_config(value) for key, value in given.items()}, {})
            prefix = "" if group == "study" else f"{group}."
            usual |= {prefix + key: value for key, value in flat.items()}
    return usual


def _with_defaults(node: Any) -> Any:
    """A setting that a YAML file leaves out is the same as one given at its default."""
    option = shipped_class(node.get("_target_", "")) if isinstance(node, dict) else None
    if option is None or issubclass(option, Study):
        return node
    return node | {key: value for key, value in defaults(option).items() if key not in node}


def distinct(runs: Iterable[Run]) -> list[Run]:
    """The latest run of each kind. A copy, or one run under two hashes, is no second seed."""
    kept = []
    for twins in group_by(runs, lambda run: digest(settings_of(run))).values():
        latest = max(twins, key=lambda run: (run.facts["finished"], len(run.metrics)))
        for run in twins:
            if any(latest.metrics.get(key, value) != value for key, value in run.metrics.items()):
                log.warning("Left out: %s. %s ran later with its settings.", run.path, latest.path)
        kept.append(latest)
    return kept


def differing_keys(settings: Iterable[Mapping[str, Any]]) -> list[str]:
    """Keys with more than one value among the runs that they apply to.

    An option's `added` setting is not stored while it has its default, so lacking one is a value.
    """
    runs = list(settings)

    def differs(key: str) -> bool:
        group = key.partition(".")[0]
        options = {repr(flat.get(group)) for flat in runs if key in flat}
        return len({repr(flat.get(key)) for flat in runs if repr(flat.get(group)) in options}) > 1

    return list(filter(differs, dict.fromkeys(key for flat in runs for key in flat)))


def alike_but_for(runs: Iterable[Run], *varying: str) -> list[list[Run]]:
    """Groups of runs that differ only in the `varying` keys, or in settings under those."""

    def rest(run: Run) -> str:
        settings = settings_of(run)
        fixed = (key for key in settings if not {key, key.partition(".")[0]} & set(varying))
        return spell(settings, sorted(fixed))

    return list(group_by(runs, rest).values())


def spell(settings: Mapping[str, Any], keys: Iterable[str]) -> str:
    """Some settings as they would be typed."""
    words = {None: "null", True: "true", False: "false"}
    return " ".join(
        f"{key}={words[value] if value is None or isinstance(value, bool) else value}"
        for key in keys
        if (value := settings.get(key, ...)) is not ...
    )
