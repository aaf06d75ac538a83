"""The tables that a run stores beside its findings."""

from collections.abc import Mapping
from itertools import combinations

from grounding.instruments.baselines import BASELINES
from grounding.instruments.inference import Uncertainty
from grounding.runs.comparison import holm
from grounding.runs.measures import Measures
from grounding.runs.statistics import Interval
from grounding.studies.geometry.analysis import Measured
from grounding.studies.geometry.design import Design
from grounding.studies.geometry.method import MEASURES, key_of
from grounding.studies.geometry.metrics import axis_scores
from grounding.studies.geometry.outcome import Outcome
from grounding.text.numbers import p_value
from grounding.text.sentences import say

BY_LAYER = "By layer"


def tables_of(outcome: Outcome) -> list[Measures]:
    """Those that do not apply to a run are empty."""
    design, metrics = outcome.design, outcome.metrics
    return [
        _added(design, metrics),
        _axes(design, outcome.model),
        _levels(design, metrics),
        _errors(metrics, design.concepts.domain.unit),
        _layers(outcome.model.by_layer),
    ]


def _added(design: Design, metrics: Mapping[str, Interval]) -> Measures:
    """What the states add, for the whole space and each axis."""
    table = Measures(
        "What the states add to spelling and any controls", "axis", keeps_intervals=True
    )
    for axis in design.targets if design.folds else ():
        table.add(axis or "the whole space", "added R²", metrics[key_of(axis, "probe_r2_added")])
    return table


def _axes(design: Design, model: Measured) -> Measures:
    """The paired test of each two axes, with the better one first."""
    note = say("geometry.notes.axes_compared")
    table = Measures("Axes compared", "axes", note=note, keeps_intervals=True)
    scores, leads = axis_scores(design, model), {}
    for pair in combinations(scores, 2):
        better, worse = sorted(pair, key=lambda axis: -scores[axis].value)
        leads[f"{better} over {worse}"] = Uncertainty(scores[better].lead_over(scores[worse]))
    corrected = holm([lead.p_above(0.0) for lead in leads.values()])
    for (row, lead), p in zip(leads.items(), corrected, strict=True):
        table.add(row, "lead in R²", lead.interval())
        table.add(row, "paired test", p_value(p))
    return table


def _levels(design: Design, metrics: Mapping[str, Interval]) -> Measures:
    """The scores of which a category's are the mean."""
    table = Measures("Each level against the rest", "level", keeps_intervals=True)
    for level in design.concepts.domain.level_of:
        for measure, name in MEASURES.items():
            if score := metrics.get(key_of(level, measure)):
                table.add(level, name, score)
    return table


def _errors(metrics: Mapping[str, Interval], unit: str) -> Measures:
    """How far the probes' predictions are off. `unit` is that of the domain's distance."""
    table = Measures("The probe's error", "from", keeps_intervals=True)
    for row, suffix in {
        "the model": "",
        **{BASELINES[baseline]: f"_{baseline}" for baseline in BASELINES},
    }.items():
        if error := metrics.get(f"probe_error{suffix}"):
            table.add(row, f"mean error ({unit})" if unit else "mean error", error)
    return table


def _layers(model: Mapping[str, list[float]]) -> Measures:
    """The model's value of each measure at each layer."""
    table = Measures(BY_LAYER, "layer")
    for measure in (measure for measure in MEASURES if measure in model):
        for layer, value in enumerate(model[measure]):
            table.add(str(layer), MEASURES[measure], value)
    return table
