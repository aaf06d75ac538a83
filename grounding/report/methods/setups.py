"""What a methods paragraph is made from: the settings of some runs, and lists of them in words."""

import re
from collections.abc import Callable, Sequence
from pathlib import PureWindowsPath
from typing import Any

from grounding.runs.folder import Run
from grounding.runs.grouping import group_by
from grounding.runs.ids import shipped_class
from grounding.runs.settings import flatten, spell, usual_settings
from grounding.text.lists import listed

# These say where a file or a server is, or how a file is read, and nothing of the method.
_NO_METHOD = re.compile(r".*\.(path|url|base_url|images|encoding|separator|decimal|header)")
# A domain has these for the mapping study, and the others ignore them.
FOR_MAPPING = tuple(
    f"domain.{key}" for key in ("shots", "max_shots", "world_prefix", "answer_prefix", "penalty")
)


class Setup:
    """A run's settings by flat key, defaults included. It notes which of them have been read,
    so that the paragraph can list any other that was changed."""

    def __init__(self, run: Run) -> None:
        self.run, self.facts, self.titles = run, run.facts, run.titles
        stored = run.facts["settings"]
        self._targets = {k: v["_target_"] for k, v in stored.items() if _is_option(v)}
        self._usual = usual_settings(run)
        self._values = self._usual | flatten(stored, self.titles)
        self._read = set(self._targets) if run.is_mapping else {*self._targets, *FOR_MAPPING}

    def __getitem__(self, key: str) -> Any:
        self._read.add(key)
        return self._values.get(key)

    def kind(self, group: str) -> str:
        """The name of a group's class, or nothing if the class is a user's own."""
        option = shipped_class(self._targets.get(group, ""))
        return option.__name__ if option else ""

    def own(self, group: str) -> str:
        """An option for which there are no words, by its title and its class."""
        return f"{self.titles.get(group, group)} (the class {self._targets[group]})"

    def file_name(self, key: str) -> str:
        """The last part of a path, since the rest means nothing on another machine."""
        return PureWindowsPath(str(self[key])).name or str(self[key])

    def has(self, metric: str) -> bool:
        """Whether the run has a value for this metric."""
        return metric in self.run.metrics and self.run.metrics[metric]["value"] is not None

    def omit(self, *keys: str) -> None:
        """Count settings or whole groups as read, if they have no effect or others imply them."""
        self._read |= {key for key in self._values if key in keys or key.partition(".")[0] in keys}

    def unread(self) -> list[str]:
        """Each setting that was changed from its default and has not been read, as typed."""
        return [
            spell(self._values, [key])
            for key, value in self._values.items()
            if key not in self._read
            and value != self._usual.get(key)
            and not _NO_METHOD.fullmatch(key)
        ]


Setups = Sequence[Setup]


def _is_option(node: object) -> bool:
    return isinstance(node, dict) and "_target_" in node


def each(setups: Setups, phrase: Callable[[Setup], object], word: str = "and") -> str:
    """The distinct phrases of some runs, as a list."""
    return listed(map(phrase, setups), word)


def values(setups: Setups, key: str) -> str:
    """The values that a setting took, as "1, 2 or 3"."""
    return each(setups, lambda setup: setup[key], "or")


def where(setups: Setups, sentence: Callable[[Setup], str]) -> list[str]:
    """The distinct sentences of some runs. One that is not true of them all says so."""
    return [
        text if len(group) == len(setups) else f"{_which(group, setups)}, {_lower(text)}"
        for text, group in group_by(setups, sentence).items()
        if text
    ]


def _which(some: Setups, every: Setups) -> str:
    """Some of the runs: by their space, data or model if that picks them out, or by number."""
    for group, preposition in (("domain", "On"), ("data", "On"), ("model", "For")):
        names = {_name(setup, group) for setup in some}
        if sum(_name(setup, group) in names for setup in every) == len(some):
            return f"{preposition} {listed(names)}"
    return "In one run" if len(some) == 1 else f"In {len(some)} runs"


def _name(setup: Setup, group: str) -> str:
    title = setup.titles.get(group, "")
    return PureWindowsPath(title).name or title


def _lower(sentence: str) -> str:
    return sentence[0].lower() + sentence[1:]
