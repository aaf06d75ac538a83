"""A scorecard in short: each property's result if they are few, and else each model's means."""

import itertools
import math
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
from grounding.report.scorecard.marks import on_used_alone, short, short_ends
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
_MOST_ONE_BY_ONE = 4  # More properties are summed up as means.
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

    @property
    def is_one_by_one(self) -> bool:
        """Whether the results are so few that each is said, and no mean."""
        models = {finding.model for finding in self._usual}
        properties = set(map(property_of, self._usual))
        return len(models) <= _MOST_IN_SENTENCES and len(properties) <= _MOST_ONE_BY_ONE

    @property
    def shows_means(self) -> bool:
        """Published scores are compared by their means, however few the properties."""
        return bool(self.references) or not self.is_one_by_one

    @property
    def is_on_scale(self) -> bool:
        """Whether any size is on the scale of a correlation."""
        return any(finding.size.is_on_scale for finding in self.card.findings)

    @cached_property
    def means(self) -> dict[str, dict[str, Mean]]:
        """By model, and then by question or "gap". Scores on another measure stand apart."""
        means: dict[str, dict[str, Mean]] = {}
        for (label, question), findings in self._scored.items():
            means.setdefault(label, {})[question] = mean_of(findings, self.card.wholes)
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
        """What was found on the three questions, in a few sentences for each property or model."""
        if self.is_one_by_one:
            cells = itertools.product(self.card.models, self.card.rows)
            return list(filter(None, itertools.starmap(self._of_property, cells)))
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
        """How many there are of each, which are a yes, and which the correction changed."""
        judged = [finding for finding in self._usual if finding.reply]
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
        figures["others"] = others if len(others) <= _MOST_NAMED and not self.is_one_by_one else []
        figures["yeses"] = [] if self.is_one_by_one else _yeses(judged)
        return say("report.scorecard.verdicts", **figures) if judged else ""

    @property
    def table(self) -> PrintedTable:
        """For the terminal."""
        card = self.card
        sections = [self.by_model] if self.shows_means else []
        sections += [self.by_family] if len(card.families) > 1 and not self.is_one_by_one else []
        notes = [
            *self.sizes,
            say("report.page.scale") if not sections and self.is_on_scale else "",
            *on_used_alone(card),
            *best_models(card),
            say("report.references.note") if self.references else "",
            *(sentence for model in card.models for sentence in card.blanks_of(model)),
            self.verdicts,
        ]
        return PrintedTable("", [each for each in sections if each.rows], [*filter(None, notes)])

    @cached_property
    def _usual(self) -> list[NamedFinding]:
        return [finding for finding in self.card.findings if finding.question in QUESTIONS]

    @cached_property
    def _scored(self) -> dict[tuple[str, str], list[NamedFinding]]:
        """By the model's name and the question, smaller models first."""
        usual = (finding for finding in self._usual if not finding.is_void)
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

    def _of_property(self, model: str, row: Property) -> str:
        findings = [f for question in QUESTIONS for f in self.card.cell(row, model, question)]
        if not findings:
            return ""
        gaps = self.gaps_of(model, row)
        return say(
            "report.scorecard.one_property",
            model=model,
            name=self.card.heading_of(row),
            results=[(f, "" if f.is_void else Mean(f.size.score, 1).text) for f in findings],
            is_synthetic=any(finding.run.facts.get("synthetic") for finding in findings),
            # Under several settings, a property has several gaps, which are left to the tables.
            gaps=[(t.higher, Mean(t.contrast.interval, 1).text) for t in gaps if not gaps[1:]],
        )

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


def mean_of(findings: Sequence[NamedFinding], wholes: Sequence[NamedFinding] = ()) -> Mean:
    """The interval allows for the concepts that the properties share.

    Where a run has estimated the same mean for its whole space, that interval is the one to give.
    """
    sizes = [finding.size for finding in findings]
    if len(sizes) == 1:
        return Mean(sizes[0].score, 1)
    mean = fmean(_values(sizes))
    for whole in wholes:
        is_own = all((f.run, f.question) == (whole.run, whole.question) for f in findings)
        if is_own and any(math.isclose(value, mean) for value in _values([whole.size])):
            return Mean(whole.size.score, len(sizes))
    if all(map(is_testable, findings)):
        return Mean(difference(sizes).interval, len(sizes))
    return Mean(single(mean, 0), len(sizes))


def _yeses(judged: Sequence[NamedFinding]) -> list[str]:
    """A sentence for each model and question with any, unless the models are many."""
    if len({finding.model for finding in judged}) > _MOST_IN_SENTENCES:
        return []
    sentences = []
    for (model, question), asked in group_by(judged, lambda f: (f.label, f.question)).items():
        if names := [property_of(finding).heading for finding in asked if finding.reply == YES]:
            figures = {"model": model, "question": question, "names": names, "total": len(asked)}
            sentences.append(say("report.scorecard.yeses", **figures))
    return sentences


def _values(cells: Iterable[Reference | Size]) -> list[float]:
    return [value for cell in cells if (value := cell.score["value"]) is not None]


def _with_size(finding: NamedFinding) -> str:
    return with_variant(property_of(finding).heading, short(finding.size.score["value"]))


def _row_name(finding: NamedFinding) -> str:
    measure = "" if finding.size.is_on_scale else finding.size.measure
    return with_variant(finding.model, finding.qualifier, finding.variant, measure)
