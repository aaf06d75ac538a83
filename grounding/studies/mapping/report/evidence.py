"""Verdicts, paired tests and diagnostics as tables."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from grounding.report.naming.names import model_names
from grounding.report.tables.printed import Cell, PrintedTable, Section
from grounding.runs.findings import MARGIN
from grounding.runs.folder import Run
from grounding.runs.options import Record
from grounding.runs.statistics import Interval
from grounding.runs.verdicts import verdict as in_words
from grounding.studies.mapping.report import paper_tests, verdicts
from grounding.studies.mapping.report.agreement import disagreements
from grounding.studies.mapping.report.diagnostics import habits
from grounding.studies.mapping.report.grouping import language_models, world_of
from grounding.studies.mapping.report.naming import answerer_names, experiment_titles
from grounding.studies.mapping.report.paper_tests import Comparison
from grounding.text.numbers import bounds, clear_of, number
from grounding.text.sentences import say

_Who = Mapping[Run, Sequence[str]]  # Each run's cells in the columns `_WHO`.

_WHO = ("model", "experiment")
_HABITS = (
    "commonest answer",
    "copies an example's label",
    "gives its prompt's commonest",
    "gives the true world's label",
)
_ONE_SIDED = ("difference", "p (above 0)", "p (below margin)", "reply")
_TWO_SIDED = ("difference", "p (differs)", "p (within margin)", "reply")


class _Figure(NamedTuple):
    """A pair accuracy or a difference of two, with the level of no effect and its own reply."""

    question: str
    measured: str
    score: Interval
    level: float
    reply: str
    has_interval: bool = True


def evidence(title: str, runs: Sequence[Run], margin: float = MARGIN) -> PrintedTable:
    """The verdicts on these runs, the models' habits, and the paper's tests, as one table."""
    names, titles = answerer_names(runs), experiment_titles(runs)
    who = {r: [names[r], f"{titles[r]} (cut)" if r.is_cut else titles[r]] for r in runs}
    ours, our_records = _verdicts(who, margin)
    paper, paper_records = _paper_tests(who, margin)
    keys = ["pair_accuracy", "rule", "paper", "margin"]
    keys += ["one_draw"] if any(run.facts["intervals"] == "queries" for run in runs) else []
    keys += ["cut"] if any(run.is_cut for run in runs) else []
    notes = [say(f"mapping.tests.{key}", margin=margin) for key in keys]
    notes += dict.fromkeys(disagreements(runs))
    sections = [section for section in (*ours, _diagnostics(who), *paper) if section.rows]
    return PrintedTable(title, sections, notes, our_records + paper_records)


def _verdicts(who: _Who, margin: float) -> tuple[list[Section], list[Record]]:
    """Each verdict's replies, its sentences, and the figures behind them."""
    found = sorted(verdicts.verdicts(list(who), margin), key=lambda v: v.run.facts["is_baseline"])
    replies, sentences, figures, records = [], [], [], []
    for verdict in found:
        names = who[verdict.run]
        replies.append([*names, *map(verdict.reply, verdicts.QUESTIONS)])
        sentences.append([*names, in_words(verdict.finding)])
        for each in _figures(verdict):
            printed = clear_of(each.score, each.level, margin, each.has_interval)
            figures.append([*names, each.question, each.measured, printed, each.reply])
            record = _record(names, each.question, each.measured, each.reply)
            records.append(record | _numbers(each))
    figure_columns = [*_WHO, "question", "measured on", "pair accuracy", "reply"]
    sections = [
        Section.of_text("Verdicts", [*_WHO, *verdicts.QUESTIONS], replies),
        Section.of_text("The verdicts in words", [*_WHO, "verdict"], sentences),
        Section.of_text("The figures behind them", figure_columns, figures),
    ]
    return sections, records


