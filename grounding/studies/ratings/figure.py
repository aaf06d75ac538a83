"""A model's ratings against people's, with the worst misses named."""

import math
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy.stats import rankdata

from grounding.instruments.rating.asking import Questionnaire
from grounding.runs.grouping import group_by
from grounding.runs.labels import fix_layout, name_points
from grounding.runs.options import Record
from grounding.runs.plots import COLOURS, WIDTH, heat_map, styled
from grounding.studies.ratings.across_axes import AcrossAxes
from grounding.studies.ratings.outcome import Outcome
from grounding.text.numbers import with_interval

_MOST_COLUMNS = 3
_MISSES_ALONE, _MISSES_IN_GRID = 10, 4


@styled
def against_people(outcome: Outcome, title: str) -> Figure:
    """A panel for each axis on which anything was rated."""
    by_axis = group_by(outcome.items, lambda item: item["axis"])
    columns = min(len(by_axis), _MOST_COLUMNS)
    rows, is_alone = math.ceil(len(by_axis) / columns), len(by_axis) == 1
    size = (4.8, 4.2) if is_alone else (WIDTH, 0.3 + rows * WIDTH / columns)
    figure = Figure(figsize=size, layout="constrained")
    figure.suptitle(title, wrap=True)
    panels = [figure.add_subplot(rows, columns, 1 + place) for place in range(len(by_axis))]
    for axes, (axis, items) in zip(panels, by_axis.items(), strict=True):
        asked, unit = outcome.rated[axis].asked, "high words minus low words"
        if isinstance(asked, Questionnaire):
            unit = f"{asked.question.scale.answers[0]} to {asked.question.scale.answers[-1]}"
        is_many, (truth, ratings) = len(items) > 500, _points(items).T
        axes.scatter(
            truth, ratings, s=4 if is_many else 11, color=COLOURS[0], linewidths=0,
            alpha=0.3 if is_many else 0.6, rasterized=is_many,
        )  # fmt: skip
        axes.set(
            title=f"ρ = {with_interval(outcome.by_axis[axis]['spearman'])}",
            xlabel=f"{axis}, in the data",
            ylabel=f"The model's rating ({unit})",
        )
        axes.margins(0.1)
    fix_layout(figure)
    for axes, items in zip(panels, by_axis.values(), strict=True):
        _name_misses(axes, items, _MISSES_ALONE if is_alone else _MISSES_IN_GRID)
    return figure


@styled
def questions_against_properties(across: AcrossAxes, title: str) -> Figure:
    """A row for each question. A star marks a property that it follows more than its own."""
    axes = list(across.matrix)
    values = np.array([list(row.values()) for row in across.matrix.values()])
    starred = {(axes.index(asked), axes.index(other)) for asked, other in across.strays.items()}
    side = min(2.2 + 0.36 * len(axes), WIDTH - 0.8)
    figure = Figure(figsize=(side + 0.8, side), layout="constrained")
    figure.suptitle(title, wrap=True)
    panel = figure.subplots()
    heat_map(panel, values, axes, "Spearman's ρ", starred)
    panel.set(xlabel="The property in the data", ylabel="The question")
    return figure


def _name_misses(axes: Axes, items: Sequence[Record], count: int) -> None:
    """The worst are those whose two ranks are farthest apart."""
    points = _points(items)
    gaps = np.ptp(rankdata(points, axis=0), axis=1)
    worst = [place for place in np.argsort(-gaps, kind="stable")[:count] if gaps[place]]
    name_points(axes, {items[place]["name"]: points[place].tolist() for place in worst}, points)


def _points(items: Sequence[Record]) -> np.ndarray:
    return np.array([(item["truth"], item["rating"]) for item in items])
