"""A scorecard as one table, which fits a page, and the same beside the published scores."""

import itertools
from collections.abc import Sequence

from grounding.report.findings.frame import frame_of, own_scores
from grounding.report.findings.named import NamedFinding
from grounding.report.scorecard.grid import (
    QUESTIONS,
    Property,
    Scorecard,
    is_corrected,
    property_of,
)
from grounding.report.scorecard.marks import (
    MARKS,
    legend,
    marked,
    measures,
    on_used_alone,
    short,
    short_ends,
)
from grounding.report.scorecard.references import Reference, by_model
from grounding.report.tables.printed import Cell, PrintedTable, Section
from grounding.runs.findings import CANNOT_TELL, ENCODED, EXPRESSED, USED
from grounding.runs.grouping import group_by
from grounding.runs.options import Record
from grounding.runs.verdicts import limits, reason, sentence_of
from grounding.text.numbers import MISSING
from grounding.text.sentences import say

_MOST_WITH_INTERVALS = 2  # Models. More leave no room on a page.
_SHORT = {ENCODED: "enc.", EXPRESSED: "exp.", USED: "used"}
_OF_THE_FRAME = ["reply", "settings", "run", "reason", "caveats"]
_COLUMNS = [
    "model", "property", "question", "value", "low", "high", "n", "reply", "family", "measure",
    "ceiling", "settings", "run", "reason", "caveats", "corrected", "beats_embeddings",
    "r2", "r2_low", "r2_high",
]  # fmt: skip

_Columns = dict[tuple[str, str], list[Cell]]  # Each one's cells, by its group and its name.


def scorecard_table(title: str, card: Scorecard) -> PrintedTable:
    """A row for each property. The records have a row for each cell, with its interval."""
    ceilings = [_ceiling(card, row) for row in card.rows]
    columns = {("", "ceiling"): list(map(Cell, ceilings))} if set(ceilings) != {MISSING} else {}
    has_room = len(card.models) <= _MOST_WITH_INTERVALS
    blanks = [sentence for model in card.models for sentence in card.blanks_of(model)]
    notes = [
        legend(card),
        say("report.scorecard.intervals" if has_room else "report.scorecard.no_intervals"),
        *measures(card),
        *([say("report.scorecard.ceiling")] if columns else []),
        *on_used_alone(card),
        say("report.scorecard.correction"),
    ]
    log = [*blanks, *_reasons(card)]
    section = _section(card, columns | _own_columns(card, with_intervals=has_room))
    return PrintedTable(title, [section], notes, records_of(card), log, is_one_page=True)


def references_table(title: str, card: Scorecard, references: Sequence[Reference]) -> PrintedTable:
    """The card's own columns, and then the published ones. The records hold only the latter."""
    columns = _own_columns(card, with_intervals=False)
    for label, own in by_model(references).items():
        cells = {(each.row, each.question): marked(each) for each in own}
        for question in (q for q in QUESTIONS if any(each.question == q for each in own)):
            columns[label, question] = [
                Cell(cells.get((row, question), MISSING)) for row in card.rows
            ]
    notes = [legend(card, references), say("report.references.note"), *measures(card)]
    notes.append(say("report.scorecard.no_intervals"))
    records = [{**each.record, **each.score} for each in references]
    return PrintedTable(title, [_section(card, columns)], notes, records, is_one_page=True)


def records_of(card: Scorecard) -> list[Record]:
    """A record for each finding, and for each cell that has none."""
    scores = own_scores(frame_of(card.findings))
    scores["caveats"] = scores["limits"].map(" ".join)
    said = dict(zip(map(id, card.findings), scores[_OF_THE_FRAME].to_dict("records"), strict=True))
    records = []
    for row, model, question in itertools.product(card.rows, card.models, card.questions):
        cell = [said[id(each)] | _figures(each) for each in card.cell(row, model, question)]
        if not cell and row.is_property and question in QUESTIONS:
            cell = [card.blank(row, model, question)._asdict()]
        names = {"model": model, "property": card.name_of(row), "question": question}
        blank = dict.fromkeys(_COLUMNS) | names | {"family": row.family}
        records += [blank | each for each in cell]
    return records


def _figures(finding: NamedFinding) -> Record:
    size = finding.size
    figures = {**size.score, "measure": size.measure, "ceiling": size.ceiling}
    figures |= {"corrected": is_corrected(finding), "beats_embeddings": size.beats_embeddings}
    if finding.question == ENCODED and size.is_on_scale:
        r2 = finding.score
        figures |= {"r2": r2["value"], "r2_low": r2["low"], "r2_high": r2["high"]}
    return figures


def _reasons(card: Scorecard) -> list[str]:
    """Why a cell is undecided, and what qualifies any other. Cells that agree share a line."""
    groups = group_by(card.findings, lambda f: (f.label, f.asked, _grounds(f)))
    return [
        say(
            "report.scorecard.reason",
            model=model, asked=asked, grounds=grounds,
            properties=[card.heading_of(property_of(finding)) for finding in findings],
        )
        for (model, asked, grounds), findings in groups.items()
        if grounds
    ]  # fmt: skip


def _grounds(finding: NamedFinding) -> str:
    if finding.reply != CANNOT_TELL:
        return " ".join(limits(finding))
    caveats = (sentence_of(caveat, finding) for caveat in finding.standing_caveats)
    return " ".join(dict.fromkeys(filter(None, [reason(finding), *caveats])))


def _own_columns(card: Scorecard, with_intervals: bool) -> _Columns:
    """A question that a model has no finding on gets no column."""

    def cell(row: Property, model: str, question: str) -> Cell:
        if not (findings := card.cell(row, model, question)):
            return Cell(MARKS[card.blank(row, model, question).reply])
        ends = (short_ends(finding.size.score) for finding in findings if with_intervals)
        return Cell(" ".join(map(marked, findings)), " ".join(filter(None, ends)))

    return {
        (model, question): [cell(row, model, question) for row in card.rows]
        for model in card.models
        for question in card.questions_of(model)
    }


def _section(card: Scorecard, columns: _Columns) -> Section:
    families = [row.family if row == card.families[row.family][0] else "" for row in card.rows]
    names = {
        ("", "family"): list(map(Cell, families)),
        ("", "property"): [Cell(row.heading) for row in card.rows],
    }
    groups, headings = zip(*names | columns, strict=True)
    rows = list(map(list, zip(*(names | columns).values(), strict=True)))
    return Section("", [_SHORT.get(name, name) for name in headings], rows, groups, labels=2)


def _ceiling(card: Scorecard, row: Property) -> str:
    """On the scale of a correlation."""
    cells = (f for model in card.models for q in QUESTIONS for f in card.cell(row, model, q))
    known = (finding.size.ceiling for finding in cells if finding.size.is_on_scale)
    return short(next(filter(None, known), None)) or MISSING
