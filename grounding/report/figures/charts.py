"""A study's table as a chart: a place for each row, and a series for each column."""

import math
import re
import textwrap
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter, ScalarFormatter

from grounding.report.tables.pooling import Merged
from grounding.runs.plots import BARS, GREY, legend_below, series_look, styled


@styled
def chart(merged: Merged) -> Figure | None:
    """The chart that a table asks for, if it has rows enough.

    Lines run from left to right. Points have a row each, so that no long name crowds another.
    """
    rows, columns = merged.rows, merged.form.charted or merged.columns
    if merged.form.chart is None or len(rows) < 2:
        return None
    is_line = merged.form.chart == "lines"
    height = 3 if is_line else 0.9 + len(rows) * max(0.24, 0.08 + 0.075 * len(columns))
    figure = Figure(figsize=(5.6, height), layout="constrained")
    figure.suptitle(textwrap.fill(merged.heading, 64))
    axes = figure.add_subplot()
    by_seeds = any(cell.sd is not None for cell in merged.cells.values())
    for number, column in enumerate(columns):
        shift = (number - (len(columns) - 1) / 2) * (0.03 if is_line else 0.75 / len(columns))
        _draw_series(axes, merged, column, np.arange(len(rows)) + shift, number, by_seeds)
    if any(line.get_marker() == "x" for line in axes.lines):
        axes.plot([], [], "x", color=GREY, label="published")
    of_rows, of_values = (axes.xaxis, axes.yaxis) if is_line else (axes.yaxis, axes.xaxis)
    low, high = of_values.get_data_interval()
    if low > 1 and high > 10 * low:
        (axes.set_yscale if is_line else axes.set_xscale)("log")
        of_values.set(major_locator=LogLocator(subs=(1, 2, 5)), major_formatter=ScalarFormatter())
        of_values.set_minor_formatter(NullFormatter())
    of_rows.set_ticks(range(len(rows)), [textwrap.fill(row, 34) for row in rows])
    of_rows.set_label_text(merged.form.rows)
    of_values.set_label_text(re.split(r",? (?:by|with|after) ", merged.form.title)[0])
    of_values.grid(True)
    if not is_line:
        axes.set_ylim(len(rows) - 0.5, -0.5)
    bars = "Bars are one standard deviation over seeds." if by_seeds else BARS
    if by_seeds and any(len(cell.numbers) == 1 for cell in merged.cells.values()):
        bars = bars.replace(".", ", if there are several.")
    legend_below(figure, note=bars)
    return figure


def _draw_series(
    axes: Axes, merged: Merged, column: str, places: Any, number: int, by_seeds: bool
) -> None:
    is_line, look = merged.form.chart == "lines", series_look(number)
    turn = 1 if is_line else -1
    cells = [merged.cells.get((row, column)) for row in merged.rows]
    means = [math.nan if cell is None or cell.mean is None else cell.mean for cell in cells]
    axes.plot(*(places, means)[::turn], linestyle="-" if is_line else "none", label=column, **look)
    for place, cell in zip(places, cells, strict=True):
        # A cell with one seed has an interval, which would pass for a standard deviation.
        if cell and cell.ends and by_seeds == (cell.sd is not None):
            (axes.vlines if is_line else axes.hlines)(place, *cell.ends, color=look["color"])
        if cell and re.fullmatch(r"[\d.]+", published := cell.by_seed[0].published):
            axes.plot(*(place, float(published))[::turn], "x", color=look["color"])
