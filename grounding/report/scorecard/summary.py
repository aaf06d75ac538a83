"""A scorecard in short: each model's mean sizes, and what they come to in sentences."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean
from typing import NamedTuple

from grounding.report.findings.named import NamedFinding
from grounding.report.findings.sizes import Size
from grounding.report.scorecard.comparisons import (
    Comparison,
    best_models,
    gaps,
    gaps_in,
    is_testable,
)
from grounding.report.scorecard.grid import (
    QUESTIONS,
    Property,
    Scorecard,
    is_corrected,
    property_of,
)
from grounding.report.scorecard.marks import short, short_ends
from grounding.report.scorecard.references import Reference, by_model, references_for
from grounding.report.tables.printed import Cell, PrintedTable, Section
from grounding.runs.contrasts import difference
from grounding.runs.findings import ENCODED, EXPRESSED, YES
from grounding.runs.grouping import group_by
from grounding.runs.statistics import Interval, single
from grounding.text.lists import with_variant
from grounding.text.numbers import MISSING
from grounding.text.sentences import say

_MOST_IN_SENTENCES = 2  # With more models, a sentence gives their range.
_MOST_NAMED = 8  # More cells that are no plain yes are only counted.
_GAP = "gap"


class Mean(NamedTuple):
    """The mean size over some properties."""

    score: Interval
    properties: int

    @property
    def text(self) -> str:
        """With its interval."""
        return f"{short(self.score['value'])} {short_ends(self.score)}".strip()


@dataclass(frozen=True)
class Summary:
    """A scorecard with its gaps, and with the published scores that may stand beside it."""

    card: Scorecard

    @cached_property
    def references(self) -> list[Reference]:
        """They take no part in any test or correction."""
        return references_for(self.card)

    @cached_property
    def gaps(self) -> list[Comparison]:
        """The tests of encoded minus expressed."""
        return gaps(self.card)

    def gaps_of(self, model: str, row: Property) -> list[Comparison]:
        """Mostly one, or none."""
        return gaps_in(self.card, self.gaps, model, row)

    def has_gaps(self, model: str) -> bool:
        """Whether the model has one on any property."""
        return any(self.gaps_of(model, row) for row in self.card.rows)

    @cached_property
    def means(self) -> dict[str, dict[str, Mean]]:
        """By model, and then by question or "gap". Scores on another measure stand apart."""
        means: dict[str, dict[str, Mean]] = {}
        for (label, question), findings in self._scored.items():
            means.setdefault(label, {})[question] = mean_of(findings)
        for model, tests in group_by(self.gaps, lambda test: str(test.label)).items():
            last = tests[-1]  # The mean of all, or the only property.
            means.setdefault(model, {})[_GAP] = Mean(last.contrast.interval, last.properties or 1)
        return means

    @cached_property
    def published_means(self) -> dict[str, dict[str, Mean]]:
        """The same for the references. Their file has too little for an interval."""
        return {
            label: {
                question: Mean(single(fmean(values), 0), len(values))
                for question in QUESTIONS
                if (values := _values(each for each in own if each.question == question))
            }
            for label, own in by_model(self.references).items()
        }

    @property
    def by_model(self) -> Section:
        """A row for each model. A mean over fewer than all the properties says over how many."""
        means = self.means | self.published_means
        columns = [name for name in (*QUESTIONS, _GAP) if any(name in m for m in means.values())]
        total = sum(row.is_property for row in self.card.rows)

        def cell(mean: Mean | None) -> Cell:
            if mean is None:
                return Cell(MISSING)
            count = f"({mean.properties} of {total})" if mean.properties < total else ""
            return Cell(short(mean.score["value"]), f"{short_ends(mean.score)} {count}".strip())

        rows = [[label, *(cell(own.get(name)) for name in columns)] for label, own in means.items()]
        heading = say("report.scorecard.means", properties=total)
        return Section.of_text(heading, ["model", *columns], rows, labels=1)

    @property
    def by_family(self) -> Section:
        """A row for each of the user's models and questions."""
        families = [name for name, rows in self.card.families.items() if rows[0].is_property]
        rows = []
        for (label, question), findings in self._scored.items():
            own = group_by(findings, lambda finding: property_of(finding).family)
            values = (_values(f.size for f in own.get(family, ())) for family in families)
            rows.append([label, question, *(short(fmean(v)) if v else MISSING for v in values)])
        heading = say("report.scorecard.by_family")
        return Section.of_text(heading, ["model", "question", *families], rows, labels=2)

    @property
    def sizes(self) -> list[str]:
        """What was found on the three questions, in a sentence or two for each model."""
        # Scores on another measure are put into sentences only where there are no others.
        labels = [label for label in self.means if label not in self._apart] or list(self.means)
        if len(labels) <= _MOST_IN_SENTENCES or labels[0] in self._apart:
            return [self._of_one(label, self.means[label]) for label in labels]
        ranges = []
        for name in (*QUESTIONS, _GAP):
            if means := self._comparable(name):
                ends = {"low": means[0], "high": means[-1]}
                ranges.append(say("report.scorecard.range", name=name, **ends))
        return ranges

    @property
    def verdicts(self) -> str:
        """How many there are of each, which the correction changed, and a few that are no yes."""
        judged = [f for f in self.card.findings if f.reply and f.question in QUESTIONS]
        changed = [
            with_variant(property_of(f).heading, f.label, f.question, f"now “{f.reply}”")
            for f in filter(is_corrected, judged)
        ]
        others = [
            with_variant(property_of(f).heading, f.label, f"{f.question}: {f.reply}")
            for f in judged
            if f.reply != YES
        ]
        replies = Counter(finding.reply for finding in judged).most_common()
        figures = {"total": len(judged), "replies": replies, "changed": changed}
        figures["others"] = others if len(others) <= _MOST_NAMED else []
        return say("report.scorecard.verdicts", **figures) if judged else ""

    @property
    def table(self) -> PrintedTable:
        """For the terminal."""
        card = self.card
        sections = [self.by_model, *([self.by_family] if len(card.families) > 1 else [])]
        notes = [
            *self.sizes,
            *best_models(card),
            say("report.references.note") if self.references else "",
            *(sentence for model in card.models for sentence in card.blanks_of(model)),
            self.verdicts,
        ]
        return PrintedTable("", [each for each in sections if each.rows], [*filter(None, notes)])

    @cached_property
    def _scored(self) -> dict[tuple[str, str], list[NamedFinding]]:
        """By the model's name and the question, smaller models first."""
        usual = (f for f in self.card.findings if f.question in QUESTIONS and not f.is_void)
        scored = [finding for finding in usual if finding.size.score["value"] is not None]
        scored.sort(key=lambda f: (self.card.models.index(f.model), QUESTIONS.index(f.question)))
        return group_by(scored, lambda finding: (_row_name(finding), finding.question))

    @cached_property
    def _apart(self) -> set[str]:
        """The names of the rows that are on another measure."""
        return {label for (label, _), own in self._scored.items() if not own[0].size.is_on_scale}

    def _comparable(self, name: str) -> list[tuple[str, Mean]]:
        """The models with such a mean on the shared scale, from the lowest to the highest."""
        labels = (label for label in self.means if label not in self._apart)
        means = [(label, self.means[label][name]) for label in labels if name in self.means[label]]
        return sorted(means, key=lambda pair: pair[1].score["value"] or 0.0)

    def _of_one(self, label: str, means: dict[str, Mean]) -> str:
        findings = [f for (own, _), each in self._scored.items() if own == label for f in each]
        tests = [test for test in self.gaps if test.label == label]
        rated = [f for f in findings if f.question == EXPRESSED]
        rated.sort(key=lambda finding: finding.size.score["value"] or 0.0)
        higher = Counter(test.higher for test in tests if test.row)
        return say(
            "report.scorecard.sizes",
            model=label,
            means=means,
            properties=len(set(map(property_of, findings))),
            is_on_scale=all(finding.size.is_on_scale for finding in findings),
            is_synthetic=any(finding.run.facts.get("synthetic") for finding in findings),
            higher=tests[-1].higher if tests else None,
            rated=list(map(_with_size, rated)),
            unsaid=higher[ENCODED],
            unread=higher[EXPRESSED],
        )


def mean_of(findings: Sequence[NamedFinding]) -> Mean:
    """The interval allows for the concepts that the properties share."""
    sizes = [finding.size for finding in findings]
    if len(sizes) == 1:
        return Mean(sizes[0].score, 1)
    if all(map(is_testable, findings)):
        return Mean(difference(sizes).interval, len(sizes))
    return Mean(single(fmean(_values(sizes)), 0), len(sizes))


def _values(cells: Iterable[Reference | Size]) -> list[float]:
    return [value for cell in cells if (value := cell.score["value"]) is not None]


def _with_size(finding: NamedFinding) -> str:
    return with_variant(property_of(finding).heading, short(finding.size.score["value"]))


def _row_name(finding: NamedFinding) -> str:
    measure = "" if finding.size.is_on_scale else finding.size.measure
    return with_variant(finding.model, finding.qualifier, finding.variant, measure)
