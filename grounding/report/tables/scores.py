"""Findings as tables: scores beside their baselines, and every study's replies side by side."""

from collections.abc import Sequence

from grounding.report.findings.named import NamedFinding, are_comparable, verdict
from grounding.report.tables.printed import Cell, PrintedTable, Section
from grounding.runs.findings import BaselineScore
from grounding.runs.grouping import group_by
from grounding.runs.options import Record
from grounding.runs.statistics import Interval
from grounding.text.lists import with_variant
from grounding.text.numbers import MISSING, ends, p_value, printed

_Row = dict[tuple[str, str], Cell]  # By the group and the name of each column.

OTHER_CONCEPTS = "These models were scored on different concepts, so they cannot be ranked."
_OTHER_TESTS = "A reply also rests on other tests, which can give a no. Its verdict has them."


def score_table(title: str, findings: Sequence[NamedFinding], brief: bool = False) -> PrintedTable:
    """A section for each measure, and a row for each finding. A brief one has the main ones."""
    findings = [finding for finding in findings if finding.is_main or not brief]
    by_measure = group_by(findings, lambda finding: (finding.asked, finding.measure))
    sections = [
        _section(f"{asked} {measure}", [_row(finding, brief) for finding in group])
        for (asked, measure), group in by_measure.items()
    ]
    margins = " or ".join(sorted({f"{finding.margin:g}" for finding in findings}))
    notes = [
        "Brackets hold 95% intervals. A yes needs the whole interval above chance, or above 0 for "
        f"a lead over a baseline. A no needs it all below that plus the margin of {margins}.",
        *([_OTHER_TESTS] if any(finding.conditions for finding in findings) else []),
        *_unlike_samples(findings),
    ]
    runs = {finding.run: finding for finding in findings}
    records = [
        {"space": finding.space, "model": run.titles.get("model"), "metric": key, **interval}
        | {"label": finding.label, "run": run.path.name}
        for run, finding in runs.items()
        for key, interval in run.metrics.items()
    ]
    caption = "" if brief else "Rows are models, and each group of columns is a baseline."
    return PrintedTable(title, sections, notes, records, _log(list(runs.values())), caption)


def side_by_side(title: str, findings: Sequence[NamedFinding]) -> PrintedTable:
    """A row of replies for each space and model, and then the sentences behind them."""
    main = [finding for finding in findings if finding.is_main and finding.reply]
    questions = sorted({column_of(finding) for finding in main})
    replies, reasons = [], []
    for who, own in group_by(main, lambda f: (with_variant(f.space, f.axis), f.model)).items():
        asked = group_by(own, column_of)
        replies.append([*who, *(_replies(asked.get(question, [])) for question in questions)])
        reasons += [[*who, column_of(f), _which(f, asked[column_of(f)]) + verdict(f)] for f in own]
    sections = [
        Section.of_text("Replies", ["space", "model", *questions], replies),
        Section.of_text("Reasons", ["space", "model", "question", "verdict"], reasons),
    ]
    return PrintedTable(title, sections)


def finding_record(finding: NamedFinding) -> Record:
    """A finding as a row of plain values."""
    return {
        "property": finding.subject,
        "axis": finding.axis or None,
        "question": finding.question,
        "measure": finding.measure,
        **finding.score,
        "ceiling": finding.ceiling,
        "reply": finding.reply,
        "text": verdict(finding),
    }


def column_of(finding: NamedFinding) -> str:
    """Its question as a heading, such as "Encoded?"."""
    return f"{finding.question[0].upper()}{finding.question[1:].removesuffix('?')}?"


def _replies(findings: Sequence[NamedFinding]) -> str:
    return "; ".join(f"{_which(f, findings)}{f.reply}" for f in findings) or "not run"


def _which(finding: NamedFinding, among: Sequence[NamedFinding]) -> str:
    """Where a question was asked more than once, each reply says which time it is."""
    said = ", ".join(filter(None, [finding.setting, finding.variant]))
    return f"{said}: " if said and len(among) > 1 else ""


def _row(finding: NamedFinding, brief: bool) -> _Row:
    row = {
        ("", "property"): Cell(finding.subject or MISSING),
        ("", "model"): Cell(finding.label),
        ("", "reply"): Cell((finding.is_main and finding.reply) or MISSING),
        ("", "score"): _with_ends(finding.score),
        ("", "n"): Cell(f"{finding.score['n']:,}"),
    }
    if finding.above_chance and not brief:
        p = "" if finding.p is None else p_value(finding.p)
        row["", "above chance?"] = Cell(with_variant(finding.above_chance, p))
    for baseline in finding.baselines:
        row |= _baseline_cells(finding, baseline, brief)
    if finding.chance:
        row["", finding.chance_name] = Cell(printed(finding.chance))
    if finding.ceiling is not None:
        row["", "noise ceiling"] = Cell(printed(finding.ceiling))
    return row


def _baseline_cells(finding: NamedFinding, baseline: BaselineScore, brief: bool) -> _Row:
    score = Cell(printed(baseline.score["value"]))
    if brief or baseline.lead is None:
        return {("", baseline.name): score}
    return {
        (baseline.name, "score"): score,
        (baseline.name, "lead"): _with_ends(baseline.lead),
        (baseline.name, "beaten?"): Cell(finding.beats(baseline) or MISSING),
    }


def _with_ends(interval: Interval) -> Cell:
    return Cell(printed(interval["value"]), ends(interval))


def _section(heading: str, rows: Sequence[_Row]) -> Section:
    filled = (key for row in rows for key, cell in row.items() if cell.text != MISSING)
    keys = list(dict.fromkeys(filled))
    groups, columns = zip(*keys, strict=True)
    cells = [[row.get(key, Cell(MISSING)) for key in keys] for row in rows]
    labels = sum(column in ("property", "model", "reply") for column in columns)
    return Section(heading, columns, cells, groups if any(groups) else (), labels)


def _unlike_samples(findings: Sequence[NamedFinding]) -> list[str]:
    compared = group_by(findings, lambda finding: (finding.space, finding.setting, finding.variant))
    unlike = (space for (space, *_), same in compared.items() if not are_comparable(same))
    return [f"{space}: {OTHER_CONCEPTS}" for space in dict.fromkeys(unlike)]


def _log(findings: Sequence[NamedFinding]) -> list[str]:
    """The runs' notes. One that holds for all of a space's runs names no model."""
    log = []
    for space, group in group_by(findings, lambda finding: finding.space).items():
        for finding in group:
            for note in finding.run.facts["notes"]:
                is_shared = all(note in other.run.facts["notes"] for other in group)
                log.append(f"{space}: {note}" if is_shared else f"{space}, {finding.label}: {note}")
    return list(dict.fromkeys(log))
