"""Paired tests: between models, between families, and between encoded and expressed."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from grounding.report.findings.named import NamedFinding, are_comparable
from grounding.report.findings.sizes import Size
from grounding.report.scorecard.grid import Property, Scorecard, property_of
from grounding.report.tables.printed import Cell, PrintedTable, Section
from grounding.runs.contrasts import (
    FEWEST_SHARED,
    Contrast,
    difference,
    difference_on_shared,
    mean_difference_on_shared,
    q_values,
)
from grounding.runs.findings import CANNOT_TELL, ENCODED, EXPRESSED
from grounding.runs.grouping import group_by
from grounding.runs.options import Record
from grounding.runs.statistics import ALPHA
from grounding.text.lists import with_variant
from grounding.text.numbers import ends, printed
from grounding.text.sentences import say

MODELS, FAMILIES, TWO_QUESTIONS = "models", "families", "questions"
GAP = f"{ENCODED} − {EXPRESSED}"
OVERALL = "mean of all"

_OUTCOME = ("higher", "difference", "n", "q")

_Own = dict[Property, NamedFinding]  # One model's findings on one question.


@dataclass(frozen=True)
class Comparison:
    """Two models or two questions on a property or on the mean of all, or two families.

    Attributes:
        label: The model whose two families or two questions these are, with its settings.
        row: The property, if it is about a single one.
        properties: How many a mean of all is over.
    """

    between: str
    question: str
    within: str
    first: str
    second: str
    contrast: Contrast
    q: float = 1.0
    label: str | None = None
    row: Property | None = None
    properties: int | None = None

    @property
    def higher(self) -> str | None:
        """Whichever the test shows to score higher."""
        if self.q >= ALPHA:
            return None
        return self.first if self.contrast.value > 0 else self.second

    @property
    def record(self) -> Record:
        """As a row of plain values."""
        keys = "between", "question", "within", "first", "second"
        named = {key: getattr(self, key) for key in keys}
        tested = {"p": self.contrast.p, "q": self.q, "higher": self.higher}
        scope = {"model": self.label, "properties": self.properties}
        return {**named, **self.contrast.interval, **tested, **scope}


def compare(card: Scorecard) -> list[Comparison]:
    """Each model's gaps, and on each question every pair of models and of a model's families."""
    found = gaps(card)
    for question, models in _by_question_and_model(card).items():
        overall = []
        for pair in itertools.combinations(models, 2):
            each = list(_of_two_models(question, pair, models[pair[0]], models[pair[1]]))
            overall += [test for test in each if test.within == OVERALL]
            found += _adjusted([test for test in each if test.within != OVERALL])
        found += _adjusted(overall)
        for model, own in models.items():
            found += _adjusted(list(_of_families(question, model, own)))
    return found


def gaps(card: Scorecard) -> list[Comparison]:
    """Encoded minus expressed on the concepts that they share, by property and as a mean."""
    found = []
    for label, pairs in _encoded_and_expressed(card).items():
        each, sides = [], []
        for row, (read, said) in pairs.items():
            if gap := difference_on_shared([read], [said]):
                names = TWO_QUESTIONS, GAP, _within(row), ENCODED, EXPRESSED
                each.append(Comparison(*names, gap, label=label, row=row))
                sides.append(([read], [said]))
        found += _adjusted(each)
        if sides[1:] and (mean := mean_difference_on_shared(sides)):
            names = TWO_QUESTIONS, GAP, OVERALL, ENCODED, EXPRESSED
            found.append(Comparison(*names, mean, mean.p, label, properties=len(sides)))
    return found


def gaps_in(
    card: Scorecard, tests: Sequence[Comparison], model: str, row: Property
) -> list[Comparison]:
    """Those of the gaps that are of this model and property: mostly one, or none."""
    cells = (card.cell(row, model, question) for question in (ENCODED, EXPRESSED))
    labels = set(map(_label_of, itertools.product(*cells)))
    return [test for test in tests if test.row == row and test.label in labels]


def best_models(card: Scorecard) -> list[str]:
    """For each question, a sentence on whether one model is shown to be ahead of all others."""
    sentences = []
    for question, models in _by_question_and_model(card).items():
        rows = [row for row in next(iter(models.values())) if _all_have(row, list(models.values()))]
        if len(models) < 2 or not rows:
            continue
        scores = {model: [own[row].size for row in rows] for model, own in models.items()}
        top = max(scores, key=lambda m: fmean(f.score["value"] or 0.0 for f in scores[m]))
        # Two-sided tests of the leader against each other need no correction for its being chosen.
        is_best = all(difference(scores[top], scores[m]).p < ALPHA for m in scores if m != top)
        asked = [each for each in card.findings if each.question == question]
        figures = {
            "best": top if is_best else None,
            "is_partial": len(asked) > len(models) * len(rows),
            "properties": len(rows),
            "models": len(models),
        }
        sentences.append(say("report.comparisons.best", question=question, **figures))
    return sentences


def comparison_table(card: Scorecard) -> PrintedTable:
    """Of the models' single properties it prints those that differ. The records hold all."""
    tests = compare(card)
    of_gaps, of_models, of_families = (
        [test for test in tests if test.between == between]
        for between in (TWO_QUESTIONS, MODELS, FAMILIES)
    )
    means = [test for test in of_models if test.within == OVERALL]
    with_means = {(test.question, test.first, test.second) for test in means}
    alone = [t for t in of_models if (t.question, t.first, t.second) not in with_means]
    shown = [t for t in of_models if t.higher and t.row and t not in alone]
    sections = [
        _gap_section("Encoded against expressed", of_gaps),
        _section("Between models", "property", [*means, *alone]),
        _section("Properties on which two models are shown to differ", "property", shown),
        _section("Between families", "model", of_families),
    ]
    keys = ["method", *(["gap"] if of_gaps else []), "limits"]
    method = [say(f"report.comparisons.{key}", fewest=FEWEST_SHARED) for key in keys]
    notes, records = [*best_models(card), *method], [test.record for test in tests]
    return PrintedTable("Paired tests", [each for each in sections if each.rows], notes, records)


