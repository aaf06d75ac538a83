"""Findings as a scorecard: a row for each property, and a column for each model and question."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from grounding.report.findings.named import NamedFinding
from grounding.report.naming.glossary import glossary_of
from grounding.report.scorecard.refusals import CANNOT_BE_ASKED, NOT_RUN, Refusal
from grounding.runs.checkpoints import size_of
from grounding.runs.contrasts import q_values
from grounding.runs.findings import ENCODED, EXPRESSED, NEGLIGIBLE, USED, Caveat
from grounding.runs.grouping import group_by
from grounding.runs.statistics import ALPHA
from grounding.text.lists import with_variant
from grounding.text.sentences import say

QUESTIONS = (ENCODED, EXPRESSED, USED)
_CORRECTED, _CORRECTED_TO_NO = "verdicts.false_discovery", "report.scorecard.corrected_to_no"


class Property(NamedTuple):
    """A row of the scorecard. Any question but the usual three is a family of its own."""

    family: str
    name: str
    in_words: str = ""  # For a built-in axis whose name is a short form.
    is_property: bool = True  # False for the subject of another question.

    @property
    def heading(self) -> str:
        """What a reader sees. Files for programs keep the name that a command takes."""
        return self.in_words or self.name


class Blank(NamedTuple):
    """Why a cell has no finding."""

    reply: str
    reason: str


@dataclass(frozen=True)
class Scorecard:
    """Main findings by property, model and question, and why some cells have none.

    Attributes:
        wholes: The main findings on whole spaces, which have no cell beside their axes.
    """

    findings: Sequence[NamedFinding]
    refusals: Sequence[Refusal] = ()
    wholes: Sequence[NamedFinding] = ()

    @classmethod
    def of(cls, findings: Iterable[NamedFinding], refusals: Sequence[Refusal] = ()) -> "Scorecard":
        """Correct the verdicts for the number of properties, and set aside whole spaces."""
        judged = corrected(list(findings))
        return cls(_in_cells(judged), refusals, [f for f in judged if f.is_main and not f.axis])

    @cached_property
    def models(self) -> list[str]:
        """Those that were asked one of the three questions first, and smaller ones first."""
        by_size = sorted(
            self.findings, key=lambda f: (f.question not in QUESTIONS, size_of(f.run) or 0)
        )
        return list(dict.fromkeys(finding.model for finding in by_size))

    @cached_property
    def families(self) -> dict[str, list[Property]]:
        """The rows of each family, with the built-in families first and in their usual order."""
        usual = glossary_of(self.findings[0].run).families if self.findings else {}
        order = [(family, domain) for family, domains in usual.items() for domain in domains]

        def place(finding: NamedFinding) -> tuple[bool, int]:
            own = property_of(finding).family, finding.run.titles.get("domain")
            return finding.question not in QUESTIONS, [*order, own].index(own)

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

    def heading_of(self, row: Property) -> str:
        """The same for a reader."""
        is_taken = sum(other.heading == row.heading for other in self.rows) > 1
        return with_variant(row.heading, row.family) if is_taken else row.heading

    @cached_property
    def questions(self) -> list[str]:
        """Those that were asked or refused, with the usual three first."""
        asked = dict.fromkeys(question for *_, question in (*self._cells, *self._blanks))
        return sorted(asked, key=lambda question: (*QUESTIONS, question).index(question))

    def questions_of(self, model: str) -> list[str]:
        """Those on which the model has any finding."""
        asked = {question for _, own, question in self._cells if own == model}
        return [question for question in self.questions if question in asked]

    def cell(self, row: Property, model: str, question: str) -> list[NamedFinding]:
        """Mostly one finding. A question that was asked under several settings has several."""
        return self._cells.get((row, model, question), [])

    def blank(self, row: Property, model: str, question: str) -> Blank:
        """Why a cell is empty."""
        known = self._blanks.get((row, model, question))
        return known or Blank(NOT_RUN, say("report.scorecard.not_run"))

    def blanks_of(self, model: str) -> list[str]:
        """A sentence for each reason that some of a model's cells are empty."""
        empty = [key for key in self._blanks if key[1] == model and key not in self._cells]
        rows = {row for row, own, _ in self._cells if own == model and row.is_property}
        sentences = []
        for (question, blank), keys in group_by(empty, lambda k: (k[2], self._blanks[k])).items():
            names = [] if len(keys) >= len(rows) else [row.heading for row, *_ in keys]
            figures = {"model": model, "question": question, "blank": blank, "properties": names}
            sentences.append(say("report.scorecard.blank", **figures))
        return sentences

    @cached_property
    def _cells(self) -> dict[tuple[Property, str, str], list[NamedFinding]]:
        return group_by(self.findings, lambda f: (property_of(f), f.model, f.question))

    @cached_property
    def _blanks(self) -> dict[tuple[Property, str, str], Blank]:
        of_run = group_by(self.findings, lambda finding: finding.run.path.name)
        rows = {run: list(map(property_of, findings)) for run, findings in of_run.items()}
        blanks = {}
        for run, (finding, *_) in of_run.items():
            for axis, code in finding.run.facts.get("not_asked", {}).items():
                if (row := property_of(replace(finding, axis=axis))) in self.rows:
                    rows[run].append(row)
                    blank = Blank(CANNOT_BE_ASKED, say(code, axis=axis))
                    blanks[row, finding.model, finding.question] = blank
        for refusal in sorted(self.refusals):
            for row in rows.get(refusal.beside, ()):
                model = of_run[refusal.beside][0].model
                blanks[row, model, refusal.question] = Blank(refusal.mark, refusal.reason)
        return blanks


