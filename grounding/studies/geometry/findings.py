"""All the findings of a run: for the space and each axis, in other groups and within words."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from grounding.instruments.correlations import UNSCORED
from grounding.instruments.probe import CrossValidation
from grounding.instruments.rank_correlation import RankCorrelation
from grounding.instruments.sample import Sample
from grounding.runs.facts import Verdict
from grounding.runs.findings import CHANCE, MARGIN, YES, Caveat, Finding, all_of
from grounding.runs.statistics import Interval
from grounding.runs.verdicts import summary_of
from grounding.studies.geometry.analysis import Measured
from grounding.studies.geometry.checks import finding_on, with_verdict
from grounding.studies.geometry.design import Design
from grounding.studies.geometry.method import MEASURES, SPEARMAN, TRANSFER, WITHIN, key_of
from grounding.studies.geometry.power import effective_count, power_caveat
from grounding.studies.geometry.synonyms import SynonymCheck
from grounding.text.sentences import say

_CORRELATION_MARGIN = 0.15
_ROUNDING = 1e-3  # In standard deviations of the truth.
_TRANSFER, _WITHIN = "geometry.transfer", "geometry.within"


def findings_of_run(
    design: Design,
    model: Measured,
    metrics: Mapping[str, Interval],
    controls: Sequence[str],
    synonyms: SynonymCheck,
) -> list[Finding]:
    """The whole space comes first, and the first of all is the run's verdict."""
    findings = []
    for axis in design.targets:
        main, *others = _encoded(axis, design, model, metrics, controls)
        main = main.with_caveats(synonyms.caveat(main))
        findings += [main, *others, *_correlations(main, design, model, metrics)]
    return [_beside_its_axes(finding, findings) for finding in findings]


def without_untrained(findings: Sequence[Finding]) -> list[Finding]:
    """The findings of a run that was told to leave that baseline out."""
    caveat = Caveat("geometry.no_untrained", kind="on yes")
    qualifier = say("geometry.without_untrained")
    return [replace(finding, qualifier=qualifier).with_caveats(caveat) for finding in findings]


def verdict_record(findings: Sequence[Finding]) -> Verdict:
    """The verdict for `run.json`. With `train_on`, a yes needs every group's yes too."""
    main, *others = (each for each in findings if each.is_main and not each.axis)
    record = summary_of(findings)
    record.update(main.replies)  # type: ignore[typeddict-item]  # The ids are its keys.
    if transfers := {f.setting: f.reply for f in others if f.template == _TRANSFER and f.reply}:
        record["transfer"] = transfers
        record["reply"] = all_of([record["reply"], *transfers.values()])
    if within := next((each.reply for each in others if each.template == _WITHIN), None):
        record["within"] = within
    return record


def _beside_its_axes(whole: Finding, findings: Sequence[Finding]) -> Finding:
    """A mean over axes can hide what one of them holds."""
    if whole.axis or not whole.is_main:
        return whole
    same = whole.question, whole.setting, YES
    axes = [
        f.axis
        for f in findings
        if f.axis and f.is_main and (f.question, f.setting, f.reply) == same
    ]
    needed = [check.id for check in whole.checks if check.is_needed]
    caveat = Caveat("geometry.an_axis_is_encoded", {"axes": axes}, "bars no", needed)
    return whole.with_caveats(caveat) if axes else whole


def _encoded(
    axis: str,
    design: Design,
    model: Measured,
    metrics: Mapping[str, Interval],
    controls: Sequence[str],
) -> list[Finding]:
    measures = [measure for measure in MEASURES if key_of(axis, measure) in metrics]
    if design.is_sparse:  # Its points are a guess from few pairs, and the pairs are the data.
        measures.sort(key=lambda measure: measure != "rsa")
    setting = say("geometry.at_home", home=design.method.home_groups)
    findings = [replace(finding_on(m, metrics, axis=axis), setting=setting) for m in measures]
    key = key_of(axis, measures[0])
    main, *others = with_verdict(findings, metrics.get(f"{key}_added"), controls)
    main = replace(
        main,
        needs_size=True,
        influences=model.scores[key].parts(design.concepts.names),
        as_correlation=_as_correlation(main, design, model, metrics),
    )
    if main.above_chance == YES:
        if main.checks[0].is_negligible(main.margin):
            main = main.with_caveats(*_on_lopsided_axes(design, axis))
        return [main, *others]
    if probe := model.probes.get(key):
        count, effective = len(set(probe.folds.units)), effective_count(probe.target)
        power = power_caveat(count, effective, "independent concepts", MARGIN, is_r2=True)
    else:
        power = power_caveat(design.distances.pairs, design.distances.pairs, "pairs", MARGIN)
    return [main.with_caveats(power, *_on_lopsided_axes(design, axis)), *others]


