"""Where each world puts the concepts, and each model's score in each world."""

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from grounding.report.figures.forest import draw_intervals
from grounding.report.figures.intervals import IntervalPlot, Score
from grounding.runs.checkpoints import size_of
from grounding.runs.folder import Run
from grounding.runs.grouping import group_by
from grounding.runs.labels import far_apart, fix_layout, is_drawable, name_points
from grounding.runs.options import Record
from grounding.runs.plots import GREY, WIDTH, styled
from grounding.runs.settings import alike_but_for
from grounding.runs.statistics import Floats
from grounding.studies.mapping.report.findings import baseline_scores
from grounding.studies.mapping.report.grouping import WORLDS, world_of
from grounding.studies.mapping.report.metric_names import axis_name, chance_of, has_score
from grounding.studies.mapping.report.naming import (
    BASELINES,
    answerer_names,
    experiment_titles,
    world_title,
)

_LANDMARKS = ("red", "dark red", "blue", "light blue", "green", "yellow")
_MOST_POINTS = 5000
# From a unit cube to the page, seen from a little above and to the side.
_VIEW = np.array([[0.92, -0.16], [0.45, 0.33], [0.0, 0.9]])


def by_world(runs: Sequence[Run], metrics: Sequence[str]) -> Figure | None:
    """A panel for each experiment, with the first of `metrics` that it has, in each world."""
    plots, titles = {}, experiment_titles(runs)
    for title, group in group_by(runs, titles.__getitem__).items():
        sets = alike_but_for(group, "model", "world_transform", "shuffle_labels")
        # Beside settings that were run in several worlds, those run in one would only crowd.
        group = [r for s in sets if len(set(map(world_of, s))) > 1 for r in s] or group
        if metric := next((k for k in metrics if any(has_score(run, k) for run in group)), None):
            scores = _scores([run for run in group if has_score(run, metric)], metric)
            plots[title] = IntervalPlot(
                axis_name(group, metric), scores, chance_of(group[0], metric)
            )
    return draw_intervals(plots, [world_title(run) for run in sorted(runs, key=_place_of_world)])


def _scores(runs: Sequence[Run], metric: str) -> list[Score]:
    names = answerer_names(runs, in_prose=True)
    scores = [
        Score(names[run], run.metrics[metric], world_title(run), run.facts["is_baseline"])
        for run in sorted(runs, key=lambda run: size_of(run) or 0)
    ]
    sets = alike_but_for(runs, "model")
    # Baselines with no runs of their own come from those of the models.
    if len(sets) == len(set(map(world_of, runs))):
        scores += [
            Score(BASELINES[name], score, world_title(same[0]), is_baseline=True)
            for same in sets
            for name, score in baseline_scores(same, metric).items()
            if all(name != run.titles["model"] for run in runs)
        ]
    return scores


@styled
def worlds(runs: Sequence[Run]) -> Figure | None:
    """Each concept where a world puts it, in its true colour if it has one."""
    if not (panels := _concepts_by_world(runs)):
        return None
    first = next(iter(panels.values()))
    truth, dimensions = {item["gold"]: item for item in first}, len(first[0]["point"])
    axes_names = [name if is_drawable(name) else "" for name in runs[0].facts["axes"] or "xyz"]
    is_map = dimensions == 2 and axes_names[0].lower() in ("lat", "latitude")
    shown = [1, 0] if is_map else list(range(min(dimensions, 3)))
    axes_names = [f"axis {name}" if name.isdigit() else name for name in np.take(axes_names, shown)]
    points = {
        name: np.array([i["point"] for i in items])[:, shown] for name, items in panels.items()
    }
    everywhere = np.vstack(list(points.values()))
    marked = [label for label in _LANDMARKS if label in truth and "colour" in truth[label]]
    marked = marked or [first[n]["gold"] for n in far_apart(next(iter(points.values())), 8)]
    figure, grid = _panels(len(panels), len(shown), is_map)
    for axes, (name, items) in zip(grid, panels.items(), strict=False):
        if len(shown) == 3:
            points[name] = _in_cube(axes, points[name], everywhere, axes_names)
        elif len(shown) == 2:
            axes.set(xlabel=axes_names[0], ylabel=axes_names[1])
            axes.margins(0.12)
        else:
            points[name] = np.pad(points[name], ((0, 0), (0, 1)))
            axes.set(yticks=[], ylim=(-1, 1), xmargin=0.08)
            axes.spines["left"].set_visible(False)
        true = [truth.get(item["gold"], item) for item in items]
        # Without colours of their own, concepts are shaded by where they truly lie, left to right.
        shades = [item.get("colour", item["point"][shown[0]]) for item in true]
        size = float(np.clip(4000 / len(items), 1, 22))
        x, y = points[name].T
        axes.scatter(x, y, s=size, c=shades, edgecolors="#00000040", linewidths=0.2)
        axes.set_title(name, weight="bold")
    fix_layout(figure)
    for axes, (name, items) in zip(grid, panels.items(), strict=False):
        pairs = zip(items, points[name].tolist(), strict=True)
        name_points(axes, {i["gold"]: at for i, at in pairs if i["gold"] in marked}, points[name])
    return figure


