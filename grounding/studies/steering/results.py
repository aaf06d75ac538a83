"""The axes' outcomes as a run's items, metrics, tables and figures."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from statistics import fmean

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
    "effect": "pattern",
    "effect_random": "shuffled patterns",
    "effect_probe": "probe's direction",
    "effect_probe_random": "shuffled probes",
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
        finding = finding.with_caveats(plan.caveat_on(axis))
        findings[axis] = replace(finding, axis=axis) if len(outcomes) > 1 else finding
        metrics[axis] = outcome.metrics
        if (fixed := crossings.get(Crossing(axis, axis, holds_others=True))) is not None:
            metrics[axis]["effect_others_fixed"] = single(fixed, len(outcome.unedited.roles.tested))
    steered = [outcome for outcome in outcomes if outcome.layer is not None]
    replies = {axis: finding.reply for axis, finding in findings.items() if finding.reply}
    result = Result(
        items=[item for outcome in outcomes for item in _items(plan, outcome)],
        metrics=_of_all_axes(metrics),
        findings=list(findings.values()),
        tables=[_summary(outcomes, metrics)],
        prompts=plan.prompt_records(),
        facts={
            "axes": list(findings),
            "verdict": summary_of(list(findings.values())) | {"axes": replies},
            "layers": outcomes[0].layers,
            "chosen_layers": {outcome.axis: outcome.layer for outcome in outcomes},
            "roles": {role: min(counts) for role, counts in plan.counts.items()},
            "problems": plan.left_out,
        },
    )
    if not (is_full and steered):
        return result
    from grounding.studies.steering import figures  # Late: matplotlib is slow to import.

    tables = [*result.tables, *(table for outcome in steered for table in _curves(outcome))]
    drawn = {"layers": figures.by_layer(steered, title), "doses": figures.by_dose(steered, title)}
    if len(steered) > 1:
        tables += _crossing_tables(crossings)
        drawn["axes"] = figures.axes_against_axes([o.axis for o in steered], crossings, title)
    return replace(result, tables=tables, figures=drawn)


def _of_all_axes(by_axis: Mapping[str, Mapping[str, Interval]]) -> dict[str, Interval]:
    """With several axes, a plain key holds the mean over those that have a value."""
    if len(by_axis) == 1:
        return dict(*by_axis.values())
    means = {}
    for key in (*KEYS.values(), "effect_random", "spearman", "on_scale"):
        values = [x for metrics in by_axis.values() if (x := metrics[key]["value"]) is not None]
        means[key] = single(fmean(values) if values else None, len(values))
    own = {f"{axis}/{key}": each for axis in by_axis for key, each in by_axis[axis].items()}
    return means | own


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
            items[concept][KEYS[kind]] = float(shift) / unedited.slope.value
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


def _curves(outcome: Outcome) -> list[Measures]:
    tables = []
    for over, effects_of in (("layer", outcome.by_layer), ("dose", outcome.by_dose)):
        table = Measures(f"Effect on {outcome.axis} by {over}", over, keeps_intervals=True)
        patterns, probes = effects_of(PATTERN), effects_of(PROBE)
        for (at, pattern), probe in zip(patterns.items(), probes.values(), strict=True):
            row = f"{at:g}"
            table.add(row, _ROWS["effect"], pattern.interval)
            table.add(row, _ROWS["effect_random"], pattern.random)
            table.add(row, _ROWS["effect_probe"], probe.interval)
            table.add(row, _ROWS["effect_probe_random"], probe.random)
            table.add(row, _ROWS["on_scale_kept"], min(pattern.kept, probe.kept))
        tables.append(table)
    return tables


def _crossing_tables(crossings: Mapping[Crossing, float]) -> list[Measures]:
    title = "Effect of each pattern on each axis's ratings"
    plain, fixed = (
        Measures(title, "pattern"),
        Measures(f"{title}, with the others fixed", "pattern"),
    )
    for (edited, rated, holds_others), effect in crossings.items():
        (fixed if holds_others else plain).add(edited, rated, effect)
    return [plain, fixed]
