"""A scorecard as one table, which fits a page, and the same beside the published scores."""

import itertools
from collections.abc import Sequence

from grounding.report.findings.frame import frame_of, limits_in, own_scores
from grounding.report.findings.named import NamedFinding
from grounding.report.scorecard.grid import QUESTIONS, Property, Scorecard, is_corrected
from grounding.report.scorecard.marks import cell_text, legend, marked, measures, short
from grounding.report.scorecard.references import Reference, by_model
from grounding.report.tables.printed import Cell, PrintedTable, Section
from grounding.runs.findings import ENCODED, EXPRESSED, USED
from grounding.runs.options import Record
from grounding.text.numbers import MISSING
from grounding.text.sentences import say

_SHORT = {ENCODED: "enc.", EXPRESSED: "exp.", USED: "used"}
_OF_THE_FRAME = ["reply", "settings", "run", "reason", "caveats"]
_COLUMNS = [
    "model", "property", "question", "value", "low", "high", "n", "reply", "family", "measure",
    "ceiling", "settings", "run", "reason", "caveats", "corrected", "beats_embeddings",
    "r2", "r2_low", "r2_high",
]  # fmt: skip

_Columns = dict[tuple[str, str], list[str]]  # Each one's cells, by its group and its name.


def scorecard_table(title: str, card: Scorecard) -> PrintedTable:
    """A row for each property. The records have a row for each cell, with its interval."""
    ceilings = [_ceiling(card, row) for row in card.rows]
    columns = {("", "ceiling"): ceilings} if set(ceilings) != {MISSING} else {}
    blanks = [sentence for model in card.models for sentence in card.blanks_of(model)]
    notes = [legend(card), *measures(card), say("report.scorecard.correction")]
    log = [*blanks, *limits_in(frame_of(card.findings))]
    section = _section(card, columns | _own_columns(card))
    return PrintedTable(title, [section], notes, records_of(card), log, is_one_page=True)


def references_table(title: str, card: Scorecard, references: Sequence[Reference]) -> PrintedTable:
    """The card's own columns, and then the published ones. The records hold only the latter."""
    columns = _own_columns(card)
    for label, own in by_model(references).items():
        cells = {(each.row, each.question): marked(each) for each in own}
        for question in (q for q in QUESTIONS if any(each.question == q for each in own)):
            columns[label, question] = [cells.get((row, question), MISSING) for row in card.rows]
    notes = [legend(card, references), say("report.references.note"), *measures(card)]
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


def _own_columns(card: Scorecard) -> _Columns:
    """A question that a model has no finding on gets no column."""
    return {
        (model, question): [cell_text(card, row, model, question) for row in card.rows]
        for model in card.models
        for question in card.questions_of(model)
    }


def _section(card: Scorecard, columns: _Columns) -> Section:
    families = [row.family if row == card.families[row.family][0] else "" for row in card.rows]
    names = {("", "family"): families, ("", "property"): [row.heading for row in card.rows]}
    groups, headings = zip(*names | columns, strict=True)
    rows = [list(map(Cell, texts)) for texts in zip(*(names | columns).values(), strict=True)]
    return Section("", [_SHORT.get(name, name) for name in headings], rows, groups, labels=2)


def _ceiling(card: Scorecard, row: Property) -> str:
    """On the scale of a correlation."""
    cells = (f for model in card.models for q in QUESTIONS for f in card.cell(row, model, q))
    known = (finding.size.ceiling for finding in cells if finding.size.is_on_scale)
    return short(next(filter(None, known), None)) or MISSING
