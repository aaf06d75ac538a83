"""What a methods paragraph is made from: a run's settings and facts, as templates see them."""

import re
from collections.abc import Mapping, Sequence
from pathlib import PureWindowsPath
from typing import Any

from grounding.runs.findings import ENCODED, EXPRESSED, USED, Finding
from grounding.runs.folder import Run
from grounding.runs.grouping import group_by
from grounding.runs.ids import shipped_class
from grounding.runs.options import Record
from grounding.runs.settings import flatten, spell, usual_settings
from grounding.text.sentences import say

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
        self._run, self.facts, self.titles, self.metrics = run, run.facts, run.titles, run.metrics
        stored = run.facts["settings"]
        self._targets = {k: v["_target_"] for k, v in stored.items() if _is_option(v)}
        self._usual = usual_settings(run)
        self._values = self._usual | flatten(stored, self.titles)
        self._read = set(self._targets) if run.is_mapping else {*self._targets, *FOR_MAPPING}

    def setting(self, key: str) -> Any:
        """Its value, or None if the run has no such setting."""
        self._read.add(key)
        return self._values.get(key)

    def several(self, key: str) -> list[Any]:
        """A setting that may be one text, several or none, as a list."""
        value = self.setting(key)
        return [value] if isinstance(value, str) else list(value or ())

    @property
    def study(self) -> Mapping[str, Any]:
        """What the study's class hands to its template."""
        return getattr(shipped_class(self._targets["study"]), "methods_data", {})

    @property
    def description(self) -> Record:
        """What the model's back end said of it, if anything."""
        return self.facts.get("model_description") or {}

    @property
    def findings(self) -> list[Finding]:
        """Its main findings on the scorecard's three questions."""
        main = (finding for finding in self._run.findings if finding.is_main)
        return [finding for finding in main if finding.question in (ENCODED, EXPRESSED, USED)]

    @property
    def prompts(self) -> Sequence[Record]:
        """The prompts that it stored."""
        return self._run.prompts

    @property
    def examples_shown(self) -> int:
        """How many examples a prompt that asks for a rating had."""
        return max(len(prompt["examples"]) for prompt in self.prompts)

    @property
    def contrasts(self) -> list[Record]:
        """The first frame of each axis that was rated by a contrast of words."""
        return [prompt for prompt in self.first_prompts(0) if "low_words" in prompt]

    @property
    def has_own_words(self) -> bool:
        """Whether the user chose any words of a contrast, which a reader can look up nowhere."""
        return any(self._values.get(key) for key in ("low_words", "high_words", "questions"))

    @property
    def questions(self) -> list[Record]:
        """The first prompt of each axis that was rated on a scale."""
        return [prompt for prompt in self.first_prompts(0) if "scale" in prompt]

    def first_prompts(self, wording: int) -> list[Record]:
        """For each axis that was asked in this wording, counted from 0, its first prompt."""
        firsts = (prompt for prompt in self.prompts if prompt["prompt"] == 0)
        by_axis = group_by(firsts, lambda prompt: prompt["axis"]).values()
        return [wordings[wording] for wordings in by_axis if wording < len(wordings)]

    def counts(self, metric: str) -> list[int]:
        """How many concepts a metric rests on, for each axis that has it."""
        axes = self.facts["axes"] or []
        keys = [f"{axis}/{metric}" for axis in axes] if axes[1:] else [metric]
        return [self.metrics[key]["n"] for key in keys if self.has(key)]

    def kind(self, group: str) -> str:
        """The name of a group's class, or nothing if the class is a user's own."""
        option = shipped_class(self._targets.get(group, ""))
        return option.__name__ if option else ""

    def own(self, group: str) -> str:
        """An option for which there are no words, by its title and its class."""
        title = self.titles.get(group, group)
        return say("methods.own_class", title=title, path=self._targets[group])

    def file_name(self, key: str) -> str:
        """The last part of a path, since the rest means nothing on another machine."""
        path = str(self.setting(key))
        return PureWindowsPath(path).name or path

    def has(self, metric: str) -> bool:
        """Whether the run has a value for this metric."""
        return metric in self.metrics and self.metrics[metric]["value"] is not None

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
