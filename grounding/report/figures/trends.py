"""Scores over model size, training step or number of examples, with their baselines."""

import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, LogLocator, MaxNLocator, NullLocator
from matplotlib.transforms import offset_copy

from grounding.runs.grouping import group_by
from grounding.runs.labels import (
    fix_layout,
    name_along_right,
    name_along_top,
    room_along_top,
    spread,
)
from grounding.runs.plots import BARS, GREY, WIDTH, legend_below, series_look, styled
from grounding.runs.statistics import Interval
from grounding.text.lists import natural_order

Axis = Literal["size", "step", "examples"]

CHANCE = "chance"

_X_LABELS = {"size": "Parameters", "step": "Training step", "examples": "Examples in the prompt"}
_DASHES = ((5, 2), (6, 1.5, 1, 1.5), (2.5, 1.5), (10, 2), (5, 1.5, 1, 1.5, 1, 1.5))
_HOLLOW_MARKERS = "xs^D+v"
_MOST_COLUMNS = 3
_MOST_TICKS = {1: 8, 2: 5, 3: 3}  # That a panel can label, by the panels in a row.
_NAMES_ACROSS = 22  # How many models can be named across the whole width.
_LINE = 11  # Points, for a line of text.
_GREY_LINES = "Grey lines are baselines."


class Point(NamedTuple):
    """One score. A point with a `name` has it written above the panel."""

    x: float
    score: Interval
    name: str = ""


@dataclass(frozen=True)
class Panel:
    """One metric in one experiment.

    Attributes:
        lines: The points of each model or family, which get a colour and their intervals.
        baselines: Grey lines, named at their right ends. One point alone is drawn as a level.
        marks: Grey points that are not joined, such as published figures.
        sample: What each score was counted over, which stands under the experiment's title.
    """

    y_label: str
    lines: Mapping[str, Sequence[Point]]
    baselines: Mapping[str, Sequence[Point]] = field(default_factory=dict)
    marks: Mapping[str, Sequence[Point]] = field(default_factory=dict)
    sample: str = ""


