"""Plain words for the terms and the settings that tables and figures use."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from functools import cache
from importlib import resources
from typing import Any

import yaml

from grounding.runs.folder import Run
from grounding.runs.ids import shipped_class
from grounding.text.lists import listed

_KEY = r"(?<![\w.=/-])([a-z_][a-z_0-9]*(?:\.\w+)*)="


@dataclass(frozen=True)
class Glossary:
    """What a package's `terms.yaml` holds.

    Attributes:
        terms: A sentence or two for each term, name or mark.
        settings: A short phrase for each config key.
        names: What a heading calls an option, such as a domain.
        properties: What it calls published ratings, with `{}` for what was rated.
        compared_across_options: The settings that are named even where the options differ too.
        families: The domains of each family of properties, each with its axes if not all.
        axes: By domain, the words for each axis whose name is a short form.
        spaces: What the concepts and the coordinates of each built-in space are, by its class.
        not_settings: Words in a user's column headings that only look like config keys.
    """

    terms: Mapping[str, str]
    settings: Mapping[str, str]
    names: Mapping[str, str]
    properties: Mapping[str, str]
    compared_across_options: Collection[str]
    families: Mapping[str, Mapping[str, Sequence[str]]]
    axes: Mapping[str, Mapping[str, str]]
    spaces: Mapping[str, str]
    not_settings: Collection[str]

    def beside(self, runs: Iterable[Run]) -> "Glossary":
        """For text about these runs, whose axes may be named like "Wetness (1 dry, high=7)"."""
        axes = " | ".join(axis for run in runs for axis in run.facts.get("axes") or ())
        return replace(self, not_settings=set(re.findall(_KEY, axes)))

    def explain(self, text: str) -> dict[str, str]:
        """The terms and the config keys that occur in a text, each with its meaning."""
        return terms_in(text, self.terms) | self.keys_in(text)

    def keys_in(self, text: str) -> dict[str, str]:
        """The config keys that occur in a text, each with its meaning, unless that is plain."""
        keys = (key for key in re.findall(_KEY, text) if key not in self.not_settings)
        phrases = {key: self.setting(key) for key in keys}
        telling = {key: said for key, said in phrases.items() if said != key}
        return {f"{key}=": f"{said[0].upper()}{said[1:]}." for key, said in telling.items()}

    def setting(self, key: str) -> str:
        """What a config key sets. One that is not listed, such as a user's, is spelt out."""
        group, _, name = key.replace("_", " ").rpartition(".")
        return self.settings.get(key) or (
            f"the {group}'s {name}" if group else f"the {name} setting"
        )

    def axis(self, run: Run, axis: str) -> str:
        """What a reader calls one of the run's axes."""
        return self.axes.get(run.titles.get("domain", ""), {}).get(axis, axis)

    def space(self, run: Run, axis: str = "") -> str:
        """A sentence on the run's space or on one of its axes, unless it is a user's own."""
        domain = run.facts["settings"].get("domain", {})
        option = shipped_class(domain.get("_target_", ""))
        about = self.spaces.get(option.__name__, "") if option else ""
        axes = [axis] if axis else run.facts.get("axes") or []
        return about.format(coordinates=listed(self.axis(run, each) for each in axes))


def terms_in(text: str, terms: Mapping[str, str]) -> dict[str, str]:
    """Those of the terms that occur in a text, other than inside a longer one. Of synonyms, one."""
    found = {}
    for term in sorted(terms, key=len, reverse=True):
        text, count = _pattern(term).subn("|", text)
        if count:
            found[terms[term]] = term
    return {term: meaning for term, meaning in terms.items() if found.get(meaning) == term}


def glossary_of(run: Run) -> Glossary:
    """The words of all studies, and then those of the run's own."""
    study = shipped_class(run.facts["settings"]["study"]["_target_"])
    return _read(".".join(study.__module__.split(".")[:3]) if study else __package__)


@cache
def _read(package: str) -> Glossary:
    files = (resources.files(each) / "terms.yaml" for each in (__package__, package))
    contents = [yaml.safe_load(file.read_text("utf-8")) for file in files if file.is_file()]
    parts: dict[str, dict[str, Any]] = {field.name: {} for field in fields(Glossary)}
    for content in contents:
        for part, words in content.items():
            parts[part] |= words
    return Glossary(**parts)


@cache
def _pattern(term: str) -> re.Pattern[str]:
    """A word in either case and number. An abbreviation, such as OR, only in capitals."""
    start = r"(?<![\w-])" if term[0].isalnum() else ""
    end = r"s?(?![\w=-])" if term[-1].isalnum() else ""
    return re.compile(start + re.escape(term) + end, 0 if term.isupper() else re.IGNORECASE)
