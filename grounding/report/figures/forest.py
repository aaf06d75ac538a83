"""Interval plots as a figure: a panel for each, a row for each label, a colour for each series."""

import textwrap
from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from grounding.report.figures.intervals import IntervalPlot, ends_of
from grounding.runs.grouping import group_by
from grounding.runs.plots import BARS, WIDTH, legend_below, series_look, styled

_MOST_COLUMNS = 3


@styled
def draw_intervals(
    plots: Mapping[str, IntervalPlot], series: Sequence[str] = (), notes: Sequence[str] = ()
) -> Figure | None:
    """A panel for each plot, under its title. `series` gives the order of their colours.

    `notes` are further lines on what the bars are.
    """
    plots = {title: plot for title, plot in plots.items() if plot.known}
    if not plots:
        return None
    scores = [score for plot in plots.values() for score in plot.known]
    used = dict.fromkeys(score.series for score in scores)
    order = list(dict.fromkeys([*(name for name in series if name in used), *used]))
    across = 2 if len(plots) == 4 else min(len(plots), _MOST_COLUMNS)
    titles = list(plots)
    blocks = [titles[start : start + across] for start in range(0, len(titles), across)]
    # The panels of one block share their rows, which are then named once.
    rows = [_rows([plots[title] for title in block]) for block in blocks]
    heights = [len(labels) * max(0.28, 0.09 + 0.075 * len(order)) + 0.3 for labels in rows]
    inches = WIDTH if across > 1 else 5.2
    width = int(11.5 * (inches - 1.3) / across)
    lines = sum(max(len(textwrap.wrap(title, width)) for title in block) for block in blocks)
    size = inches, sum(heights) + 0.56 * len(blocks) + 0.14 * lines
    figure = Figure(figsize=size, layout="constrained")
    grid = figure.add_gridspec(len(blocks), across, height_ratios=heights)
    for row, (block, labels) in enumerate(zip(blocks, rows, strict=True)):
        for column, title in enumerate(block):
            axes = figure.add_subplot(grid[row, column])
            _draw(axes, plots[title], labels, order)
            # Panels of one measure share their scale, so that lengths compare.
            alike = [plot.limits for plot in plots.values() if plot.axis == plots[title].axis]
            axes.set_xlim(min(low for low, _ in alike), max(high for _, high in alike))
            axes.set_title(textwrap.fill(title, width), weight="bold")
            axes.set_xlabel(textwrap.fill(plots[title].axis, width + 6))
            names = [textwrap.fill(label, 30, max_lines=3) for label in labels]
            axes.set_yticks(range(len(labels)), [""] * len(labels) if column else names)
    legend_below(figure, order, "\n".join([BARS, *notes]))
    return figure


def _rows(plots: Sequence[IntervalPlot]) -> list[str]:
    scores = sorted((s for plot in plots for s in plot.known), key=lambda s: s.is_baseline)
    return list(dict.fromkeys(score.label for score in scores))


def _draw(axes: Axes, plot: IntervalPlot, labels: Sequence[str], order: Sequence[str]) -> None:
    for name, scores in group_by(plot.known, lambda score: score.series).items():
        number = order.index(name)
        shift = 0.8 * (number - (len(order) - 1) / 2) / len(order)
        places = [labels.index(score.label) + shift for score in scores]
        low, value, high = zip(*(ends_of(score.interval) for score in scores), strict=True)
        look = series_look(number)
        axes.hlines(places, low, high, color=look["color"], linewidth=1.1)
        look |= {"linestyle": "none", "markersize": 3.6}
        axes.plot(value, places, label=name or None, **look)
        hollow = [n for n, score in enumerate(scores) if score.is_baseline]
        axes.plot(np.take(value, hollow), np.take(places, hollow), mfc="white", mew=0.8, **look)
    for row in range(0, len(labels), 2):
        axes.axhspan(row - 0.5, row + 0.5, color="#f4f4f4", linewidth=0, zorder=0)
    if plot.chance is not None:
        axes.axvline(
            plot.chance, color="black", linestyle=":", linewidth=0.9, label=plot.chance_name
        )
    axes.set_ylim(len(labels) - 0.5, -0.5)
    axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 2.5, 5, 10]))
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)