@styled
def draw_trends(experiments: Mapping[str, Sequence[Panel]], axis: Axis) -> Figure | None:
    """A column of panels for each experiment, under its title. A lone one's stand side by side."""
    columns = [(title, panels) for title, panels in experiments.items() if panels]
    if not columns:
        return None
    lone_title = columns[0][0] if len(columns) == 1 and columns[0][1][1:] else ""
    if axis == "size":
        columns = [(title, _set_apart(panels)) for title, panels in columns]
    if lone_title:
        columns = [("", [panel]) for panel in columns[0][1]]
    looks = _looks([panel for _, panels in columns for panel in panels])
    named = [_named(panels, looks) for _, panels in columns]
    crowd = max(map(len, named))
    fitting = max(1, min(_MOST_COLUMNS, _NAMES_ACROSS // max(crowd, 1)))
    across = min(2 if len(columns) == 4 else len(columns), fitting)
    blocks, deep = -(-len(columns) // across), max(len(panels) for _, panels in columns)
    room = room_along_top([name for names in named for name in names])
    has_sample = any(panels[0].sample for _, panels in columns)
    above = room + _LINE * has_sample
    tall = 2.05 if deep == 1 else 1.75
    size = (
        WIDTH if across > 1 or fitting == 1 else 4.5,
        blocks * (tall * deep + 0.65 + above / 72),
    )
    # Sizes share one axis, so that a model has the same place in every panel.
    everywhere = _places([panel for _, panels in columns for panel in panels])
    figure = Figure(figsize=size, layout="constrained")
    if lone_title:
        figure.suptitle(textwrap.fill(lone_title, int(11 * size[0])))
    grid, tops = figure.add_gridspec(blocks * deep, across, wspace=0.08), []
    for number, (title, panels) in enumerate(columns):
        block, column = divmod(number, across)
        stack: list[Axes] = []
        for row, panel in enumerate(panels):
            axes = figure.add_subplot(
                grid[block * deep + row, column], sharex=next(iter(stack), None)
            )
            stack.append(axes)
            _scale_x(axes, axis, everywhere if axis == "size" else _places(panels), across)
            _draw_panel(axes, panel, axis, looks, is_named=not row)
            axes.tick_params(labelbottom=row == len(panels) - 1)
        # A blank title keeps the room for the names.
        wrapped = textwrap.fill(title, int(11.5 * size[0] / across)) or " "
        stack[0].set_title(wrapped, pad=above if title else above - _LINE, weight="bold")
        stack[0].annotate(
            panels[0].sample, (0.5, 1), (0, room), "axes fraction", "offset points",
            ha="center", size=7, color=GREY,
        )  # fmt: skip
        stack[-1].set_xlabel(_X_LABELS[axis])
        tops.append(stack[0])
    figure.align_ylabels()
    drawn = list(zip(figure.axes, (p for _, panels in columns for p in panels), strict=True))
    has_baselines = any(panel.baselines.keys() - {CHANCE} for _, panel in drawn)
    legend_below(figure, list(looks), f"{BARS} {_GREY_LINES}" if has_baselines else BARS)
    _share_scales(drawn)
    # Each panel keeps room on its right for the names of its baselines.
    spacers = [
        axes.annotate("landmark", (1, 0.5), (4, 0), "axes fraction", "offset points", size=7.5)
        for axes in figure.axes
    ]
    fix_layout(figure)
    for spacer in spacers:
        spacer.remove()
    for axes, names in zip(tops, named, strict=True):
        name_along_top(axes, names)
    for axes, panel in drawn:
        name_along_right(axes, {n: _columns(at)[1][-1] for n, at in panel.baselines.items()})
    return figure


def _places(panels: Sequence[Panel]) -> list[float]:
    """Every x at which the panels have something. A baseline that is a level has none."""
    series = [at for panel in panels for at in (*panel.lines.values(), *panel.marks.values())]
    series += [at for panel in panels for at in panel.baselines.values() if at[1:]]
    return [point.x for points in series for point in points]


def _share_scales(drawn: Sequence[tuple[Axes, Panel]]) -> None:
    """Panels of one metric with one level of chance get one scale, so that heights compare."""
    with_chance = [(axes, panel) for axes, panel in drawn if CHANCE in panel.baselines]
    alike = group_by(with_chance, lambda pair: repr((pair[1].y_label, pair[1].baselines[CHANCE])))
    for same in alike.values():
        ends = [end for axes, _ in same for end in axes.get_ylim()]
        for axes, _ in same:
            axes.set_ylim(min(ends), max(ends))


def _set_apart(panels: Sequence[Panel]) -> list[Panel]:
    """Models of nearly one size, moved just far enough for their intervals to be told apart."""
    models = sorted(
        {(p.x, line) for panel in panels for line, at in panel.lines.items() for p in at}
    )
    logs = np.log10([x for x, _ in models])
    gap = 0.028 * max(float(np.ptp(logs)), 1) if models else 0
    factors = dict(zip(models, 10 ** (spread(logs.tolist(), gap) - logs).round(9), strict=True))

    def moved(series: Mapping[str, Sequence[Point]]) -> dict[str, list[Point]]:
        by_size = {x: factor for (x, _), factor in factors.items()}  # A mark goes with its model.
        return {
            name: [
                p._replace(x=p.x * factors.get((p.x, name), by_size.get(p.x, 1))) for p in points
            ]
            for name, points in series.items()
        }

    return [replace(panel, lines=moved(panel.lines), marks=moved(panel.marks)) for panel in panels]


def _looks(panels: Sequence[Panel]) -> dict[str, dict[str, Any]]:
    """Each name has one look in all panels, and in all figures of the same models."""
    lines = sorted({name for panel in panels for name in panel.lines}, key=natural_order)
    baselines = dict.fromkeys(n for panel in panels for n in panel.baselines if n != CHANCE)
    marks = dict.fromkeys(name for panel in panels for name in panel.marks)
    looks = {name: series_look(number) for number, name in enumerate(lines)}
    for number, name in enumerate(marks):
        marker = _HOLLOW_MARKERS[number % len(_HOLLOW_MARKERS)]
        looks[name] = {"marker": marker, "color": "#333333", "mfc": "none", "mew": 0.7, "ms": 3.4}
    for number, name in enumerate(baselines):
        looks[name] = {"dashes": _DASHES[number % len(_DASHES)], "color": GREY, "linewidth": 0.8}
    return looks | {CHANCE: {"linestyle": ":", "color": "black", "linewidth": 0.9}}


def _named(panels: Sequence[Panel], looks: Mapping[str, Any]) -> dict[str, tuple[float, str]]:
    return {
        _shortened(point.name): (point.x, looks[line]["color"])
        for panel in panels
        for line, points in panel.lines.items()
        for point in points
        if point.name
    }


def _shortened(name: str) -> str:
    return name if len(name) <= 44 else f"{name[:18]}…{name[-25:]}"


def _draw_panel(
    axes: Axes, panel: Panel, axis: Axis, looks: Mapping[str, Any], is_named: bool
) -> None:
    for number, (name, points) in enumerate(panel.lines.items()):
        x, value, low, high = _columns(points)
        # Models have sizes of their own, but share their steps and their numbers of examples.
        nudge = 0 if axis == "size" else 3 * (number - (len(panel.lines) - 1) / 2) / 72
        bars = axes.errorbar(
            x, value, [value - low, high - value], label=name, capsize=1.8, elinewidth=0.9,
            capthick=0.9, markeredgewidth=0.9, zorder=3, **looks[name],
        )  # fmt: skip
        for artist in bars.get_children() if nudge else ():
            artist.set_transform(offset_copy(axes.transData, axes.get_figure(root=True), nudge))
        for place in zip(x, value, strict=True) if axis == "size" and is_named else ():
            guide = {"arrowstyle": "-", "color": looks[name]["color"], "alpha": 0.3, "lw": 0.5}
            axes.annotate(
                "", place, (place[0], 1), "data", ("data", "axes fraction"),
                arrowprops=guide | {"shrinkA": 0}, zorder=1,
            )  # fmt: skip
    for name, points in panel.baselines.items():
        x, value, *_ = _columns(points)
        if len(points) == 1:
            # Levels never cross, and so need no dashes of their own.
            axes.axhline(value[0], **looks[name] | ({} if name == CHANCE else {"dashes": (5, 2.5)}))
        else:
            axes.plot(x, value, **looks[name])
    for name, points in panel.marks.items():
        axes.plot(*_columns(points)[:2], linestyle="none", label=name, zorder=4, **looks[name])
    axes.set_ylabel("\n".join(textwrap.fill(line, 30) for line in panel.y_label.splitlines()))
    axes.yaxis.set_major_locator(MaxNLocator(7, steps=[1, 2, 5, 10]))
    axes.margins(x=0.07, y=0.07)


def _columns(points: Sequence[Point]) -> Any:
    """The x, the value, and the low and the high end of each point, in the order of x."""
    rows = sorted(points, key=lambda point: point.x)
    table = [[p.x, p.score["value"], p.score["low"], p.score["high"]] for p in rows]
    x, value, low, high = np.array(table, dtype=float).T
    return x, value, np.minimum(low, value), np.maximum(high, value)


def _scale_x(axes: Axes, axis: Axis, places: Sequence[float], across: int) -> None:
    if axis == "examples":
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 5, 10]))
        return
    least = min((place for place in places if place > 0), default=1)
    if axis == "step" and max(places) < 30 * least:
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    elif min(places) <= 0:
        axes.set_xscale("symlog", linthresh=10 ** np.floor(np.log10(least)), linscale=0.5)
    else:
        axes.set_xscale("log")
        # The axis runs from one round number to another, however close the places are.
        ticks = LogLocator(subs=(1, 2, 5), numticks=99).tick_values(least / 10, max(places) * 10)
        low = max(tick for tick in ticks if tick < least / 1.05)
        high = min(tick for tick in ticks if tick > max(places) * 1.05)
        axes.set_xlim(low, high)
        subs = (1, 2, 5) if high / low < 60 else (1, 3) if high / low < 600 else (1,)
        ticks = LogLocator(subs=subs, numticks=99).tick_values(low, high)
        within = [tick for tick in ticks if low <= tick <= high]
        axes.set_xticks(within[:: -(-len(within) // _MOST_TICKS[across])])
    axes.xaxis.set_major_formatter(lambda x, _: EngFormatter(sep="")(x).replace("G", "B"))
    axes.xaxis.set_minor_locator(NullLocator())
