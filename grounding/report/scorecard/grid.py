"""Findings as a scorecard: a row for each property, and a column for each model and question."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from grounding.report.findings.named import NamedFinding, headline
from grounding.report.naming.glossary import glossary_of
from grounding.report.scorecard.refusals import Refusal
from grounding.runs.checkpoints import size_of
from grounding.runs.contrasts import p_of_yes, q_values
from grounding.runs.findings import CANNOT_TELL, ENCODED, EXPRESSED, NO, USED, YES
from grounding.runs.grouping import group_by
from grounding.runs.statistics import ALPHA
from grounding.text.lists import counted, listed, with_variant

QUESTIONS = (ENCODED, EXPRESSED, USED)
NOT_RUN = "not run"
CORRECTION = (
    "Within each model and question, a yes must also hold at a false discovery rate of 5% over "
    "the properties (Benjamini-Hochberg). A run's own verdict is before that correction."
)

_VERBS = {ENCODED: "encode", EXPRESSED: "express", USED: "use"}
_NOT_SURVIVING = (
    "By itself this would be a yes, but not after the correction for asking about {} properties."
)


class Property(NamedTuple):
    """A row of the scorecard. Any question but the usual three is a family of its own."""

    family: str
    name: str
    in_words: str = ""  # For a built-in axis whose name is a short form.

    @property
    def heading(self) -> str:
        """What a reader sees. Files for programs keep the name that a command takes."""
        return self.in_words or self.name


@dataclass(frozen=True)
class Scorecard:
    """Main findings by property, model and question, and why some cells have none."""

    findings: Sequence[NamedFinding]
    refusals: Sequence[Refusal] = ()

    @classmethod
    def of(cls, findings: Iterable[NamedFinding], refusals: Sequence[Refusal] = ()) -> "Scorecard":
        """Correct the replies for the number of properties, and set aside whole spaces."""
        main = [finding for finding in findings if finding.is_main]
        split = {(finding.run, finding.question) for finding in main if finding.axis}
        rows = [f for f in main if f.axis or (f.run, f.question) not in split]
        families = group_by(rows, lambda finding: (finding.label, finding.question)).values()
        return cls([finding for family in families for finding in _corrected(family)], refusals)

    @cached_property
    def models(self) -> list[str]:
        """Smaller models first."""
        by_size = sorted(self.findings, key=lambda finding: size_of(finding.run) or 0)
        return list(dict.fromkeys(finding.model for finding in by_size))

    @cached_property
    def families(self) -> dict[str, list[Property]]:
        """The rows of each family, with the built-in families first and in their usual order."""
        usual = [*glossary_of(self.findings[0].run).families] if self.findings else []

        def place(finding: NamedFinding) -> tuple[bool, int]:
            family = property_of(finding).family
            order = usual.index(family) if family in usual else len(usual)
            return finding.question not in QUESTIONS, order

        rows = dict.fromkeys(map(property_of, sorted(self.findings, key=place)))
        return group_by(rows, lambda row: row.family)

    @cached_property
    def rows(self) -> list[Property]:
        """All of them, family by family."""
        return [row for family in self.families.values() for row in family]

    def name_of(self, row: Property) -> str:
        """A property's name, with its family if another has that name too."""
        is_taken = sum(other.name == row.name for other in self.rows) > 1
        return with_variant(row.name, row.family) if is_taken else row.name

    def columns(self, rows: Sequence[Property]) -> list[tuple[str, str]]:
        """Each model and question that these rows have, or were refused."""
        asked = [(m, q) for row, m, q in (*self._cells, *self._refused) if row in rows]
        models = [model for model in self.models if any(model == m for m, _ in asked)]
        questions = sorted({q for _, q in asked}, key=lambda q: (*QUESTIONS, q).index(q))
        return [(model, question) for model in models for question in questions]

    def cell(self, row: Property, model: str, question: str) -> list[NamedFinding]:
        """Mostly one finding. A question that was asked under several settings has several."""
        return self._cells.get((row, model, question), [])

    def gap(self, row: Property, model: str, question: str) -> str:
        """Why a cell is empty."""
        return self._refused.get((row, model, question), NOT_RUN)

    @property
    def sentence(self) -> str:
        """All of it in a sentence or two."""
        judged = [finding for finding in self.findings if finding.reply]
        if len(judged) == 1:
            (only,) = judged
            said = [f"{only.label}. {only.subject}. {only.asked} {headline(only)}"]
        else:
            usual = [finding for finding in judged if finding.question in QUESTIONS]
            others = [finding for finding in judged if finding.question not in QUESTIONS]
            said = [_counts(usual), _tally(others, "other verdict" if usual else "verdict")]
        synthetic = [bool(finding.run.facts.get("synthetic")) for finding in judged]
        if any(synthetic):
            said.append("The data is synthetic." if all(synthetic) else "Some data is synthetic.")
        return " ".join(filter(None, said)) or "These runs give scores, and no verdict."

    @cached_property
    def _cells(self) -> dict[tuple[Property, str, str], list[NamedFinding]]:
        return group_by(self.findings, lambda f: (property_of(f), f.model, f.question))

    @cached_property
    def _refused(self) -> dict[tuple[Property, str, str], str]:
        of_run = group_by(self.findings, lambda finding: finding.run.path.name)
        return {
            (property_of(finding), finding.model, refusal.question): refusal.mark
            for refusal in self.refusals
            for finding in of_run.get(refusal.beside, ())
        }