def _as_correlation(
    main: Finding, design: Design, model: Measured, metrics: Mapping[str, Interval]
) -> Finding | None:
    """The probe's ρ. Its influences go by name, so that it can be paired with ratings."""
    probe = model.probes.get(key_of(main.axis, "probe_r2"))
    if probe is None or design.is_sparse:
        return None
    influences: dict[str, float] = defaultdict(float)
    for name, own in zip(design.concepts.names, RankCorrelation(probe).as_tested, strict=True):
        influences[name] += float(own)
    found = finding_on(SPEARMAN, metrics, axis=main.axis)
    return replace(
        found,
        measure="Probe ρ",
        setting=main.setting,
        ceiling=_ceiling_of_rho(design, main.axis),
        influences=dict(influences),
    )


def _ceiling_of_rho(design: Design, axis: str) -> float | None:
    """It is known for a single axis, which may be the whole space."""
    domain = design.concepts.domain
    only, *others = [axis] if axis else domain.axes
    if others or not only:
        return None
    return domain.axis_ceiling(only, with_rsa=False).get("spearman")


def _correlations(
    encoded: Finding, design: Design, model: Measured, metrics: Mapping[str, Interval]
) -> list[Finding]:
    """Those on transfer to each other group, and on the differences within words."""
    axis, findings = encoded.axis, []
    for group, cells in design.other_groups.items():
        measure = f"{TRANSFER}_{group}"
        found = replace(
            finding_on(measure, metrics, _CORRELATION_MARGIN, axis),
            measure="Transfer r",
            setting=say(f"{_TRANSFER}.setting", home=design.method.home_groups, group=group),
            influences=model.scores[key_of(axis, measure)].parts(design.rows.names),
            template=_TRANSFER,
        )
        findings.append(_as_verdict(found, encoded, design, design.rows, [cells != UNSCORED]))
    if key_of(axis, WITHIN) in metrics:
        found = finding_on(WITHIN, metrics, _CORRELATION_MARGIN, axis)
        found = replace(found, measure="Within-word r", units="words", template=_WITHIN)
        found = found.with_caveats(
            _on_unread_senses(design, model.probes[key_of(axis, "probe_r2")])
        )
        findings.append(_as_verdict(found, encoded, design, design.concepts, design.senses))
    return findings


def _on_unread_senses(design: Design, probe: CrossValidation) -> Caveat | None:
    """A causal model gives a word's rows one state if their sentences differ only after it."""
    alike = sum(
        np.ptp(probe.predictions[rows] / probe.target.scales, axis=0).max() < _ROUNDING
        for rows in design.senses
    )
    caveat = Caveat("geometry.senses_read_alike", {"words": int(alike)}, "bars no")
    return caveat if alike > len(design.senses) / 2 else None


def _as_verdict(
    found: Finding, encoded: Finding, design: Design, rows: Sample, cells: Sequence[Any]
) -> Finding:
    """A correlation within each of some `cells` of rows, with whatever it could have missed."""
    found = replace(found, is_main=True, question=say(f"{found.template}.question"))
    if found.reply == YES:
        return found
    target = rows.axis_targets.get(found.axis, rows.target)
    within = np.vstack([target.points[c] - target.points[c].mean(axis=0) for c in cells])
    effective = effective_count(replace(target, points=within))
    lopsided = _on_lopsided_axes(design, found.axis)
    if found.above_chance == YES:  # A few rows shrink a lead as they do a score.
        power = power_caveat(len(within), effective, "rows", found.margin) if lopsided else None
        return found.with_caveats(power, *lopsided)
    power = power_caveat(found.score["n"], effective, found.units, found.margin)
    return found.with_caveats(power, *_inherited(encoded, found.margin), *lopsided)


def _inherited(encoded: Finding, margin: float) -> list[Caveat]:
    """A correlation uses the probe of `encoded`, and misses whatever that could have missed."""
    if encoded.above_chance == YES:
        return []
    return [
        Caveat(
            "geometry.probe_could_miss",
            {"code": caveat.code, "figures": caveat.figures, "own_hides": caveat.hides},
            "bars no",
            hides=caveat.hides and caveat.hides * margin / encoded.margin,
        )
        for caveat in encoded.caveats
        if caveat.kind == "bars no" and CHANCE in (caveat.checks or [CHANCE])
    ]


def _on_lopsided_axes(design: Design, axis: str) -> list[Caveat]:
    own = (each for each in design.concepts.domain.lopsided_axes if axis in ("", each.axis))
    return [Caveat("verdicts.on_the_data", {"note": str(each.sentence)}) for each in own]