def _figures(verdict: verdicts.Verdict) -> Iterator[_Figure]:
    for finding, figure in verdict.evidence:
        if figure:
            reply, level = finding.with_margin(verdict.margin).reply or "", finding.chance or 0.0
            names = finding.question, finding.measure
            yield _Figure(*names, finding.score, level, reply, not finding.is_void)
    if score := verdict.random_world:
        measured = say("mapping.measured.random.name")
        yield _Figure(verdicts.SOUND, measured, score, 0.5, verdict.reply(verdicts.SOUND))


def _diagnostics(who: _Who) -> Section:
    rows = []
    for run in language_models(who):
        found = habits(run)
        rates = found.copies_an_example, found.gives_commonest, found.gives_original
        cells = [Cell(number(rate["value"]), bounds(rate)) for rate in rates]
        rows.append([*who[run], world_of(run), found.commonest_answer or "(empty)", *cells])
    return Section.of_text("Diagnostics", [*_WHO, "world", *_HABITS], rows, labels=4)


def _paper_tests(who: _Who, margin: float) -> tuple[list[Section], list[Record]]:
    """The paper's pattern tested on Top-1, and each pair of models compared."""
    of_models, of_baselines, tests, pairs, records = [], [], [], [], []
    for verdict in paper_tests.paper_verdicts(list(who), margin):
        names = [who[verdict.rotated or verdict.run][0], who[verdict.run][1]]
        row = [*names, *map(verdict.reply, paper_tests.QUESTIONS), verdict.conclusion]
        records += [_test_record(names, test) for test in verdict.findings]
        if verdict.run.facts["is_baseline"]:
            of_baselines.append(row)
        else:
            of_models.append(row)
            tests += [[*names, t.question, t.comparison, *_test_cells(t)] for t in verdict.findings]
    for a, b, test in paper_tests.between_models(model_names(list(who)), margin):
        names = [f"{who[a][0]} − {who[b][0]}", f"{who[a][1]}, {world_of(a)}"]
        pairs.append([*names, *_test_cells(test)])
        records.append(_test_record(names, test))
    columns = [*_WHO, *paper_tests.QUESTIONS, "on Top-1"]
    sections = [
        Section.of_text("The paper's pattern, on Top-1", columns, of_models),
        Section.of_text("Paired tests", [*_WHO, "question", "comparison", *_ONE_SIDED], tests),
        Section.of_text("Between models", ["models", "experiment", *_TWO_SIDED], pairs),
        Section.of_text("The paper's pattern in the baselines", columns, of_baselines),
    ]
    return sections, records


def _test_cells(test: Comparison) -> list[Cell | str]:
    value, low, high = (f"{x:+.3f}".replace("-", "−") for x in (test.difference.value, *test.ends))
    gap = Cell(value, f"[{low}, {high}]")
    p_values = ["< 0.001" if p < 0.001 else f"{p:.3f}" for p in (test.p_differs, test.p_small)]
    return [gap, *p_values, test.reply]


def _record(who: Sequence[str], question: str, comparison: str, reply: str) -> Record:
    names = {"model": who[0], "experiment": who[1], "question": question, "comparison": comparison}
    numbers = dict.fromkeys(("difference", "low", "high", "p_differs", "p_within_margin"))
    return names | numbers | {"reply": reply}


def _numbers(figure: _Figure) -> Record:
    """As a difference from its level, so that the column has one meaning."""
    score = figure.score
    value, low, high = (
        (end or 0.0) - figure.level for end in (score["value"], score["low"], score["high"])
    )
    numbers: Record = {"difference": value, "measure": "pair_accuracy"}
    return numbers | {"low": low, "high": high} if figure.has_interval else numbers


def _test_record(who: Sequence[str], test: Comparison) -> Record:
    return _record(who, test.question, test.comparison, test.reply) | {
        "difference": test.difference.value,
        "low": test.ends[0],
        "high": test.ends[1],
        "p_differs": test.p_differs,
        "p_within_margin": test.p_small,
        "measure": "top1",
    }
