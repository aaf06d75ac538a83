"""A run's effects: by layer, concept by concept, on the other axes, and by dose."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from grounding.runs.plots import (
    BARS,
    COLOURS,
    GREY,
    WIDTH,
    heat_map,
    legend_below,
    series_look,
    styled,
)
from grounding.runs.statistics import Interval
from grounding.studies.steering.details import Crossing
from grounding.studies.steering.directions import PATTERN, PROBE, Kind
from grounding.studies.steering.effects import MARGIN
from grounding.studies.steering.outcome import Outcome

_LINES: dict[Kind, str] = {PROBE: "probe's direction", PATTERN: "pattern"}
_EFFECT = "Effect (SDs of the ratings)"
_MOST_COLUMNS = 3


@styled
def by_layer(
    outcomes: Sequence[Outcome], crossings: Mapping[Crossing, float], title: str
) -> Figure:
    """A panel for each axis, and under those the effects of each axis's direction on the others."""
    names = [outcome.axis for outcome in outcomes]
    below = min(0.9 + 0.36 * len(names), 6) if crossings else 0
    figure, panels, rest = _grid(len(outcomes), title, below)
    for axes, outcome in zip(panels, outcomes, strict=True):
        _draw_layers(axes, outcome)
    if rest:
        grid = [[crossings.get(Crossing(a, b, False), np.nan) for b in names] for a in names]
        heat_map(rest, np.array(grid), names, _EFFECT)
        rest.set(xlabel="The property that is rated", ylabel="The probe's direction that is added")
    legend_below(figure, list(_LINES.values()), BARS)
    return figure


@styled
def by_dose(outcomes: Sequence[Outcome], title: str) -> Figure:
    """A panel for each axis, with real edits beside the gradient on the same concepts."""
    figure, panels, _ = _grid(len(outcomes), title)
    for axes, outcome in zip(panels, outcomes, strict=True):
        places, edits = range(len(outcome.by_dose)), list(outcome.by_dose.values())
        _draw_line(axes, places, [each.edited.interval for each in edits], "real edits", 0)
        axes.axhline(edits[0].predicted.value, color=COLOURS[1], linestyle="--", label="gradient")
        axes.axhline(0, color=GREY, linewidth=0.6)
        axes.set_xticks(places, [f"{dose:g}" for dose in outcome.by_dose])
        axes.set(title=f"{outcome.axis}, at layer {outcome.layer}", ylabel="Effect for a dose of 1")
        axes.set_xlabel("Dose (SDs of the property)")
    legend_below(figure, note=BARS)
    return figure


def _grid(count: int, title: str, below: float = 0) -> tuple[Figure, list[Axes], Axes | None]:
    """`count` panels, and one more under them if it has a height."""
    rows = math.ceil(count / _MOST_COLUMNS)
    columns = math.ceil(count / rows)
    size = WIDTH if count > 1 else 0.6 * WIDTH, 0.3 + 2.1 * rows + below
    figure = Figure(figsize=size, layout="constrained")
    figure.suptitle(title)
    if not below:
        return figure, [figure.add_subplot(rows, columns, n + 1) for n in range(count)], None
    grid = figure.add_gridspec(2, 1, height_ratios=[2.1 * rows, below])
    upper, lower = figure.add_subfigure(grid[0]), figure.add_subfigure(grid[1])
    return figure, [upper.add_subplot(rows, columns, n + 1) for n in range(count)], lower.subplots()


def _draw_layers(axes: Axes, outcome: Outcome) -> None:
    layers, probes = outcome.layers, outcome.by_layer(PROBE).values()
    band = np.array([effect.band for effect in probes])
    edges = layers if len(layers) > 1 else [layers[0] - 0.5, layers[0] + 0.5]
    axes.fill_between(edges, -band, band, color="#dddddd", linewidth=0, label="shuffled directions")
    for number, (kind, label) in enumerate(_LINES.items()):
        beside = np.add(layers, (number - 0.5) * 0.03 * max(layers[-1] - layers[0], 1))
        intervals = [effect.interval for effect in outcome.by_layer(kind).values()]
        _draw_line(axes, beside.tolist(), intervals, label, number)
    axes.axhline(0, color=GREY, linewidth=0.6)
    axes.axhline(MARGIN, color="black", linestyle=":", linewidth=0.9, label="margin")
    backwards = (outcome.effect(PROBE).shifts < 0).mean()
    title = f"{outcome.axis}, at layer {outcome.layer}:\n{backwards:.0%} of concepts move backwards"
    axes.set(title=title, xlabel="Layer", ylabel=_EFFECT)
    axes.set_xticks(layers[:: math.ceil(len(layers) / 9)])


def _draw_line(
    axes: Axes, places: Sequence[float], intervals: Sequence[Interval], label: str, number: int
) -> None:
    look = series_look(number)
    values, lows, highs = np.array([[i["value"], i["low"], i["high"]] for i in intervals]).T
    axes.plot(places, values, label=label, **look)
    axes.vlines(places, lows, highs, color=look["color"], linewidth=0.9)
