"""The look that all figures share."""

import io
import warnings
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

Draw = TypeVar("Draw", bound=Callable[..., Any])

WIDTH = 7.0  # Inches: the text width of a two-column paper, at which the type is 8 points.
# Okabe and Ito's colours and one of Tol's, which colour-blind readers can tell apart. Each series
# also has a marker or a dash of its own, so that a grey print can be read.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#882255")
MARKERS = "osD^vPX<>"
GREY = "#666666"
BARS = "Bars are 95% intervals."

_MOST_WRITTEN = 16  # A heat map of more names has no room for its figures.

_STYLE: Any = {
    "text.parse_math": False,  # A name with a dollar sign in it is text, not mathematics.
    "pdf.fonttype": 42,  # Publishers refuse matplotlib's default, Type 3.
    "font.size": 8,
    "figure.titlesize": 9.5,
    "figure.titleweight": "bold",
    "axes.titlesize": 8.5,
    "axes.prop_cycle": cycler(color=COLOURS),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.6,
    "axes.axisbelow": True,
    "grid.color": "#ebebeb",
    "grid.linewidth": 0.6,
    "lines.linewidth": 1.3,
    "lines.markersize": 4,
    "xtick.labelsize": 7.5,
    "ytick.labelsize": 7.5,
    "xtick.major.width": 0.6,
    "ytick.major.width": 0.6,
    "legend.frameon": False,
    "legend.fontsize": 7.5,
    "legend.title_fontsize": 7.5,
    "legend.columnspacing": 1.4,
}


def styled(draw: Draw) -> Draw:
    """Decorate a function that draws, so that it draws in the shared style."""
    return mpl.rc_context(_STYLE)(draw)


def encode(figure: Figure, kind: str) -> bytes:
    """The figure as a file of this kind, "png" or "pdf"."""
    buffer = io.BytesIO()
    with mpl.rc_context(_STYLE), without_glyph_warnings():
        # Without its date, a PDF of the same figure is the same file.
        metadata = {"CreationDate": None} if kind == "pdf" else None
        figure.savefig(buffer, format=kind, dpi=200, metadata=metadata)
    return buffer.getvalue()


@contextmanager
def without_glyph_warnings() -> Iterator[None]:
    """A character that the font lacks is drawn as a box, which says as much as the warning."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


def series_look(number: int) -> dict[str, Any]:
    """The colour and the marker of a figure's nth series. No two of the first 72 are the same."""
    return {"color": COLOURS[number % len(COLOURS)], "marker": MARKERS[number % len(MARKERS)]}


def legend_below(figure: Figure, first: Sequence[str] = (), note: str = "") -> None:
    """One legend for all panels, under `note`. The names in `first` come before the others."""
    entries: dict[str, Any] = {}
    for axes in figure.axes:
        handles, names = axes.get_legend_handles_labels()
        entries |= dict(zip(names, handles, strict=True))
    names = list(dict.fromkeys([*(name for name in first if name in entries), *entries]))
    if not names:
        return
    widths = [0.47 + 0.058 * len(name) for name in names]  # In inches, with the marker.
    fitting = max(1, int(figure.get_figwidth() / max(widths)))
    rows = 1 if sum(widths) < figure.get_figwidth() else -(-len(names) // fitting)
    figure.set_figheight(figure.get_figheight() + 0.1 + 0.17 * (rows + len(note.splitlines())))
    below: Any = "outside lower center"
    figure.legend(
        [entries[n] for n in names], names, loc=below, ncols=-(-len(names) // rows), title=note
    )


@styled
def mark_synthetic(figure: Figure) -> None:
    """Say in its title that a figure shows generated data."""
    figure.suptitle(f"{figure.get_suptitle()} (synthetic data)".strip())


def heat_map(
    axes: Axes, values: Any, names: Sequence[str], label: str, starred: Collection[object] = ()
) -> None:
    """A square of signed values with their figures. `starred` has rows and columns to mark."""
    limit = max(float(np.nanmax(np.abs(values), initial=0)), 0.1)
    image = axes.imshow(values, cmap="RdBu_r", vmin=-limit, vmax=limit)
    for cell, value in np.ndenumerate(values) if len(names) <= _MOST_WRITTEN else ():
        text = "–" if np.isnan(value) else f"{value:z.2f}".replace("0.", ".").replace("-", "−")
        colour = "white" if abs(value) > 0.6 * limit else "black"
        text += "*" * (cell in starred)
        axes.text(cell[1], cell[0], text, ha="center", va="center", color=colour, fontsize=6.5)
    labels = [name if len(name) <= 24 else f"{name[:23]}…" for name in names]
    axes.set_xticks(range(len(names)), labels, rotation=40, ha="right", rotation_mode="anchor")
    axes.set_yticks(range(len(names)), labels)
    axes.spines[:].set_visible(False)
    axes.figure.colorbar(image, ax=axes, label=label, shrink=0.8)


def panels(rows: int, columns: int, side: float, title: str) -> tuple[Figure, Any]:
    """A grid of square axes for pictures, with no ticks."""
    figure = Figure(figsize=(max(side * columns + 1, 6), side * rows + 0.8), layout="constrained")
    figure.suptitle(title)
    grid = figure.subplots(rows, columns, squeeze=False)
    for axes in grid.flat:
        axes.set(xticks=[], yticks=[])
        axes.spines[:].set_visible(False)
    return figure, grid
