"""The axes' outcomes as a run's items, metrics, tables and figures."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from statistics import fmean

from grounding.instruments.rating.angles import angles
from grounding.runs.folder import Result
from grounding.runs.measures import Measures
from grounding.runs.options import Record
from grounding.runs.statistics import Interval, single
from grounding.runs.verdicts import summary_of
from grounding.studies.steering.details import Crossing
from grounding.studies.steering.directions import KINDS, PATTERN, PROBE
from grounding.studies.steering.findings import finding_of
from grounding.studies.steering.outcome import KEYS, Outcome
from grounding.studies.steering.plan import Plan

AT_THE_LAYER = "Steering at the chosen layer"

_ROWS = {
    "spearman": "unedited ρ",
    "effect_probe": "probe's direction",
    "effect_probe_random": "SD of shuffled probes",
    "effect_probe_edited": "real edits of a few concepts",
    "effect_probe_predicted": "gradient on those concepts",
    "share_backwards": "share that move backwards",
    "effect": "pattern",
    "effect_random": "SD of shuffled patterns",
    "effect_share": "pattern, as a share of the slope",
    "effect_others_fixed": "pattern, other axes fixed",
    "on_scale_kept": "on scale kept",
    "swap_carried": "swap carried",
    "swap_explained": "swap explained",
    "spearman_tested": "ρ before erasure",
    "spearman_erased": "ρ after erasure",
}


def result_of(
    plan: Plan,
    outcomes: Sequence[Outcome],
    crossings: Mapping[Crossing, float],
    title: str,
    is_full: bool,
) -> Result:
    """A run that is not full has neither curves nor figures."""
    findings, metrics = {}, {}
    for outcome in outcomes:
        axis = outcome.axis
        finding = finding_of(outcome, plan.concepts.names, plan.controls.titles)
        finding = finding.with_caveats(*plan.caveats_on(plan.properties[axis][0]))
        findings[axis] = replace(finding, axis=axis) if len(outcomes) > 1 else finding
        metrics[axis] = outcome.metrics
        if (fixed := crossings.get(Crossing(axis, axis, holds_others=True))) is not None:
            metrics[axis]["effect_others_fixed"] = single(fixed, len(outcome.unedited.roles.tested))
    steered = [outcome for outcome in outcomes if outcome.layer is not None]
    replies = {axis: finding.reply for axis, finding in findings.items() if finding.reply}
    levels = {level.axis: level.metrics for outcome in outcomes for level in outcome.levels}
    of_levels = {f"{axis}/{key}": each for axis in levels for key, each in levels[axis].items()}
    of_axes = [own for outcome in outcomes for own in outcome.levels or [outcome]]
    result = Result(
        items=[item for outcome in of_axes for item in _items(plan, outcome)],
        metrics=_of_all_axes(metrics) | of_levels,
        findings=list(findings.values()),
        tables=[_summary(outcomes, metrics), *([_levels(levels)] if levels else [])],
        prompts=plan.prompt_records(),
        facts={
            "axes": list(findings),
            **({"levels": list(levels)} if levels else {}),
            "verdict": summary_of(list(findings.values())) | {"axes": replies},
            "layers": outcomes[0].layers,
            "from_edits": [outcome.axis for outcome in outcomes if outcome.is_from_edits],
            "chosen_layers": {outcome.axis: outcome.layer for outcome in outcomes},
            "roles": {role: min(counts) for role, counts in plan.counts.items()},
            "problems": plan.left_out,
        },
    )
    if not_asked := angles(plan.concepts.domain):
        result.facts["not_asked"] = not_asked
    if not (is_full and steered):
        return result
    from grounding.studies.steering import figures  # Late: matplotlib is slow to import.

    tables = [*result.tables, *(table for outcome in steered for table in _curves(outcome))]
    across = crossings if len({each.edited for each in crossings}) > 1 else {}
    tables += _crossing_tables(across)
    drawn = {
        "layers": figures.by_layer(steered, across, title),
        "doses": figures.by_dose(steered, title),
    }
    return replace(result, tables=tables, figures=drawn)


def _of_all_axes(by_axis: Mapping[str, Mapping[str, Interval]]) -> dict[str, Interval]:
    """With several axes, a plain key holds the mean over those that have a value."""
    if len(by_axis) == 1:
        return dict(*by_axis.values())
    means = {}
    for key in ("effect_probe", "effect", "effect_random", "spearman", "on_scale"):
        own = (metrics[key]["value"] for metrics in by_axis.values() if key in metrics)
        if values := [value for value in own if value is not None]:
            means[key] = single(fmean(values), len(values))
        elif key in KEYS.values():
            means[key] = single(None, 0)
    return means | {f"{a}/{key}": each for a in by_axis for key, each in by_axis[a].items()}


def _items(plan: Plan, outcome: Outcome) -> list[Record]:
    unedited, axis = outcome.unedited, outcome.axis
    items = {
        concept: {
            "id": plan.concepts.items[concept].id,
            "name": plan.concepts.names[concept],
            "axis": axis,
            "truth": float(plan.values[axis][concept]),
            "rating": float(rating),
        }
        for concept, rating in zip(unedited.asked, unedited.ratings, strict=True)
    }
    for kind in () if outcome.layer is None else KINDS:
        for concept, shift in zip(unedited.roles.tested, outcome.effect(kind).shifts, strict=True):
            items[concept][KEYS[kind]] = float(shift) / unedited.spread.value
    return list(items.values())


def _summary(
    outcomes: Sequence[Outcome], metrics: Mapping[str, Mapping[str, Interval]]
) -> Measures:
    table = Measures(AT_THE_LAYER, "measure", keeps_intervals=True)
    for outcome in outcomes:
        table.add("layer", outcome.axis, "none" if outcome.layer is None else str(outcome.layer))
    for key, row in _ROWS.items():
        for axis, own in metrics.items():
            if key in own and own[key]["value"] is not None:
                table.add(row, axis, own[key])
    return table


def _levels(metrics: Mapping[str, Mapping[str, Interval]]) -> Measures:
    table = Measures("Each level in its own question", "level", keeps_intervals=True)
    for level, own in metrics.items():
        for key in ("spearman", "effect_probe", "effect"):
            if own[key]["value"] is not None:
                table.add(level, _ROWS[key], own[key])
    return table


def _curves(outcome: Outcome) -> list[Measures]:
    layers = Measures(f"Effect on {outcome.axis} by layer", "layer", keeps_intervals=True)
    for kind in (PROBE, PATTERN):
        for layer, effect in outcome.by_layer(kind).items():
            layers.add(str(layer), _ROWS[KEYS[kind]], effect.interval)
            layers.add(str(layer), _ROWS[f"{KEYS[kind]}_random"], effect.random)
    doses = Measures(f"Real edits of {outcome.axis} by dose", "dose", keeps_intervals=True)
    for dose, each in outcome.by_dose.items():
        doses.add(f"{dose:g}", "effect for a dose of 1", each.edited.interval)
        if outcome.unedited.on_scale:
            doses.add(f"{dose:g}", _ROWS["on_scale_kept"], each.kept)
    return [layers, doses]


def _crossing_tables(crossings: Mapping[Crossing, float]) -> list[Measures]:
    plain = Measures("Effect of each probe's direction on each axis's ratings", "direction")
    fixed = Measures("Effect of each pattern, with the other axes fixed", "pattern")
    for (edited, rated, holds_others), effect in crossings.items():
        (fixed if holds_others else plain).add(edited, rated, effect)
    return [plain, fixed]
