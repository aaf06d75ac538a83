"""The closing tables of mapping runs, for the terminal."""

from collections.abc import Mapping, Sequence
from functools import partial

from grounding.report.tables.printed import PrintedTable, Section
from grounding.runs.folder import Run
from grounding.runs.grouping import group_by
from grounding.runs.statistics import Interval
from grounding.studies.mapping.report import published
from grounding.studies.mapping.report.agreement import disagreements
from grounding.studies.mapping.report.metric_names import distance_scale, extra_metrics
from grounding.studies.mapping.report.naming import (
    answerer_names,
    experiment_titles,
    on_intervals,
    world_title,
)
from grounding.text.lists import with_variant
from grounding.text.numbers import MISSING, bounds, number

_NAMING_METRICS = ("pair_accuracy", "top1", "exact_top1", "top3", "distance")
_LOCATING_METRICS = ("pair_accuracy", "error", "parsed")

_section = partial(Section.of_text, labels=1)


def run_table(run: Run) -> PrintedTable:
    """Every metric of one run, with its baselines and folds."""
    facts, rows, errata = run.facts, [], {}
    for key, interval in run.metrics.items():
        figure = published.for_run(run, key)
        if interval["value"] is not None:
            value = number(interval["value"], key)
            name = with_variant(key, distance_scale([run], key))
            rows.append([name, value, bounds(interval, key), interval["n"], _paper(figure, "*")])
            if figure and figure.erratum:
                errata[figure.erratum] = f"* {figure.erratum}"
    heading = f"{run.titles['model']}: {_headings([run])[run]}, {run.titles['decoding']} decoding"
    sections = [_section(heading, ["metric", "value", "95% interval", "n", "paper"], rows)]
    baselines = {name: dict(scores) for name, scores in facts["baselines"].items()}
    for name, interval in facts["pair_baselines"].items():
        baselines.setdefault(name, {})["pair_accuracy"] = interval
    if baselines:
        keys = ["pair_accuracy", *next(iter(facts["baselines"].values()), ())]
        rows = [
            [name, *(_value(scores, key) for key in keys)] for name, scores in baselines.items()
        ]
        levels = {"pair_accuracy": number(0.5), "top1": number(facts["chance"])}
        chance = ["chance", *(levels.get(key, "") for key in keys)]
        sections.append(_section("", ["with no language", *keys], [chance, *rows]))
    if len(folds := facts["folds"]) > 1:
        columns, keys = ["fold", "examples", "queries"], list(folds[0]["metrics"])
        rows = [
            [*map(fold.get, columns), *(number(fold["metrics"][key]["value"]) for key in keys)]
            for fold in folds
        ]
        sections.append(_section("", columns + keys, rows))
    counts = f"{facts['computed']} queries computed, {facts['cached']} from the cache."
    notes = [*errata.values(), on_intervals(run), *facts["notes"], counts]
    return PrintedTable("", sections, notes)


def sweep_table(runs: Sequence[Run]) -> PrintedTable:
    """A section for each experiment, with a row for each run."""
    sections, names, headings = [], answerer_names(runs), _headings(runs)
    for heading, group in group_by(runs, headings.__getitem__).items():
        rows = [{"model": names[run]} | _sweep_row(run, group) for run in group]
        sections.append(_section(heading, list(rows[0]), [list(row.values()) for row in rows]))
    notes = (n for run in runs for n in [on_intervals(run), *run.facts["notes"]])
    return PrintedTable("", sections, [*dict.fromkeys(notes), *disagreements(runs)])


def _headings(runs: Sequence[Run]) -> dict[Run, str]:
    return {run: f"{title}, {world_title(run)}" for run, title in experiment_titles(runs).items()}


def _sweep_row(run: Run, group: Sequence[Run]) -> dict[str, str]:
    row = {}
    is_locating = "task" in run.facts["settings"]
    usual = _LOCATING_METRICS if is_locating else _NAMING_METRICS
    for place, key in enumerate([*usual, *extra_metrics(group)]):
        ends = bounds(run.metrics[key], key) if place < 2 and key in run.metrics else ""
        scale = distance_scale(group, key) if run.facts["axes"] else ""
        row[with_variant(key, scale)] = f"{_value(run.metrics, key)} {ends}".strip()
    if not is_locating:
        baselines = {name: s["top1"]["value"] or 0.0 for name, s in run.facts["baselines"].items()}
        best = max(baselines, key=baselines.__getitem__, default=None)
        row["paper's top1"] = _paper(published.for_run(run, "top1"), " (erratum)")
        row["best baseline's top1"] = f"{best} {number(baselines[best])}" if best else ""
    return row


def _value(metrics: Mapping[str, Interval], key: str) -> str:
    return number(metrics[key]["value"], key) if key in metrics else MISSING


def _paper(figure: published.Published | None, mark: str) -> str:
    return "" if figure is None else figure.value + (mark if figure.erratum else "")
