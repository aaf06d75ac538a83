"""Findings as figures: beside their baselines, and over model size or training."""

from collections.abc import Callable, Iterator, Mapping, Sequence

from matplotlib.figure import Figure

from grounding.report.figures.forest import draw_intervals
from grounding.report.figures.intervals import IntervalPlot, Score
from grounding.report.figures.pictures import Picture
from grounding.report.figures.trends import CHANCE, Axis, Panel, Point, draw_trends
from grounding.report.findings.named import NamedFinding
from grounding.report.naming.names import model_variants
from grounding.runs.checkpoints import family_of, last_steps, short_names, size_of, step_of
from grounding.runs.findings import Finding
from grounding.runs.folder import Run
from grounding.runs.grouping import group_by
from grounding.runs.statistics import single
from grounding.text.lists import counted, with_variant

THE_MODEL = "the model"
_MOST_PANELS = 12  # More single properties than this are left to the scorecard's figure.
PLACES: dict[Axis, Callable[[Run], int | None]] = {
    "size": size_of,
    "step": step_of,
    "examples": lambda run: int(run.facts["examples"]),
}
# The title and the caption of a figure over each axis.
TRENDS: dict[Axis, tuple[str, str]] = {
    "size": (
        "Scores by model size",
        "A line joins the models of one family. Models of nearly one size are set slightly apart.",
    ),
    "step": ("Scores over training", "A line joins the checkpoints of one model."),
    "examples": ("Scores by the number of examples", "Each model has a line."),
}


def pictures_of(findings: Sequence[NamedFinding]) -> Iterator[Picture]:
    """Every figure that one study's main findings allow."""
    main = [f for f in findings if f.is_main and f.score["value"] is not None]
    has_leads = any(baseline.lead for finding in main for baseline in finding.baselines)
    if has_leads and (figure := beside_baselines(main)):
        caption = "The same method is applied to the model and to each cheaper source."
        yield Picture("baselines", "Each model beside its baselines", caption, figure)
    for axis in ("size", "step"):
        shown = [finding for finding in main if not finding.axis] or main
        is_few = len({finding.subject for finding in shown}) <= _MOST_PANELS
        if (is_few or not shown[0].axis) and (figure := over(shown, axis)):
            yield Picture(f"by_{axis}", *TRENDS[axis], figure)


def beside_baselines(findings: Sequence[NamedFinding]) -> Figure | None:
    """A row for each model, or with several properties, a panel for each and a row for those."""
    by_model = len({finding.subject for finding in findings}) > 1
    panels = group_by(findings, lambda f: (f.label if by_model else f.subject, f.measure))
    plots = {}
    for (title, measure), group in panels.items():
        scores = []
        for finding in group:
            row = finding.subject if by_model else finding.label
            scores.append(Score(row, finding.score, THE_MODEL))
            scores += [Score(row, each.score, each.name) for each in finding.baselines]
        title = with_variant(title, measure) if title in plots else title
        plots[title] = IntervalPlot(measure, scores, group[0].chance)
    notes = dict.fromkeys(filter(None, (finding.on_bars for finding in findings)))
    return draw_intervals(plots, [THE_MODEL], list(notes))


def over(findings: Sequence[NamedFinding], axis: Axis) -> Figure | None:
    """A panel for each property with models of several sizes, or at several steps of training."""
    columns = {}
    for title, group in group_by(findings, lambda f: with_variant(f.subject, f.variant)).items():
        by_run = {finding.run: finding for finding in group if finding.measure == group[0].measure}
        runs = placed(list(by_run), axis)
        if len(set(map(PLACES[axis], runs))) > 1:
            columns[title] = [_panel({run: by_run[run] for run in runs}, axis)]
    return draw_trends(columns, axis)


def placed(runs: Sequence[Run], axis: Axis) -> list[Run]:
    """The runs that have a place on the axis. Over size, only a model's last checkpoint does."""
    known = [run for run in runs if PLACES[axis](run) is not None]
    return last_steps(known) if axis == "size" else known


def lines_of(findings: Mapping[Run, Finding], axis: Axis) -> dict[str, list[Point]]:
    """Over size, a line for each family with its models named. Otherwise, one for each model."""
    names, variants = short_names(list(findings)), model_variants(list(findings))
    lines: dict[str, list[Point]] = {}
    for run, finding in findings.items():
        name = names[run] if axis == "examples" else with_variant(names[run], finding.qualifier)
        line = with_variant(family_of(run) if axis == "size" else name, variants[run])
        point = Point(PLACES[axis](run) or 0, finding.score, name if axis == "size" else "")
        lines.setdefault(line, []).append(point)
    return lines


def _panel(findings: Mapping[Run, Finding], axis: Axis) -> Panel:
    """Each model's own baselines are marks, and shared ones are levels."""
    last = list(findings.values())[-1]
    levels = {each.name: each.score["value"] for each in last.baselines if each.is_shared}
    levels |= {"noise ceiling": last.ceiling, CHANCE: last.chance}
    marks: dict[str, list[Point]] = {}
    for run, finding in findings.items():
        for own in (each for each in finding.baselines if not each.is_shared):
            marks.setdefault(own.name, []).append(Point(PLACES[axis](run) or 0, own.score))
    return Panel(
        last.measure,
        lines_of(findings, axis),
        {name: [Point(0, single(level, 0))] for name, level in levels.items() if level is not None},
        marks,
        counted((each.score["n"] for each in findings.values()), last.units, last.units),
    )