def _place_of_world(run: Run) -> int:
    return WORLDS.index(world_of(run)) if world_of(run) in WORLDS else len(WORLDS)


def _concepts_by_world(runs: Sequence[Run]) -> dict[str, list[Record]]:
    panels: dict[str, list[Record]] = {}
    for run in sorted(runs, key=_place_of_world):
        prompt, world = run.prompts[0], run.titles["world_transform"].capitalize()
        items = [item for item in run.items if item["prompt"] == prompt["id"]]
        if "grid" not in items[0] and not run.facts["settings"].get("shuffle_labels"):
            name = f"{world} by {prompt['rotation']}°" if world == "Rotated" else world
            examples = [shot | {"gold": shot["label"]} for shot in prompt["shots"]]
            panels.setdefault(name, (examples + items)[:_MOST_POINTS])
    return panels


def _panels(count: int, dimensions: int, is_map: bool) -> tuple[Figure, list[Axes]]:
    across = 1 if dimensions == 1 else min(count, 2 if is_map or count == 4 else 3)
    rows, width = -(-count // across), WIDTH if across > 1 or dimensions == 1 else 4
    height = 1.1 if dimensions == 1 else width / across * (0.62 if is_map else 0.95)
    figure = Figure(figsize=(width, rows * height), layout="constrained")
    grid = [figure.add_subplot(rows, across, number + 1) for number in range(count)]
    for axes in grid[1:] if dimensions < 3 else ():
        axes.sharex(grid[0])
        axes.sharey(grid[0])
    return figure, grid


def _in_cube(axes: Axes, points: Floats, everywhere: Floats, names: Sequence[str]) -> Floats:
    """Draw the box that holds `everywhere`, and return where the points lie on the page."""
    corners = np.array(list(itertools.product((0, 1), repeat=3)))
    for a, b in itertools.combinations(corners, 2):
        if np.abs(a - b).sum() == 1:
            axes.plot(*(np.array([a, b]) @ _VIEW).T, color="#cccccc", linewidth=0.6, zorder=0)
    middles = (0.5, -0.17, 0), (1.12, 0.45, -0.03), (-0.08, 0, 0.5)
    for name, middle, (dx, dy) in zip(names, middles, _VIEW, strict=True):
        look: Any = {"rotation": np.degrees(np.arctan2(dy, dx)), "ha": "center", "va": "center"}
        x, y = middle @ _VIEW
        axes.text(x, y, f"{name[:18]} →", color=GREY, size=7, **look)
    axes.set(aspect="equal", xlim=(-0.2, 1.5), ylim=(-0.28, 1.32))
    axes.set_axis_off()
    spans = np.ptp(everywhere, axis=0)
    placed: Floats = (points - everywhere.min(axis=0)) / np.where(spans, spans, 1) @ _VIEW
    return placed