def property_of(finding: NamedFinding) -> Property:
    """The row that a finding stands in."""
    if finding.question not in QUESTIONS:
        return Property(finding.asked, finding.subject or finding.measure)
    # A matrix is one property, though its rated pairs have an axis's name.
    axes = [] if finding.units == "pairs" else finding.run.facts.get("axes") or []
    axis = finding.axis or (axes[0] if len(axes) == 1 else "")
    domain = finding.run.titles.get("domain", "")
    glossary = glossary_of(finding.run)
    for family, members in glossary.families.items():
        if axis and domain in members and (not members[domain] or axis.lower() in members[domain]):
            names = axis, glossary.axes.get(domain, {}).get(axis, axis)
            return Property(family, *(with_variant(name, finding.setting) for name in names))
    family, name = (finding.space, axis) if axis else ("Spaces", finding.space)
    return Property(family, with_variant(name, finding.setting))


def _corrected(findings: Sequence[NamedFinding]) -> list[NamedFinding]:
    count = len(set(map(property_of, findings)))
    if findings[0].question not in QUESTIONS or count == 1:
        return list(findings)
    p_values = [p_of_yes(finding) if finding.reply == YES else 1.0 for finding in findings]
    doubt = _NOT_SURVIVING.format(count)
    return [
        replace(finding, conditions={"correction": CANNOT_TELL}, doubt=doubt, headline="", text="")
        if finding.reply == YES and q > ALPHA
        else finding
        for finding, q in zip(findings, q_values(p_values), strict=True)
    ]


def _counts(findings: Sequence[NamedFinding]) -> str:
    """Such as "gpt2 is shown to encode 30 of 37 properties, and to express 12 of 37"."""
    if not findings:
        return ""
    models = list(dict.fromkeys(finding.model for finding in findings))
    parts: list[str] = []
    for question, verb in _VERBS.items():
        asked = group_by((f for f in findings if f.question == question), lambda f: f.label)
        if asked:
            yeses = [sum(f.reply == YES for f in own) for own in asked.values()]
            span = " to ".join(map(str, sorted({min(yeses), max(yeses)})))
            counts = set(map(len, asked.values()))
            of = str(max(counts)) if parts else counted([max(counts)], "property", "properties")
            some = len({own[0].model for own in asked.values()})
            among = f" ({counted([some], 'model')} asked)" if some < len(models) else ""
            parts.append(f"to {verb} {span} of {'up to ' if len(counts) > 1 else ''}{of}{among}")
    who = f"The {len(models)} models are" if models[1:] else f"{models[0]} is"
    claims = " and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))
    undecided = sum(finding.reply == CANNOT_TELL for finding in findings)
    rest = f" Of {len(findings)} replies, {_are(undecided, CANNOT_TELL)}." if undecided else ""
    return f"{who} shown {claims}.{rest}"


def _are(count: int, reply: str) -> str:
    return f"{count} {'is' if count == 1 else 'are'} “{reply}”"


def _tally(findings: Sequence[NamedFinding], noun: str) -> str:
    replies = [finding.reply for finding in findings]
    counts = [_are(replies.count(r), r) for r in (YES, NO, CANNOT_TELL) if r in replies]
    return f"Of {counted([len(replies)], noun)}, {listed(counts)}." if replies else ""
