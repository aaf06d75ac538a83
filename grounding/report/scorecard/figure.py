"""A scorecard as a figure: a row for each property, and all sizes on the scale of a correlation.

Each of the user's models has a panel, in which a band joins encoded to expressed. Published scores
have a panel for each question, in which the models stand from the smallest down to the largest.
"""

import textwrap
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from grounding.report.figures.intervals import ends_of
from grounding.report.findings.named import NamedFinding
from grounding.report.scorecard.grid import QUESTIONS, Property, is_corrected, property_of
from grounding.report.scorecard.marks import short
from grounding.report.scorecard.references import Reference, by_model
from grounding.report.scorecard.summary import Summary
from grounding.runs.findings import ENCODED, EXPRESSED, USED, YES
from grounding.runs.grouping import group_by
from grounding.runs.plots import COLOURS, GREY, WIDTH, mark_synthetic, styled
from grounding.runs.statistics import Interval
from grounding.text.sentences import say

_ROW = 0.16  # Inches.
_MOST_ACROSS = 7  # Panels.
_NAMES = 1.25  # Inches, for the properties' names.
_COLOURS = {ENCODED: COLOURS[0], EXPRESSED: COLOURS[1], USED: COLOURS[2]}
_MARKERS = {ENCODED: "o", EXPRESSED: "s", USED: "^"}
_OFFSETS = {ENCODED: -0.25, EXPRESSED: 0.0, USED: 0.25}  # In rows.
_FILLS = {
    "no_yes": {"mfc": "white"},
    "corrected": {"fillstyle": "left", "markerfacecoloralt": "white"},
}
_SHOWN, _NOT_SHOWN = "#f2d478", "#e2e2e2"

_Lines = Mapping[Property, int]  # The place of each row.
_Legend = dict[str, Any]  # A handle for each thing that has been drawn, by the id of its words.


