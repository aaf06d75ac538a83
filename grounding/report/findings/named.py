"""Findings under the names that their models and spaces have beside the others."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from grounding.report.findings.sizes import Size, size_in
from grounding.report.naming.glossary import glossary_of
from grounding.report.naming.names import model_keys, variants
from grounding.runs.checkpoints import size_of, step_of
from grounding.runs.findings import Finding
from grounding.runs.folder import Run
from grounding.runs.grouping import group_by
from grounding.text.lists import natural_order, with_variant
from grounding.text.sentences import entry, say


@dataclass(frozen=True, kw_only=True)
class NamedFinding(Finding):
    """A finding, with what its model and its space are called beside the others.

    Attributes:
        variant: In words, any other settings that tell its run from another.
    """

    run: Run
    model: str
    space: str
    variant: str = ""

    @property
    def subject(self) -> str:
        """What it is about, such as "Word norms: valence"."""
        axis = glossary_of(self.run).axis(self.run, self.axis or self._only_column)
        subject = ": ".join(filter(None, [self.space, axis]))
        return ", ".join(filter(None, [subject, self.setting]))

    @cached_property
    def size(self) -> Size:
        """What the scorecard shows of it."""
        return size_in(self, self.run)

    @cached_property
    def sample(self) -> frozenset[str | None]:
        """The ids of the things that its run scored."""
        return frozenset(item.get("id") for item in self.run.items)

    @property
    def label(self) -> str:
        """Who was asked, and how."""
        return with_variant(self.model, self.qualifier, self.variant)

    @property
    def asked(self) -> str:
        """Its question as a sentence."""
        return self.question if self.question.endswith("?") else f"Is it {self.question}?"

    @property
    def on_bars(self) -> str:
        """What its study says of any bar that is no 95% interval."""
        sentence_id = f"{self.template}.bars"
        return say(sentence_id) if self.template and entry(sentence_id) else ""

    @property
    def _only_column(self) -> str:
        """A file's name does not say which property it holds, as a built-in space's name does."""
        axes = self.run.facts.get("axes") or []
        return axes[0] if len(axes) == 1 and self.run.titles.get("domain") == "table" else ""


def named(
    found: Iterable[tuple[Run, Finding]],
    models: Mapping[Run, str],
    spaces: Mapping[Run, str],
    said: Collection[str],
) -> list[NamedFinding]:
    """One study's findings, smaller models first. The findings themselves cover the keys `said`."""
    pairs = sorted(found, key=lambda pair: _place(pair[0], spaces[pair[0]]))
    variant: dict[Run, str] = {}
    for runs in group_by(dict(pairs), spaces.__getitem__).values():
        variant |= variants(runs, lambda run: [*said, *model_keys(run)])
    return [
        NamedFinding(**vars(f), run=run, model=models[run], space=spaces[run], variant=variant[run])
        for run, f in pairs
    ]


def are_comparable(findings: Sequence[NamedFinding]) -> bool:
    """Whether the scores rest on one method and the same things. A model may not read a name."""
    methods = {(f.size.measure, f.run.facts["identity"]["protocol"]) for f in findings}
    return len(methods) == len({finding.sample for finding in findings}) == 1


def _place(run: Run, space: str) -> tuple[object, ...]:
    step = float("inf") if step_of(run) is None else step_of(run)
    return natural_order(space), size_of(run) or 0, step, natural_order(str(run.facts["settings"]))
