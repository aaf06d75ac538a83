"""Paired tests between models, and between families of properties."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from grounding.report.findings.named import NamedFinding, are_comparable
from grounding.report.scorecard.grid import Property, property_of
from grounding.report.tables.printed import Cell, PrintedTable, Section
from grounding.runs.contrasts import (
    FEWEST_SHARED,
    Contrast,
    difference,
    difference_on_shared,
    q_values,
)
from grounding.runs.findings import CANNOT_TELL
from grounding.runs.grouping import group_by
from grounding.runs.options import Record
from grounding.runs.statistics import ALPHA
from grounding.text.lists import with_variant
from grounding.text.numbers import ends, printed
from grounding.text.sentences import say

MODELS, FAMILIES = "models", "families"
OVERALL = "mean of all"

_Own = dict[Property, NamedFinding]  # One model's findings on one question.


@dataclass(frozen=True)
class Comparison:
    """Two models on a property or on the mean of all, or two families within a model."""

    between: str
    question: str
    within: str
    first: str
    second: str
    contrast: Contrast
    q: float = 1.0

    @property
    def higher(self) -> str | None:
        """Whichever the test shows to score higher."""
        if self.q >= ALPHA:
            return None
        return self.first if self.contrast.value > 0 else self.second

    @property
    def record(self) -> Record:
        """As a row of plain values."""
        named = {key: value for key, value in vars(self).items() if isinstance(value, str)}
        tested = {"p": self.contrast.p, "q": self.q, "higher": self.higher}
        return {**named, **self.contrast.interval, **tested}


def compare(findings: Sequence[NamedFinding]) -> list[Comparison]:
    """Every pair of models, and every pair of families within a model, on each question."""
    found = []
    for question, models in _by_question_and_model(findings).items():
        overall = []
        for pair in itertools.combinations(models, 2):
            each = list(_of_two_models(question, pair, models[pair[0]], models[pair[1]]))
            overall += [test for test in each if test.within == OVERALL]
            found += _adjusted([test for test in each if test.within != OVERALL])
        found += _adjusted(overall)
        for model, own in models.items():
            found += _adjusted(list(_of_families(question, model, own)))
    return found


def best_models(findings: Sequence[NamedFinding]) -> list[str]:
    """For each question, a sentence on whether one model is shown to be ahead of all others."""
    sentences = []
    for question, models in _by_question_and_model(findings).items():
        rows = [row for row in next(iter(models.values())) if _all_have(row, list(models.values()))]
        if len(models) < 2 or not rows:
            continue
        scores = {model: [own[row] for row in rows] for model, own in models.items()}
        top = max(scores, key=lambda m: fmean(f.score["value"] or 0.0 for f in scores[m]))
        # Two-sided tests of the leader against each other need no correction for its being chosen.
        is_best = all(difference(scores[top], scores[m]).p < ALPHA for m in scores if m != top)
        asked = [each for each in findings if each.is_main and each.question == question]
        figures = {
            "best": top if is_best else None,
            "is_partial": len(asked) > len(models) * len(rows),
            "properties": len(rows),
            "models": len(models),
        }
        sentences.append(say("report.comparisons.best", question=question, **figures))
    return sentences


def comparison_table(title: str, findings: Sequence[NamedFinding]) -> PrintedTable:
    """The means and the families are printed, and the records hold every property too."""
    tests = compare(findings)
    with_means = {(t.question, t.first, t.second) for t in tests if t.within == OVERALL}
    of_models = [
        t
        for t in tests
        if t.between == MODELS
        and (t.within == OVERALL or (t.question, t.first, t.second) not in with_means)
    ]
    sections = [
        _section("Between models", "property", of_models),
        _section("Between families", "model", [t for t in tests if t.between == FAMILIES]),
    ]
    method = [
        say(f"report.comparisons.{key}", fewest=FEWEST_SHARED) for key in ("method", "limits")
    ]
    notes, records = [*best_models(findings), *method], [test.record for test in tests]
    return PrintedTable(title, [each for each in sections if each.rows], notes, records)


def _by_question_and_model(findings: Sequence[NamedFinding]) -> dict[str, dict[str, _Own]]:
    """A model that was asked under several settings stands once for each."""
    sound = (f for f in findings if f.is_main and len(f.influences) > 1 and not f.is_void)
    grouped: dict[str, dict[str, _Own]] = {}
    for finding in (f for f in sound if f.score["low"] is not None):
        models = grouped.setdefault(finding.question, {})
        models.setdefault(finding.label, {})[property_of(finding)] = finding
    return grouped


def _all_have(row: Property, models: Sequence[_Own]) -> bool:
    found = [own[row] for own in models if row in own]
    return len(found) == len(models) and are_comparable(found)


def _of_two_models(
    question: str, names: tuple[str, str], first: _Own, second: _Own
) -> Iterator[Comparison]:
    rows = [row for row in first if _all_have(row, [first, second])]
    for row in rows:
        contrast = difference([first[row]], [second[row]])
        yield Comparison(MODELS, question, with_variant(row.name, row.family), *names, contrast)
    if len(rows) > 1:
        contrast = difference([first[row] for row in rows], [second[row] for row in rows])
        yield Comparison(MODELS, question, OVERALL, *names, contrast)


def _of_families(question: str, model: str, own: _Own) -> Iterator[Comparison]:
    split = {finding.run for finding in own.values() if finding.axis}
    parts = [f for f in own.values() if f.axis or f.run not in split]  # No space against its axes.
    families = group_by(parts, lambda finding: property_of(finding).family)
    for first, second in itertools.combinations(families, 2):
        is_one_measure = len({f.measure for f in (*families[first], *families[second])}) == 1
        if is_one_measure and (gap := difference_on_shared(families[first], families[second])):
            yield Comparison(FAMILIES, question, model, first, second, gap)


def _adjusted(tests: Sequence[Comparison]) -> list[Comparison]:
    adjusted = q_values([test.contrast.p for test in tests])
    return [replace(test, q=q) for test, q in zip(tests, adjusted, strict=True)]


def _section(heading: str, within: str, tests: Sequence[Comparison]) -> Section:
    rows = []
    for test in tests:
        interval = test.contrast.interval
        gap = Cell(printed(interval["value"], "+"), ends(interval, "+"))
        q = "< 0.001" if test.q < 0.0005 else f"{test.q:.3f}"
        names = test.question, test.within, test.first, test.second, test.higher or CANNOT_TELL
        rows.append([*names, gap, interval["n"], q])
    columns = ["question", within, "first", "second", "higher", "difference", "n", "q"]
    return Section.of_text(heading, columns, rows, labels=5)
