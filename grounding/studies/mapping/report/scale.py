"""Any metric over model size, training step or number of examples."""

from collections.abc import Sequence

from matplotlib.figure import Figure

from grounding.report.figures.findings import PLACES, lines_of, placed
from grounding.report.figures.trends import CHANCE, Axis, Panel, Point, draw_trends
from grounding.runs.folder import Run
from grounding.runs.grouping import group_by
from grounding.runs.settings import alike_but_for, settings_of
from grounding.runs.statistics import single
from grounding.studies.mapping.report import published
from grounding.studies.mapping.report.agreement import agreeing
from grounding.studies.mapping.report.findings import baseline_scores, finding_on
from grounding.studies.mapping.report.grouping import language_models, queries_scored, world_of
from grounding.studies.mapping.report.metric_names import (
    USUAL_METRICS,
    axis_name,
    chance_of,
    has_score,
)
from grounding.studies.mapping.report.naming import (
    SHORT_BASELINES,
    experiment_titles,
    other_settings,
    world_title,
)
from grounding.text.lists import counted, with_variant

_PAPER_SIZES = {"gpt2": 124e6, "gpt2-medium": 355e6, "gpt2-large": 774e6, "gpt2-xl": 1.5e9}
_ASKS = {"pair_accuracy": "(answers follow the query)", "top1": "(the answer is right)"}


def over_size(runs: Sequence[Run], metrics: Sequence[str] = USUAL_METRICS) -> Figure | None:
    """The metrics over the number of parameters, with a line for each family of models."""
    return over(runs, "size", metrics, least=1)


def over_examples(runs: Sequence[Run], metrics: Sequence[str] = ("top1",)) -> Figure | None:
    """The metrics over the number of examples, with a line for each model."""
    return over(runs, "examples", metrics)


def over(runs: Sequence[Run], axis: Axis, metrics: Sequence[str], least: int = 2) -> Figure | None:
    """A column for each experiment and world with `least` places on the axis, a row per metric."""
    if axis == "examples":
        groups = alike_but_for(runs, "model", "domain.shots")
        groups = [g for g in groups if len({settings_of(run)["domain.shots"] for run in g}) > 1]
    else:
        groups = [group for alike in alike_but_for(runs, "model") for group in agreeing(alike)]
    drawn = {group[0]: group for group in groups if _count_places(group, axis) >= least}
    titles, settings = experiment_titles(list(drawn)), dict[Run, str]()
    for namesakes in group_by(drawn, titles.__getitem__).values():
        settings |= other_settings(namesakes, "domain.shots" if axis == "examples" else "")
    has_worlds = any(world_of(run) != "original" for run in drawn)
    columns: dict[str, list[Panel]] = {}
    for first, group in drawn.items():
        title = f"{titles[first]}, {world_title(first)}" if has_worlds else titles[first]
        title = with_variant(title, settings[first])
        while title in columns:
            title += " (other prompts)"
        scored = _models(group, axis) or group
        shown = [key for key in metrics if any(has_score(run, key) for run in scored)]
        columns[title] = [_panel(group, axis, metric) for metric in shown]
    return draw_trends(columns, axis)


def _models(group: Sequence[Run], axis: Axis) -> list[Run]:
    """The models that have a place on the axis. Over size, masked ones have another task."""
    masked = [run for run in group if axis == "size" and run.facts.get("engine") == "masked"]
    return placed([run for run in language_models(group) if run not in masked], axis)


def _count_places(group: Sequence[Run], axis: Axis) -> int:
    return len(set(map(PLACES[axis], group if axis == "examples" else _models(group, axis))))


def _panel(group: Sequence[Run], axis: Axis, metric: str) -> Panel:
    models = [run for run in _models(group, axis) if has_score(run, metric)]
    baselines: dict[str, list[Point]] = {}
    # A baseline depends on the examples, but not on the model beside it.
    for x, runs in group_by(group, PLACES[axis] if axis == "examples" else lambda _: 0).items():
        for name, score in baseline_scores(runs, metric).items():
            baselines.setdefault(SHORT_BASELINES.get(name, name), []).append(Point(x or 0, score))
    if (chance := chance_of(group[0], metric)) is not None:
        baselines[CHANCE] = [Point(0, single(chance, 0))]
    return Panel(
        "\n".join(filter(None, [axis_name(group, metric), _ASKS.get(metric)])),
        lines_of({run: finding_on(metric, run) for run in models}, axis),
        baselines,
        _published(group[0], metric) if axis == "size" else {},
        f"{counted(map(queries_scored, models or group), 'query', 'queries')} for each score",
    )


def _published(run: Run, metric: str) -> dict[str, list[Point]]:
    figures = {size: published.for_run(run, metric, name) for name, size in _PAPER_SIZES.items()}
    points = [
        Point(size, single(float(figure.value), 0))
        for size, figure in figures.items()
        if figure and not figure.erratum
    ]
    return {"GPT-2 in Patel and Pavlick (2022)": points} if points else {}
