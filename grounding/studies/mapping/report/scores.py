"""Tables of scores: a row for each model, and a column for each domain and world."""

import itertools
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from grounding.report.tables.printed import Cell, PrintedTable, Section
from grounding.runs.folder import Run
from grounding.runs.grouping import group_by
from grounding.studies.mapping.report import published
from grounding.studies.mapping.report.agreement import disagreements
from grounding.studies.mapping.report.grouping import examples_kept
from grounding.studies.mapping.report.layout import Column, Layout, Row
from grounding.studies.mapping.report.metric_names import (
    distance_scale,
    metric_name,
    share_penalised,
)
from grounding.studies.mapping.report.naming import on_intervals
from grounding.studies.mapping.report.wordings import over_wordings
from grounding.text.lists import with_variant
from grounding.text.numbers import MISSING, bounds, number

PENALTY = (
    "An answer that is no label has no place in the space, so its distance counts as the penalty."
)
_SETTINGS = "A row or a column names the settings that set it apart. Usual values may go unnamed."

Grid = dict[tuple[Row, Column], Cell]


def score_table(
    title: str,
    runs: Sequence[Run],
    metrics: Sequence[str],
    paper: str | None,
    compact: bool = False,
) -> PrintedTable:
    """A section for each metric.

    Args:
        paper: The paper's table, whose rows and columns appear whether they were run or not.
        compact: If there is only one model, give one section with a row for each metric.
    """
    layout = Layout(runs, [figure for figure in published.figures() if figure.table == paper])
    is_any_cut, is_all_cut = any(run.is_cut for run in runs), all(run.is_cut for run in runs)
    errata: dict[str, str] = {}
    grids: dict[str, Grid] = {}
    records = []
    for metric in metrics:
        grid: Grid = {}
        for row, column in itertools.product(layout.rows, layout.columns):
            run = layout.cells.get((row, column))
            figure = _published(run, row, column, metric, paper)
            grid[row, column] = _cell(run, metric, figure, errata, marks_cut=not is_all_cut)
            settings = layout.settings[run] if run else ""
            records.append(_record(row.model, settings, column, metric, run, figure))
        if any(cell.text != MISSING for cell in grid.values()):
            grids[metric] = grid
    by_metric = compact and len(layout.rows) == 1
    if by_metric:
        sections = [_of_one_model(layout, grids)] if grids else []
    else:
        sections = [_of_one_metric(layout, metric, grid) for metric, grid in grids.items()]
    has_gaps = any(cell.text == MISSING for each in sections for row in each.rows for cell in row)
    applies = {
        f"A dash ({MISSING}) was not run, or has no such score.": has_gaps,
        "The paper's figure is in parentheses.": any(record["paper"] for record in records),
        **{f"{mark} Erratum in the paper: {erratum}": True for erratum, mark in errata.items()},
        PENALTY: any(record["penalty"] for record in records),
        **{on_intervals(run): True for run in runs},
        f"(cut) Only a sample of the queries: {_limits(runs)}.": is_any_cut and not is_all_cut,
        _SETTINGS: any(record["settings"] for record in records),
    }
    notes = [note for note in applies if applies[note]] + _run_notes(runs)
    sections += over_wordings(runs, metrics)
    kinds = dict.fromkeys("baselines" if run.facts["is_baseline"] else "models" for run in runs)
    rows = "metrics" if by_metric else " and ".join(sorted(kinds, reverse=True))
    caption = f"Rows are {rows}, and columns are worlds. Brackets hold 95% intervals."
    if is_all_cut:
        caption += f" Every run was cut to a sample of its queries ({_limits(runs)})."
    return PrintedTable(title, sections, notes, records, _log(runs), caption)


def every_score(title: str, runs: Sequence[Run]) -> PrintedTable:
    """A table of all the metrics that the runs have."""
    metrics = list(dict.fromkeys(key for run in runs for key in run.metrics))
    return score_table(title, runs, metrics, None, compact=True)


def _of_one_metric(layout: Layout, metric: str, grid: Grid) -> Section:
    filled = [place for place, cell in grid.items() if cell.text != MISSING or cell.paper]
    rows = [row for row in layout.rows if any(row == place[0] for place in filled)]
    columns = [column for column in layout.columns if any(column == place[1] for place in filled)]
    return Section(
        metric_name(metric),
        ["model", *map(layout.heading, columns)],
        [[Cell(row.name), *(grid[row, column] for column in columns)] for row in rows],
        ["", *(layout.group(column, _unit(layout, column, metric)) for column in columns)],
    )


