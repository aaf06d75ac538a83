"""Findings as a scorecard: a row for each property, and a column for each model and question."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from grounding.report.findings.named import NamedFinding
from grounding.report.naming.glossary import glossary_of
from grounding.report.scorecard.refusals import Refusal
from grounding.runs.checkpoints import size_of
from grounding.runs.contrasts import q_values
from grounding.runs.findings import CANNOT_TELL, ENCODED, EXPRESSED, USED, YES, Caveat
from grounding.runs.grouping import group_by
from grounding.runs.statistics import ALPHA
from grounding.runs.verdicts import headline
from grounding.text.lists import with_variant
from grounding.text.sentences import say

QUESTIONS = (ENCODED, EXPRESSED, USED)
NOT_RUN = "not run"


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
        """Correct the verdicts for the number of properties, and set aside whole spaces."""
        return cls(_in_cells(corrected(list(findings))), refusals)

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
        in_order = dict.fromkeys(question for _, question in asked)
        questions = sorted(in_order, key=lambda q: (*QUESTIONS, q).index(q))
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
            said = [_counts(usual), _tally(others, are_further=bool(usual))]
        synthetic = [bool(finding.run.facts.get("synthetic")) for finding in judged]
        if any(synthetic):
            said.append(say("report.scorecard.synthetic", is_all=all(synthetic)))
        return " ".join(filter(None, said)) or say("report.scorecard.no_verdict")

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


def corrected(findings: Sequence[NamedFinding]) -> list[NamedFinding]:
    """The findings, with a caveat on each yes that asking about many properties could explain."""
    caveats = {}
    asked = (finding for finding in _in_cells(findings) if finding.question in QUESTIONS)
    for family in group_by(asked, lambda finding: (finding.label, finding.question)).values():
        count = len(set(map(property_of, family)))
        caveat = Caveat("verdicts.false_discovery", {"properties": count}, "bars yes")
        for finding, q in zip(family, q_values([each.p_of_yes for each in family]), strict=True):
            if count > 1 and finding.reply == YES and q > ALPHA:
                caveats[id(finding)] = caveat
    return [finding.with_caveats(caveats.get(id(finding))) for finding in findings]


def _in_cells(findings: Sequence[NamedFinding]) -> list[NamedFinding]:
    """The main findings, without a whole space beside its axes."""
    main = [finding for finding in findings if finding.is_main]
    split = {(finding.run, finding.question) for finding in main if finding.axis}
    rows = [f for f in main if f.axis or (f.run, f.question) not in split]
    families = group_by(rows, lambda finding: (finding.label, finding.question)).values()
    return [finding for family in families for finding in family]


def _counts(findings: Sequence[NamedFinding]) -> str:
    """Such as "gpt2 is shown to encode 30 of 37 properties, and to express 12 of 37"."""
    claims = []
    for question in QUESTIONS:
        by_label = group_by((f for f in findings if f.question == question), lambda f: f.label)
        if asked := list(by_label.values()):
            claim = {
                "question": question,
                "yeses": [sum(finding.reply == YES for finding in own) for own in asked],
                "asked": list(map(len, asked)),
                "models": len({own[0].model for own in asked}),
            }
            claims.append(claim)
    figures = {
        "models": list(dict.fromkeys(finding.model for finding in findings)),
        "undecided": sum(finding.reply == CANNOT_TELL for finding in findings),
        "total": len(findings),
    }
    return say("report.scorecard.counts", claims=claims, **figures) if claims else ""


def _tally(findings: Sequence[NamedFinding], are_further: bool) -> str:
    replies = Counter(finding.reply for finding in findings)
    counts = [say("report.scorecard.are", count=n, reply=reply) for reply, n in replies.items()]
    figures = {"total": len(findings), "counts": counts, "are_further": are_further}
    return say("report.scorecard.others", **figures) if findings else ""