def property_of(finding: NamedFinding) -> Property:
    """The row that a finding stands in."""
    if finding.question not in QUESTIONS:
        return Property(finding.asked, finding.subject or finding.measure, is_property=False)
    # A matrix is one property, though its rated pairs have an axis's name.
    axes = [] if finding.units == "pairs" else finding.run.facts.get("axes") or []
    axis = finding.axis or (axes[0] if len(axes) == 1 else "")
    domain = finding.run.titles.get("domain", "")
    glossary = glossary_of(finding.run)
    for family, members in glossary.families.items():
        if axis and domain in members and (not members[domain] or axis.lower() in members[domain]):
            in_words = with_variant(glossary.axis(finding.run, axis), finding.setting)
            return Property(family, with_variant(axis, finding.setting), in_words)
    family, name = (finding.space, axis) if axis else ("Spaces", finding.space)
    return Property(family, with_variant(name, finding.setting))


def corrected(findings: Sequence[NamedFinding]) -> list[NamedFinding]:
    """The findings, with a caveat on each yes that asking about many properties could explain.

    Correcting them again changes nothing.
    """
    caveats = {}
    asked = (finding for finding in _in_cells(findings) if finding.question in QUESTIONS)
    for family in group_by(asked, lambda finding: (finding.label, finding.question)).values():
        count = len(set(map(property_of, family)))
        figures = {"properties": count}
        for finding, q in zip(family, q_values([each.p_of_yes for each in family]), strict=True):
            if count > 1 and finding.p_of_yes < 1 and q > ALPHA:
                # A negligible effect becomes a no, on which the first caveat does not stand.
                is_small = finding.reply == NEGLIGIBLE
                caveats[id(finding)] = [
                    Caveat(_CORRECTED, figures, "bars yes"),
                    Caveat(_CORRECTED_TO_NO, figures, "on no") if is_small else None,
                ]
    return [finding.with_caveats(*caveats.get(id(finding), ())) for finding in findings]


def is_corrected(finding: NamedFinding) -> bool:
    """Whether the correction for many properties changed its verdict."""
    return any(caveat.code == _CORRECTED for caveat in finding.caveats)


def _in_cells(findings: Sequence[NamedFinding]) -> list[NamedFinding]:
    """The main findings, without a whole space beside its axes."""
    main = [finding for finding in findings if finding.is_main]
    split = {(finding.run, finding.question) for finding in main if finding.axis}
    rows = [f for f in main if f.axis or (f.run, f.question) not in split]
    families = group_by(rows, lambda finding: (finding.label, finding.question)).values()
    return [finding for family in families for finding in family]
