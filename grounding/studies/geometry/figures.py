"""Scores by layer, with the baselines under them."""

from collections.abc import Mapping
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from grounding.instruments.baselines import BASELINES
from grounding.report.figures.findings import THE_MODEL
from grounding.report.figures.trends import CHANCE
from grounding.runs.plots import COLOURS, WIDTH, legend_below, styled
from grounding.runs.statistics import Interval
from grounding.studies.geometry.method import MEASURES

# Each source has the colour that it has in `beside_baselines`.
_LOOKS: dict[str, dict[str, Any]] = {
    "model": {"color": COLOURS[0], "label": THE_MODEL},
    "spelling": {"color": COLOURS[1], "linestyle": "--"},
    "untrained": {"color": COLOURS[2], "linestyle": (0, (2.5, 1.2))},
    "embeddings": {"color": COLOURS[3], "linestyle": "-."},
    "group": {"color": COLOURS[4], "linestyle": (0, (8, 2))},
    "controls": {"color": COLOURS[5], "linestyle": (0, (4, 1, 1, 1, 1, 1))},
    "ceiling": {"color": "black", "linestyle": (0, (10, 2)), "label": "noise ceiling"},
}


@styled
def by_layer(
    values: Mapping[str, Mapping[str, list[float]]], metrics: Mapping[str, Interval], title: str
) -> Figure:
    """A panel for each measure. `values` is by "model" or baseline, measure and layer."""
    measures = [measure for measure in MEASURES if measure in values["model"]]
    figure = Figure(figsize=(WIDTH, 2.3), layout="constrained")
    figure.suptitle(title)
    panels = figure.subplots(1, len(measures), squeeze=False)[0]
    for axes, measure in zip(panels, measures, strict=True):
        layers = len(values["model"][measure])
        for source, by_measure in values.items():
            line = by_measure.get(measure, [])
            if source == "model":
                axes.plot(
                    line, marker="o", markersize=2.5 if layers > 1 else 6, zorder=3, **_look(source)
                )
            elif len(line) > 1:
                axes.plot(line, linewidth=1.2, **_look(source))
            elif line:
                axes.axhline(line[0], linewidth=1.2, **_look(source))
        ends: Any = metrics[measure]["low"], metrics[measure]["high"]
        axes.axhspan(*ends, color="#0072b21a", linewidth=0, label="the model's 95% interval")
        _draw_levels(axes, metrics, measure)
        axes.set(xlabel="Layer", ylabel=MEASURES[measure])
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
        if layers == 1:
            axes.set(xticks=[0], xticklabels=["the only one"])
    legend_below(figure)
    return figure


def _draw_levels(axes: Axes, metrics: Mapping[str, Interval], measure: str) -> None:
    if ceiling := metrics.get(f"{measure}_ceiling", {"value": None})["value"]:
        axes.axhline(ceiling, linewidth=0.9, **_look("ceiling"))
    chance = metrics.get(f"{measure}_chance", {"value": 0.0})["value"]
    axes.axhline(chance or 0.0, color="black", linestyle=":", linewidth=0.9, label=CHANCE)


def _look(source: str) -> dict[str, Any]:
    return {"label": BASELINES.get(source)} | _LOOKS[source]
