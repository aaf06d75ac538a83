"""A scorecard as one table, which fits a page."""

import itertools
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from grounding.report.findings.frame import frame_of, limits_in, own_scores
from grounding.report.findings.named import NamedFinding
from grounding.report.scorecard.grid import NOT_RUN, Property, Scorecard
from grounding.report.scorecard.refusals import CANNOT_BE_ASKED, TOO_LITTLE_DATA
from grounding.report.tables.printed import Cell, PrintedTable, Section
from grounding.runs.findings import (
    CANNOT_TELL,
    DOES_NOT_APPLY,
    ENCODED,
    EXPRESSED,
    NEGLIGIBLE,
    NO,
    USED,
    YES,
    Finding,
)
from grounding.runs.grouping import group_by
from grounding.runs.options import Record
from grounding.text.lists import counted
from grounding.text.numbers import MISSING
from grounding.text.sentences import say

if TYPE_CHECKING:
    from pandas import DataFrame

MARKS: dict[str | None, str] = {
    YES: "●",
    NEGLIGIBLE: "~",
    NO: "○",
    CANNOT_TELL: "?",
    DOES_NOT_APPLY: "n/a",
    CANNOT_BE_ASKED: "×",
    TOO_LITTLE_DATA: "few",
    NOT_RUN: MISSING,
}
SHORT = {ENCODED: "enc.", EXPRESSED: "exp.", USED: "used"}
_COLUMNS = [
    "value", "low", "high", "n", "reply", "measure", "ceiling", "settings", "run",
    "reason", "caveats",
]  # fmt: skip


def scorecard_table(title: str, card: Scorecard) -> PrintedTable:
    """A row for each property. The records have a row for each cell, with its interval."""
    rows, columns = card.rows, card.columns(card.rows)
    ceilings = {q: [_ceiling(card, row, q) for row in rows] for _, q in columns}
    ceilings = {q: cells for q, cells in ceilings.items() if set(cells) != {MISSING}}
    lines = []
    for place, row in enumerate(rows):
        family = row.family if row == card.families[row.family][0] else ""
        cells = [cell_text(card, row, *column) for column in columns]
        texts = [family, row.heading, *(each[place] for each in ceilings.values()), *cells]
        lines.append(list(map(Cell, texts)))
    headings = [*(("ceiling", question) for question in ceilings), *columns]
    section = Section(
        "",
        ["family", "property", *(SHORT.get(question, question) for _, question in headings)],
        lines,
        ["", "", *(group for group, _ in headings)],
        labels=2,
    )
    frame = frame_of(card.findings)
    notes = [legend(card), *measures(card), say("report.scorecard.correction")]
    records = _records(card, own_scores(frame))
    return PrintedTable(title, [section], notes, records, limits_in(frame), is_one_page=True)


def counts_table(card: Scorecard) -> PrintedTable:
    """For the terminal: how many properties of each family get a yes, and then the verdict."""
    rows = []
    for (model, question), own in group_by(card.findings, lambda f: (f.model, f.question)).items():
        cells = [
            [finding for row in family for finding in card.cell(row, model, question)]
            for family in card.families.values()
        ]
        unknown = sum(finding.reply == CANNOT_TELL for finding in own)
        rows.append([model, question, *map(_yeses, cells), unknown])
    rows.sort(key=lambda row: card.models.index(str(row[0])))
    columns = ["model", "question", *card.families, CANNOT_TELL]
    return PrintedTable("", [Section.of_text("Properties with a yes", columns, rows, labels=2)])


def cell_text(card: Scorecard, row: Property, model: str, question: str) -> str:
    """A cell's scores, each with the mark of its reply, or the mark of why it has none."""
    scores = map(marked, card.cell(row, model, question))
    return " ".join(scores) or MARKS[card.gap(row, model, question)]


def marked(finding: Finding) -> str:
    """Its score, and the mark of its verdict."""
    return short(finding.score["value"]) + MARKS.get(finding.reply, "")


def short(value: float | None) -> str:
    """A score to two decimals, with no 0 before the point."""
    text = "" if value is None else f"{value:z.2f}"
    return text.replace("-0.", "-.").removeprefix("0").replace("-", "−")


def legend(card: Scorecard) -> str:
    """What the marks mean, for those that the card has."""
    cells = itertools.product(card.rows, card.columns(card.rows))
    gaps = {card.gap(row, *column) for row, column in cells if not card.cell(row, *column)}
    given = {YES, NO, CANNOT_TELL, *gaps, *(finding.reply for finding in card.findings)}
    return (
        "; ".join(f"{mark} {meaning}" for meaning, mark in MARKS.items() if meaning in given) + "."
    )


def measures(card: Scorecard) -> list[str]:
    """What each of the three questions' scores is, and on how many concepts."""
    sentences = []
    scored = (finding for finding in card.findings if finding.score["n"])
    for question, findings in group_by(scored, lambda finding: finding.question).items():
        if question in SHORT:
            names = list(dict.fromkeys(finding.measure for finding in findings))
            figures = {"question": question, "measures": names, "sizes": sizes(findings)}
            sentences.append(say("report.scorecard.measures", **figures))
    return sentences


def sizes(findings: Iterable[Finding]) -> str:
    """What some scores were counted over, as "63 to 64 concepts"."""
    by_units = group_by((f for f in findings if f.score["n"]), lambda f: f.units).items()
    return " or ".join(counted((f.score["n"] for f in own), what, what) for what, own in by_units)


def _ceiling(card: Scorecard, row: Property, question: str) -> str:
    known = (f.ceiling for model in card.models for f in card.cell(row, model, question))
    return short(next(filter(None, known), None)) or MISSING


def _yeses(findings: Sequence[NamedFinding]) -> str:
    return f"{sum(f.reply == YES for f in findings)} of {len(findings)}" if findings else MISSING


def _records(card: Scorecard, scores: "DataFrame") -> list[Record]:
    """A record for each finding, and for each cell that has none."""
    scores["caveats"] = scores["limits"].map(" ".join)
    of_finding = dict(zip(map(id, card.findings), scores[_COLUMNS].to_dict("records"), strict=True))
    records = []
    for row, (model, question) in itertools.product(card.rows, card.columns(card.rows)):
        names = {"model": model, "property": card.name_of(row), "question": question}
        gap = dict.fromkeys(_COLUMNS[:4]) | {"reply": card.gap(row, model, question)}
        cell = [of_finding[id(finding)] for finding in card.cell(row, model, question)]
        records += [names | gap | {"family": row.family} | each for each in cell or [{}]]
    return records
