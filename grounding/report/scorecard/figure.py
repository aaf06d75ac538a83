"""A scorecard as a figure: a panel for each question, and in it a column for each model."""

from collections.abc import Sequence

from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from grounding.report.scorecard.grid import Property, Scorecard
from grounding.report.scorecard.table import MARKS, cell_text, legend
from grounding.runs.findings import NO, YES
from grounding.runs.grouping import group_by
from grounding.runs.plots import GREY, WIDTH, styled

_ROW = 0.165  # Inches.
_BLUES = colormaps["Blues"]


@styled
def scorecard_figure(card: Scorecard) -> Figure:
    """Only a yes is coloured, and the more darkly the higher its score."""
    lines: list[Property | str] = []  # A family's name has a line of its own.
    for family, rows in card.families.items():
        lines += [family, *rows]
    columns = card.columns(card.rows)
    panels = group_by(columns, lambda column: column[1])
    longest = max(map(len, card.models))
    above = 0.35 if len(card.models) == 1 else 0.4 + 0.052 * longest
    size = min(WIDTH, 1.4 + max(0.36 * len(columns), 1.0 * len(panels))), len(lines) * _ROW + above
    figure = Figure(figsize=(max(size[0], 3.4), size[1] + 0.35), layout="constrained")
    grid = figure.subplots(1, len(panels), sharey=True, squeeze=False)[0]
    for axes, (question, own) in zip(grid, panels.items(), strict=True):
        _draw(axes, card, lines, own)
        measure = next((f.measure for f in card.findings if f.question == question), "")
        axes.set_xlabel(measure, color=GREY, size=7)
        axes.set_title(f"{question.capitalize()}?", weight="bold")
    names = [line if isinstance(line, str) else line.heading for line in lines]
    grid[0].set_yticks(range(len(lines)), [name[:32] for name in names])
    for label, line in zip(grid[0].get_yticklabels(), lines, strict=True):
        label.set_fontweight("bold" if isinstance(line, str) else "normal")
    figure.supxlabel(legend(card).replace(MARKS[YES], "Blue:"), size=7)
    return figure


def _draw(
    axes: Axes, card: Scorecard, lines: Sequence[Property | str], columns: Sequence[tuple[str, str]]
) -> None:
    for y, row in enumerate(lines):
        for x, column in enumerate(columns if isinstance(row, Property) else ()):
            assert isinstance(row, Property)
            found = card.cell(row, *column)
            replies = {finding.reply for finding in found}
            depth = min(max(found[0].score["value"] or 0.0, 0.0), 1.0) if found else 0.0
            fill = _BLUES(0.15 + 0.75 * depth) if replies == {YES} else "white"
            fill = "#e4e4e4" if replies == {NO} else fill
            axes.add_patch(Rectangle((x - 0.5, y - 0.5), 1, 1, fc=fill, ec="#dddddd", lw=0.4))
            ink = "white" if depth > 0.55 else "black"
            text = cell_text(card, row, *column)
            if replies == {YES}:  # The colour says it, and the room is short.
                text = text.replace(MARKS[YES], "")
            colour = ink if replies == {YES} else "#444444"
            axes.text(x, y, text, ha="center", va="center_baseline", size=6.3, color=colour)
    upright = 90 if columns[1:] else 0  # Slanted names would take their width from the cells.
    axes.xaxis.tick_top()
    axes.set_xticks(range(len(columns)), [model for model, _ in columns], size=7, rotation=upright)
    axes.set(xlim=(-0.5, len(columns) - 0.5), ylim=(len(lines) - 0.5, 0))
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