@styled
def scorecard_figure(summary: Summary) -> Figure | None:
    """None if there is no score on that scale."""
    card = summary.card
    asked = [f for f in card.findings if f.question in QUESTIONS and _has_size(f)]
    scored = [finding for finding in asked if finding.size.is_on_scale]
    if not scored:
        return None
    names, lines = _rows(summary)
    scored.sort(key=lambda finding: card.models.index(finding.model))
    published = [each for each in summary.references if each.score["value"] is not None]
    legend: _Legend = {}
    panels: dict[str, Callable[[Axes], None]] = {}
    for model, findings in group_by(scored, lambda finding: finding.model).items():
        panels[model] = partial(_draw_model, findings, summary, lines, legend)
    own = len(panels)
    for question in (q for q in QUESTIONS if any(each.question == q for each in published)):
        beside = [f for f in scored if f.question == question and own == 1]
        title = say("report.figure.published", question=question)
        panels[title] = partial(_draw_published, published, question, beside, lines, legend)
    blocks = -(-len(panels) // _MOST_ACROSS)
    across = -(-len(panels) // blocks)
    widths = [1.7 if own == 1 and published and not n else 1.0 for n in range(across)]
    row = _ROW * (1 if len(names) > 20 else 1.5)
    size = WIDTH if across > 1 else 4.5, blocks * (len(names) * row + 0.75)
    figure = Figure(figsize=size, layout="constrained")
    figure.get_layout_engine().set(w_pad=0.02, wspace=0.02)  # type: ignore[union-attr, call-arg]
    grid = figure.subplots(blocks, across, squeeze=False, width_ratios=widths)
    scores = [*(finding.size.score for finding in scored), *(each.score for each in published)]
    for number, (title, draw) in enumerate(panels.items()):
        axes, inches = grid.flat[number], widths[number % across] / sum(widths) * (size[0] - _NAMES)
        _frame(axes, names, lines, scores, is_named=not number % across, inches=inches)
        axes.set_title(textwrap.fill(title, int(15 * inches)), size=7, weight="bold")
        draw(axes)
    for axes in grid.flat[len(panels) :]:
        axes.remove()
    _explain(figure, legend, is_whole=len(scored) == len(asked))
    if any(finding.run.facts.get("synthetic") for finding in scored):
        mark_synthetic(figure)
    return figure


def _has_size(finding: NamedFinding) -> bool:
    return finding.size.score["value"] is not None


def _rows(summary: Summary) -> tuple[list[str], dict[Property, int]]:
    """The name of each line, and each property's line. A family's name has a line of its own."""
    names, lines = list[str](), dict[Property, int]()
    for family, rows in summary.card.families.items():
        if rows[0].is_property:
            names.append(family)
            lines |= {row: place for place, row in enumerate(rows, len(names))}
            names += [row.heading for row in rows]
    return names, lines


def _frame(
    axes: Axes,
    names: Sequence[str],
    lines: _Lines,
    scores: Sequence[Interval],
    is_named: bool,
    inches: float,
) -> None:
    """All panels have the same axis, which holds every score, and its interval from −1 to 1."""
    values = [ends_of(score)[1] for score in scores]
    lowest = min(max(min(ends_of(score)[0] for score in scores), -1.0), *values, 0.0)
    axes.set(xlim=(lowest - 0.06, max(1.0, *values) + 0.06), ylim=(len(names) - 0.4, -0.2))
    step = 0.25 if inches > 1.7 else 0.5
    ticks = [tick for tick in np.arange(-1, 1.01, step) if tick >= lowest]
    labels = [{0: "0", 1: "1"}.get(tick) or short(tick).removesuffix("0") for tick in ticks]
    axes.set_xticks(ticks, labels, size=6.5)
    axes.tick_params(length=0, labeltop=len(names) > 20, pad=2, labelsize=6.5)
    axes.grid(axis="x", color="#dcdcdc", linewidth=0.4)
    axes.axvline(0, color=GREY, linewidth=0.6, zorder=1)
    axes.spines[:].set_visible(False)
    edges = {place + side for place in lines.values() for side in (-0.5, 0.5)}
    axes.hlines(sorted(edges), *axes.get_xlim(), color="#ececec", linewidth=0.4, zorder=0)
    shown = [name if len(name) <= 26 else f"{name[:25]}…" for name in names if is_named]
    axes.set_yticks(range(len(shown)), shown, size=7)
    for place, label in enumerate(axes.get_yticklabels()):
        label.set_fontweight("normal" if place in lines.values() else "bold")


def _draw_model(
    findings: Sequence[NamedFinding], summary: Summary, lines: _Lines, legend: _Legend, axes: Axes
) -> None:
    model = findings[0].model
    for row, y in lines.items():
        cells = [summary.card.cell(row, model, question) for question in (ENCODED, EXPRESSED)]
        # Under several settings, a row has several gaps, which are left to the tables.
        for test in summary.gaps_of(model, row) if list(map(len, cells)) == [1, 1] else ():
            ends = [ends_of(cell[0].size.score)[1] for cell in cells]
            colour = _SHOWN if test.higher else _NOT_SHOWN
            axes.fill_between(ends, y - 0.42, y + 0.17, color=colour, lw=0, zorder=1)
            legend["gap" if test.higher else "no_gap"] = Patch(color=colour)
    for finding in findings:
        question, size = finding.question, finding.size
        look = {"color": _COLOURS[question], "marker": _MARKERS[question], "ms": 3.3, "mew": 0.6}
        legend.setdefault(question, _handle(look))
        if finding.reply != YES:
            name = "corrected" if is_corrected(finding) else "no_yes"
            legend.setdefault(name, _handle({"color": GREY, "marker": "o"} | _FILLS[name]))
            look |= _FILLS[name]
        if size.beats_embeddings:
            legend["beats_embeddings"] = _handle({"color": _COLOURS[ENCODED], "marker": "D"})
            look |= {"marker": "D", "ms": 3}
        _draw_score(axes, size.score, lines[property_of(finding)] + _OFFSETS[question], look)


def _draw_published(
    references: Sequence[Reference],
    question: str,
    beside: Sequence[NamedFinding],
    lines: _Lines,
    legend: _Legend,
    axes: Axes,
) -> None:
    for finding in beside:
        (low, value, high), y = ends_of(finding.size.score), lines[property_of(finding)]
        axes.fill_between([low, high], y - 0.5, y + 0.5, color="#00000014", lw=0, zorder=1)
        axes.plot([value] * 2, [y - 0.45, y + 0.45], color="black", linewidth=0.9, zorder=4)
        legend["own"] = _handle({"color": "black", "marker": "|", "ms": 7, "label": finding.model})
    models = by_model(references)
    for number, (label, cells) in enumerate(models.items()):
        colour = colormaps["plasma"](0.85 * (1 - number / max(len(models) - 1, 1)))
        look = {"color": colour, "marker": "o", "ms": 2.3, "mew": 0.5}
        legend[f"published {number}"] = _handle(look | {"ms": 3.3, "label": label})
        offset = 0.8 * ((number + 0.5) / len(models) - 0.5)
        for cell in (each for each in cells if each.question == question):
            hollow = {} if cell.reply == YES else _FILLS["no_yes"]
            _draw_score(axes, cell.score, lines[cell.row] + offset, look | hollow, width=0.35)
            if hollow:
                legend.setdefault("no_yes", _handle({"color": GREY, "marker": "o"} | hollow))


def _draw_score(
    axes: Axes, score: Interval, y: float, look: Mapping[str, Any], width: float = 0.6
) -> None:
    low, value, high = ends_of(score)
    line = Line2D([low, value, high], [y] * 3, linewidth=width, markevery=[1], zorder=3, **look)
    axes.add_line(line)


def _handle(look: Mapping[str, Any]) -> Line2D:
    return Line2D([], [], **{"linestyle": "none", "ms": 3.3, "mew": 0.7, **look})


def _explain(figure: Figure, legend: _Legend, is_whole: bool) -> None:
    """One legend, of only what was drawn."""
    order = [*QUESTIONS, "beats_embeddings", "no_yes", "corrected", "gap", "no_gap"]
    words = {name: say(f"report.figure.{name}") for name in order if name in legend}
    words |= {name: handle.get_label() for name, handle in legend.items() if name not in order}
    columns = 3 if figure.get_figwidth() == WIDTH else 2
    notes = [say("report.figure.axis"), *([] if is_whole else [say("report.figure.off_scale")])]
    lines = len(notes) + -(-len(words) // columns)
    figure.set_figheight(figure.get_figheight() + 0.07 + 0.13 * lines)
    below: Any = "outside lower center"
    figure.legend(
        [legend[name] for name in words], words.values(), loc=below, ncols=columns,
        title="\n".join(notes), fontsize=6.5, title_fontsize=7, labelspacing=0.35,
        handlelength=1.2,
    )  # fmt: skip
