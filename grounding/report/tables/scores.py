"""Findings as tables: scores beside their baselines, and every study's verdicts side by side."""

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from grounding.report.findings.frame import frame_of, limits_in, own_scores
from grounding.report.findings.named import NamedFinding, are_comparable
from grounding.report.tables.printed import Cell, PrintedTable, Section
from grounding.runs.grouping import group_by
from grounding.text.lists import with_variant
from grounding.text.numbers import MISSING, ends, p_value, printed
from grounding.text.sentences import say

if TYPE_CHECKING:
    from pandas import DataFrame, Series

_Row = Mapping[str, Any]
_Columns = Mapping[str, Callable[[_Row], Cell | str | None]]  # What each column shows of a row.

_LABELS: _Columns = {
    "property": lambda row: row["property"],
    "model": lambda row: row["label"],
    "reply": lambda row: row["reply"] if row["is_main"] else None,
}
_SCORE: _Columns = {"score": lambda row: _with_ends(row), "n": lambda row: f"{row['n']:,}"}
_TEST: _Columns = {
    "above chance?": lambda row: (
        row["check"] and with_variant(row["check"], "" if row["p"] is None else p_value(row["p"]))
    )
}
_LEAD: _Columns = {
    "score": lambda row: printed(row["value"]),
    "lead": lambda row: row["lead"] and _with_ends(row["lead"]),
    "beaten?": lambda row: row["check"],
}


def score_table(title: str, findings: Sequence[NamedFinding], brief: bool = False) -> PrintedTable:
    """A section for each measure, and a row for each finding. A brief one has the main ones."""
    findings = [finding for finding in findings if finding.is_main or not brief]
    frame = frame_of(findings)
    sections = [
        _section(f"{asked} {measure}", rows, brief)
        for (asked, measure), rows in frame.groupby(["asked", "measure"], sort=False)
    ]
    notes = [say("report.rule", margins=sorted(set(frame["margin"])))]
    if any(check.is_needed for finding in findings for check in finding.other_checks):
        notes.append(say("report.other_checks"))
    runs = {finding.run: finding for finding in findings}
    records = [
        {"space": finding.space, "model": run.titles.get("model"), "metric": key, **interval}
        | {"label": finding.label, "run": run.path.name}
        for run, finding in runs.items()
        for key, interval in run.metrics.items()
    ]
    # Under a brief table, the verdicts on whole spaces follow in full.
    limits = limits_in(frame[frame["axis"] != ""] if brief else frame)
    return PrintedTable(
        title,
        sections,
        [*notes, *_unlike_samples(findings), *limits],
        records,
        log=_run_notes(list(runs.values())),
        caption="" if brief else say("report.scores_caption"),
    )


def side_by_side(title: str, findings: Sequence[NamedFinding]) -> PrintedTable:
    """A row of verdicts for each space and model, and then the sentences behind them."""
    own = own_scores(frame_of([each for each in findings if each.is_main and each.reply]))
    own["space"] = list(map(with_variant, own["space"], own["axis"]))
    own["question"] = [f"{q[0].upper()}{q[1:].removesuffix('?')}?" for q in own["question"]]
    cell = ["space", "model", "question"]
    # Where a question was asked more than once, each verdict says which time it is.
    times = (
        ", ".join(filter(None, said)) for said in zip(own["setting"], own["variant"], strict=True)
    )
    is_repeated = own.duplicated(cell, keep=False)
    which = [f"{t}: " if t and again else "" for t, again in zip(times, is_repeated, strict=True)]
    own["reply"], own["verdict"] = which + own["reply"], which + own["text"]
    grid = own.pivot_table("reply", cell[:2], "question", "; ".join, sort=False)
    grid = grid.sort_index(axis="columns").fillna("not run").reset_index()
    reasons = grid[cell[:2]].merge(own)[[*cell, "verdict"]]
    parts = {"Replies": grid, "Reasons": reasons}
    sections = [Section.of_text(name, list(part), part.to_numpy()) for name, part in parts.items()]
    return PrintedTable(title, sections)


def _section(heading: str, rows: "DataFrame", brief: bool) -> Section:
    import pandas as pd  # Late: it is slow to import.

    own = own_scores(rows)
    columns = _cells(own, {**_LABELS, **_SCORE, **({} if brief else _TEST)})
    for name, scores in rows[rows["baseline"] != ""].groupby("baseline", sort=False):
        scores = scores.drop_duplicates("finding").set_index("finding")
        has_lead = not brief and scores["lead"].notna().any()
        columns |= (
            _cells(scores, _LEAD, name) if has_lead else _cells(scores, {name: _LEAD["score"]})
        )
    for name, scores in own.groupby("chance_name", sort=False):
        columns |= _cells(scores, {name: lambda row: printed(row["chance"] or None)})
    columns |= _cells(own, {"noise ceiling": lambda row: printed(row["ceiling"])})
    table = pd.DataFrame(columns, index=own.index).dropna(axis="columns", how="all")
    groups, names = zip(*table.columns, strict=True)
    cells = table.map(lambda cell: cell if isinstance(cell, Cell) else Cell(MISSING))
    labels = sum(name in _LABELS for name in names)
    return Section(heading, names, cells.to_numpy().tolist(), groups if any(groups) else (), labels)


def _cells(
    rows: "DataFrame", columns: _Columns, group: str = ""
) -> dict[tuple[str, str], "Series"]:
    """Each column's cells, by its group and its name. An empty cell is None."""

    def cell(shown: Cell | str | None) -> Cell | None:
        made = shown if isinstance(shown, Cell) else Cell(shown or MISSING)
        return None if made.text == MISSING else made

    return {
        (group, name): rows.apply(show, axis="columns").map(cell, na_action="ignore")
        for name, show in columns.items()
    }


def _with_ends(interval: _Row) -> Cell:
    return Cell(printed(interval["value"]), ends(interval))


def _unlike_samples(findings: Sequence[NamedFinding]) -> list[str]:
    compared = group_by(findings, lambda f: (f.space, f.setting, f.variant, f.question, f.measure))
    unlike = (space for (space, *_), same in compared.items() if not are_comparable(same))
    return [f"{space}: {say('report.other_concepts')}" for space in dict.fromkeys(unlike)]


def _run_notes(findings: Sequence[NamedFinding]) -> list[str]:
    """A note that holds for all of a space's runs names no model."""
    log = []
    for space, group in group_by(findings, lambda finding: finding.space).items():
        for finding in group:
            for note in finding.run.facts["notes"]:
                is_shared = all(note in other.run.facts["notes"] for other in group)
                log.append(f"{space}: {note}" if is_shared else f"{space}, {finding.label}: {note}")
    return list(dict.fromkeys(log))