def _of_one_model(layout: Layout, grids: Mapping[str, Grid]) -> Section:
    (row,), lines = layout.rows, []
    for metric, grid in grids.items():
        # Distances in different units do not share a row.
        units = group_by(layout.columns, partial(_unit, layout, metric=metric))
        for unit, own in units.items():
            cells = [grid[row, column] if column in own else Cell("") for column in layout.columns]
            if any(cell.text not in (MISSING, "") for cell in cells):
                lines.append([Cell(with_variant(metric_name(metric), unit)), *cells])
    columns, groups = map(layout.heading, layout.columns), map(layout.group, layout.columns)
    return Section(row.name, ["metric", *columns], lines, ["", *groups])


def _unit(layout: Layout, column: Column, metric: str) -> str:
    runs = layout.of_space.get(column.space)
    return distance_scale(runs, metric) if runs else ""


def _published(
    run: Run | None, row: Row, column: Column, metric: str, paper: str | None
) -> published.Published | None:
    """A table of the paper has all its figures, and another only those of the same experiment."""
    is_shown = paper is not None and not (run and _is_reworded(run))
    if is_shown or (run and published.for_run(run, metric)):
        return published.lookup(*column, row.model, metric, paper)
    return None


def _limits(runs: Sequence[Run]) -> str:
    limits = sorted({run.config["limit"] for run in runs if run.is_cut})
    return f"limit={', '.join(map(str, limits))}"


def _run_notes(runs: Sequence[Run]) -> list[str]:
    notes = disagreements(runs)
    if any(map(examples_kept, runs)):
        notes = ["A model with fewer examples than the others had no room for the rest.", *notes]
    for run in (run for run in runs if not _is_from_file(run)):
        notes += [f"{run.titles['domain']}: {note}" for note in run.facts["domain_notes"]]
    return list(dict.fromkeys(notes))


def _log(runs: Sequence[Run]) -> list[str]:
    """How files were read, and what was said of each model. Models with one note share it."""
    said = [
        (r.titles["domain"], n) for r in runs if _is_from_file(r) for n in r.facts["domain_notes"]
    ]
    said += [(run.titles["model"], note) for run in runs for note in run.facts["model_notes"]]
    by_note = group_by(dict.fromkeys(said), lambda pair: pair[1])
    return [f"{', '.join(who for who, _ in pairs)}: {note}" for note, pairs in by_note.items()]


def _is_from_file(run: Run) -> bool:
    return "path" in run.facts["settings"]["domain"]


def _is_reworded(run: Run) -> bool:
    return bool(run.facts["settings"].keys() & {"task", "wording"})


def _cell(
    run: Run | None,
    metric: str,
    figure: published.Published | None,
    errata: dict[str, str],
    marks_cut: bool,
) -> Cell:
    paper = figure.value if figure else ""
    if figure and figure.erratum:
        paper += errata.setdefault(figure.erratum, f"†{len(errata) + 1}")
    interval = run.metrics.get(metric) if run else None
    if run is None or interval is None or interval["value"] is None:
        return Cell(MISSING, paper=paper)
    marks = ["cut" if run.is_cut and marks_cut else "", examples_kept(run)]
    if metric == "distance" and (share := share_penalised(run)):
        marks.append(f"{share:.0%} penalised" if share >= 0.01 else "under 1% penalised")
    beside = with_variant(bounds(interval, metric), *marks).strip()
    return Cell(number(interval["value"], metric), beside, paper)


def _record(
    model: str,
    settings: str,
    column: Column,
    metric: str,
    run: Run | None,
    figure: published.Published | None,
) -> dict[str, Any]:
    empty = dict.fromkeys(("value", "low", "high", "n"))
    return {
        "model": model,
        "settings": settings,
        **dict(zip(("domain", "split", "world_transform"), column, strict=True)),
        "metric": metric,
        **(run.metrics.get(metric, empty) if run else empty),
        "paper": figure and figure.value,
        "erratum": figure and figure.erratum,
        "limit": run.config["limit"] if run and run.is_cut else None,
        "run": run and run.path.name,
        "examples": run and run.facts["examples"],
        "unit": run and distance_scale([run], metric).partition(",")[0],
        "penalty": run.facts.get("distance_penalty") if run and metric == "distance" else None,
    }
