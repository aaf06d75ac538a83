"""Effects by layer and by dose over the band of shuffled directions, and axes against axes."""

import math
import textwrap
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from grounding.runs.plots import BARS, COLOURS, GREY, WIDTH, legend_below, series_look, styled
from grounding.studies.steering.details import Crossing
from grounding.studies.steering.directions import KINDS, PATTERN, PROBE, Kind
from grounding.studies.steering.effects import LEAST_KEPT, SMALLEST, Effect
from grounding.studies.steering.outcome import Outcome

_LINES = {PATTERN: "pattern", PROBE: "probe's direction"}
_BANDS: dict[Kind, dict[str, Any]] = {
    PATTERN: {"label": "shuffled patterns", "color": COLOURS[0], "alpha": 0.17, "linewidth": 0},
    PROBE: {"label": "shuffled probes", "fc": "none", "ec": COLOURS[1], "ls": "--", "lw": 0.7},
}
_EFFECT = "Effect (share of natural slope)"
_MOST_COLUMNS = 3


@styled
def by_layer(outcomes: Sequence[Outcome], title: str) -> Figure:
    """A panel for each axis."""
    figure, panels = _grid(len(outcomes), title)
    for axes, outcome in zip(panels, outcomes, strict=True):
        layers = outcome.layers
        _draw(axes, layers, {kind: list(outcome.by_layer(kind).values()) for kind in KINDS})
        axes.set(title=f"{outcome.axis}: layer {outcome.layer} was chosen", xlabel="Layer")
        axes.set_xticks(layers[:: math.ceil(len(layers) / 9)])
    legend_below(figure, list(_LINES.values()), BARS)
    return figure


@styled
def by_dose(outcomes: Sequence[Outcome], title: str) -> Figure:
    """A panel for each axis, and one for the damage to the answers."""
    figure, (*panels, damage) = _grid(len(outcomes) + 1, title)
    doses = [f"{dose:g}" for dose in outcomes[0].by_dose(PATTERN)]
    for axes, outcome in zip(panels, outcomes, strict=True):
        effects = {kind: list(outcome.by_dose(kind).values()) for kind in KINDS}
        _draw(axes, range(len(doses)), effects)
        axes.set_title(f"{outcome.axis}, at layer {outcome.layer}")
        for number, kind in enumerate(KINDS):
            damage.plot([effect.kept for effect in effects[kind]], **series_look(number))
    damage.axhline(LEAST_KEPT, color="black", linestyle=":", linewidth=0.9)
    damage.set(title="Damage to the answers", ylabel="Scale's probability kept")
    damage.set_ylim(0, 1.05 * max(1, damage.dataLim.ymax))
    for axes in (*panels, damage):
        axes.set_xticks(range(len(doses)), doses)
        axes.set_xlabel("Dose (standard deviations)")
    legend_below(figure, list(_LINES.values()), BARS)
    return figure


@styled
def axes_against_axes(
    names: Sequence[str], effects: Mapping[Crossing, float], title: str
) -> Figure:
    """A grid of effects for the plain patterns, and one with the other axes held fixed."""
    is_wide = len(names) > 6
    figure = Figure(figsize=(WIDTH, 11 if is_wide else 3.4), layout="constrained")
    figure.suptitle(title)
    panels = figure.subplots(*((2, 1) if is_wide else (1, 2)))
    scaled_influences = max(map(abs, [SMALLEST, *effects.values()]))
    labels = [textwrap.shorten(name, 24, placeholder="…") for name in names]
    for axes, holds_others in zip(panels, (False, True), strict=True):
        grid = [[effects.get(Crossing(a, b, holds_others), np.nan) for b in names] for a in names]
        image = axes.imshow(grid, cmap="RdBu_r", vmin=-scaled_influences, vmax=scaled_influences)
        for (row, column), value in np.ndenumerate(grid):
            text = "–" if np.isnan(value) else f"{value:z.2f}".replace("-", "−")
            colour = "white" if abs(value) > 0.6 * scaled_influences else "black"
            axes.text(column, row, text, ha="center", va="center", color=colour, fontsize=6.5)
        axes.set_xticks(range(len(names)), labels, rotation=40, ha="right", rotation_mode="anchor")
        axes.set_yticks(range(len(names)), labels)
        axes.set(xlabel="Axis that is rated", ylabel="Axis whose pattern is added")
        axes.set_title(
            "With the other axes held fixed" if holds_others else "Each pattern as it is"
        )
        axes.spines[:].set_visible(False)
    figure.colorbar(image, ax=panels, label=_EFFECT, shrink=0.4 if is_wide else 0.8)
    return figure


def _grid(count: int, title: str) -> tuple[Figure, list[Axes]]:
    rows = math.ceil(count / _MOST_COLUMNS)
    columns = math.ceil(count / rows)
    size = WIDTH if count > 1 else 0.6 * WIDTH, 0.3 + 2.3 * rows
    figure = Figure(figsize=size, layout="constrained")
    figure.suptitle(title)
    return figure, [figure.add_subplot(rows, columns, place + 1) for place in range(count)]


def _draw(axes: Axes, places: Sequence[int], effects: Mapping[Kind, Sequence[Effect]]) -> None:
    span = max(places[-1] - places[0], 1)
    for number, kind in enumerate(KINDS):
        band = np.array([effect.band for effect in effects[kind]])
        edges = places if len(places) > 1 else [places[0] - 0.5, places[0] + 0.5]
        axes.fill_between(edges, -band, band, **_BANDS[kind])
        beside, look = np.add(places, (number - 0.5) * 0.03 * span), series_look(number)
        axes.plot(beside, [effect.value for effect in effects[kind]], label=_LINES[kind], **look)
        lows, highs = np.array([[e.interval["low"], e.interval["high"]] for e in effects[kind]]).T
        axes.vlines(beside, lows, highs, color=look["color"], linewidth=0.9)
    axes.axhline(0, color=GREY, linewidth=0.6)
    axes.axhline(SMALLEST, color="black", linestyle=":", linewidth=0.9, label="least that counts")
    axes.set_ylabel(_EFFECT)