def is_testable(finding: NamedFinding) -> bool:
    """Whether its size means something, and has what a paired test needs."""
    size = finding.size
    return len(size.influences) > 1 and size.score["low"] is not None and not finding.is_void


def _by_question_and_model(card: Scorecard) -> dict[str, dict[str, _Own]]:
    """A model that was asked under several settings stands once for each."""
    grouped: dict[str, dict[str, _Own]] = {}
    for finding in filter(is_testable, card.findings):
        models = grouped.setdefault(finding.question, {})
        models.setdefault(finding.label, {})[property_of(finding)] = finding
    return grouped


def _encoded_and_expressed(card: Scorecard) -> dict[str, dict[Property, tuple[Size, Size]]]:
    """By model and settings. Both sizes are correlations with the same true values."""
    paired: dict[str, dict[Property, tuple[Size, Size]]] = {}
    for model, row in itertools.product(card.models, card.rows):
        cells = (card.cell(row, model, question) for question in (ENCODED, EXPRESSED))
        for read, said in itertools.product(*cells):
            both = read, said
            data = {(f.run.facts["identity"]["data"], f.units) for f in both}
            if len(data) == 1 and all(is_testable(f) and f.size.is_on_scale for f in both):
                paired.setdefault(_label_of(both), {})[row] = read.size, said.size
    return paired


def _label_of(findings: Sequence[NamedFinding]) -> str:
    settings = dict.fromkeys(text for f in findings for text in (f.qualifier, f.variant))
    return with_variant(findings[0].model, *settings)


def _within(row: Property) -> str:
    return with_variant(row.name, row.family)


def _all_have(row: Property, models: Sequence[_Own]) -> bool:
    found = [own[row] for own in models if row in own]
    return len(found) == len(models) and are_comparable(found)


def _of_two_models(
    question: str, names: tuple[str, str], first: _Own, second: _Own
) -> Iterator[Comparison]:
    rows = [row for row in first if _all_have(row, [first, second])]
    for row in rows:
        contrast = difference([first[row].size], [second[row].size])
        yield Comparison(MODELS, question, _within(row), *names, contrast, row=row)
    if len(rows) > 1:
        contrast = difference(*([own[row].size for row in rows] for own in (first, second)))
        yield Comparison(MODELS, question, OVERALL, *names, contrast, properties=len(rows))


def _of_families(question: str, model: str, own: _Own) -> Iterator[Comparison]:
    families = group_by(own, lambda row: row.family)
    for names in itertools.combinations(families, 2):
        first, second = ([own[row].size for row in families[name]] for name in names)
        is_one_measure = len({size.measure for size in (*first, *second)}) == 1
        if is_one_measure and (gap := difference_on_shared(first, second)):
            yield Comparison(FAMILIES, question, model, *names, gap, label=model)


def _adjusted(tests: Sequence[Comparison]) -> list[Comparison]:
    adjusted = q_values([test.contrast.p for test in tests])
    return [replace(test, q=q) for test, q in zip(tests, adjusted, strict=True)]


def _section(heading: str, within: str, tests: Sequence[Comparison]) -> Section:
    rows = [[t.question, _in_words(t), t.first, t.second, *_outcome(t)] for t in tests]
    columns = ["question", within, "first", "second", *_OUTCOME]
    return Section.of_text(heading, columns, rows, labels=5)


def _gap_section(heading: str, tests: Sequence[Comparison]) -> Section:
    means_first = sorted(tests, key=lambda test: test.within != OVERALL)
    rows = [[test.label, _in_words(test), *_outcome(test)] for test in means_first]
    return Section.of_text(heading, ["model", "property", *_OUTCOME], rows, labels=3)


def _in_words(test: Comparison) -> str:
    return with_variant(test.row.heading, test.row.family) if test.row else test.within


def _outcome(test: Comparison) -> list[object]:
    interval = test.contrast.interval
    gap = Cell(printed(interval["value"], "+"), ends(interval, "+"))
    q = "< 0.001" if test.q < 0.0005 else f"{test.q:.3f}"
    return [test.higher or CANNOT_TELL, gap, interval["n"], q]
