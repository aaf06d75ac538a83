"""Fills in the templates of `text/templates/methods`, whose README lists what they may call."""

import math
from collections.abc import Callable, Iterable, Sequence
from fnmatch import fnmatchcase
from functools import cache
from pathlib import PureWindowsPath
from typing import Any

import jinja2

from grounding.report.methods.setups import Setup, Setups
from grounding.runs.folder import Run
from grounding.runs.grouping import group_by
from grounding.text.flowing import Flowing, flowed
from grounding.text.lists import listed
from grounding.text.references import citep, citet, references
from grounding.text.sentences import FILTERS, credit_of, say

# A template's macro, which words one run or one prompt.
Phrase = Callable[[Any], str]


def paragraph_of(runs: Sequence[Run], template_id: str) -> str:
    """What this template says of the runs, and then their seeds, other settings and software."""
    template = environment().get_template("paragraph.jinja")
    setups = list(map(Setup, runs))
    return flowed(template.render(runs=setups, study_template=f"{template_id}.jinja"))


@cache
def environment() -> jinja2.Environment:
    """The templates, with the functions, filters and tests that they use."""
    found = jinja2.Environment(
        loader=jinja2.PackageLoader("grounding.text", "templates/methods"),
        undefined=jinja2.StrictUndefined,
        extensions=["jinja2.ext.do", Flowing],
        finalize=flowed,
    )
    found.globals |= {
        "any_has": lambda setups, metric: any(setup.has(metric) for setup in setups),
        "are_crossed": _are_crossed,
        "credit_of": credit_of,
        "each": _each,
        "for_each": _for_each,
        "grouped": _grouped,
        "omit": _omit,
        "unread_in_all": lambda setups: set.intersection(*(set(s.unread()) for s in setups)),
        "values": lambda setups, key: listed(_settings(setups, key), "or"),
    }
    found.filters |= {
        **FILTERS,
        # A citation stays a mark until it is known whether the text is for LaTeX.
        "citep": citep,
        "citet": citet,
        "fact": _facts,
        "setting": _settings,
        "quoted_as_is": "“{}”".format,
    }
    found.tests |= {
        "having": Setup.has,
        "having_any": _has_any,
        "of_kind": lambda setup, group, kind: setup.kind(group) == kind,
        "reference": lambda key: key in references(),
        "using": lambda setup, library: library in setup.description.get("libraries", ()),
        "with_setting": lambda setup, key: bool(setup.setting(key)),
    }
    return found


def _facts(setups: Setups, key: str) -> list[Any]:
    return [dict(setup.facts)[key] for setup in setups]


def _settings(setups: Setups, key: str) -> list[Any]:
    return [setup.setting(key) for setup in setups]


def _each(things: Iterable[object], phrase: Phrase, word: str = "and") -> str:
    return listed((flowed(phrase(thing)) for thing in things), word)


def _grouped(setups: Setups, phrase: Phrase) -> dict[str, list[Setup]]:
    return group_by(setups, lambda setup: flowed(phrase(setup)))


def _for_each(setups: Setups, caller: Phrase) -> str:
    """The distinct sentences of some runs. One that is not true of them all says so."""
    return " ".join(
        sentence if len(some) == len(setups) else _for_some(sentence, some, setups)
        for sentence, some in _grouped(setups, caller).items()
        if sentence
    )


def _for_some(sentence: str, some: Setups, every: Setups) -> str:
    """Runs go by their space, data or model if that picks them out, or else by their number."""
    for group in ("domain", "data", "model"):
        names = {_name(setup, group) for setup in some}
        if sum(_name(setup, group) in names for setup in every) == len(some):
            return say("methods.some_runs", sentence=sentence, group=group, names=names, count=0)
    return say("methods.some_runs", sentence=sentence, group="", names=[], count=len(some))


def _name(setup: Setup, group: str) -> str:
    title = setup.titles.get(group, "")
    return PureWindowsPath(title).name or title


def _omit(setups: Setups, *keys: str) -> None:
    for setup in setups:
        setup.omit(*keys)


def _has_any(setup: Setup, pattern: str) -> bool:
    return any(fnmatchcase(metric, pattern) for metric in setup.metrics)


def _are_crossed(setups: Setups, keys: Sequence[str]) -> bool:
    """Whether every combination of the values that these settings took was run."""
    combinations = {tuple(setup.setting(key) for key in keys) for setup in setups}
    sizes = (len(set(column)) for column in zip(*combinations, strict=True))
    return not setups or len(combinations) == math.prod(sizes)
