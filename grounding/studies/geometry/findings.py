"""All the findings of a new run: for the space and each axis, in other groups and within words."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from grounding.instruments.arrays import Target
from grounding.instruments.correlations import UNSCORED
from grounding.instruments.inference import fewest_to_see
from grounding.instruments.probe import CrossValidation
from grounding.instruments.sample import Sample
from grounding.report.findings.named import verdict
from grounding.runs.comparison import MARGIN
from grounding.runs.findings import ENCODED, NO, YES, Finding, all_of
from grounding.runs.options import Record
from grounding.runs.statistics import Interval
from grounding.studies.geometry.analysis import Measured
from grounding.studies.geometry.design import Design
from grounding.studies.geometry.method import MEASURES, TRANSFER, WITHIN, key_of
from grounding.studies.geometry.verdict import finding_on, replies_of, with_verdict
from grounding.text.lists import listed

TRANSFERS = "Does the probe transfer?"
FOLLOWS_SENSES = "Do the states follow the differences within a word?"

_CORRELATION_MARGIN = 0.15


def findings_of_run(
    design: Design, model: Measured, metrics: Mapping[str, Interval], controls: Sequence[str] = ()
) -> list[Finding]:
    """The whole space comes first, and the first of all is the run's verdict."""
    findings = []
    for axis in design.targets:
        measures = _encoded(axis, design, model, metrics, controls)
        findings += [*measures, *_correlations(measures[0], design, model, metrics)]
    return [_beside_its_axes(finding, findings) for finding in findings]


def without_untrained(findings: Sequence[Finding]) -> list[Finding]:
    """The findings of a run that was told to leave that rung out."""
    remark = "Untrained weights were left out, so the architecture alone may explain this."
    return [
        replace(
            finding,
            caveat="no untrained rung",
            remarks=[*finding.remarks, remark] if finding.reply == YES else finding.remarks,
        )
        for finding in findings
    ]


def verdict_record(findings: Sequence[Finding]) -> Record:
    """The verdict for `run.json`. With `train_on`, a yes needs every group's yes too."""
    main, *others = (each for each in findings if each.is_main and not each.axis)
    record: Record = {"reply": main.reply, **replies_of(main)}
    if transfers := {each.setting: each.reply for each in others if each.question == TRANSFERS}:
        replies = [reply for reply in (main.reply, *transfers.values()) if reply]
        record |= {"reply": all_of(replies), "transfer": transfers}
    for finding in others:
        if finding.question == FOLLOWS_SENSES:
            record["within"] = finding.reply
    of_axes = (each for each in findings if each.axis and each.is_main)
    if axes := {each.axis: each.reply for each in of_axes if each.question == ENCODED}:
        record["axes"] = axes
    return record | {"text": " ".join(map(verdict, [main, *others]))}


def _beside_its_axes(whole: Finding, findings: Sequence[Finding]) -> Finding:
    """A mean over axes can hide what one of them holds."""
    if whole.axis or not whole.is_main or whole.reply != NO:
        return whole
    same = whole.question, whole.setting, YES
    axes = [f.axis for f in findings if f.is_main and (f.question, f.setting, f.reply) == same]
    if not axes:
        return whole
    doubt = f"Taken alone, {listed(axes)} gets a yes {whole.setting}".strip()
    return replace(whole, doubt=f"{doubt}.", headline="")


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
    setting = f"in {listed(design.method.home_groups)}" if design.method.home_groups else ""
    main, *others = (replace(finding_on(m, metrics, axis=axis), setting=setting) for m in measures)
    key = key_of(axis, measures[0])
    main = replace(main, parts=model.scores[key].parts(design.concepts.names))
    if main.above_chance != YES:
        if probe := model.probes.get(key):
            doubt = _doubt_on_probe(probe)
        else:
            doubt = _doubt_on_correlation(design.distances.pairs, "pairs", MARGIN)
        main = replace(main, doubt=doubt, remarks=_hints(design, axis))
    return with_verdict([main, *others], metrics.get(f"{key}_added"), controls)


def _correlations(
    encoded: Finding, design: Design, model: Measured, metrics: Mapping[str, Interval]
) -> list[Finding]:
    """They use the probe of `encoded`, and miss whatever it could have missed."""
    axis, home, findings = encoded.axis, listed(design.method.home_groups), []

    def correlation(measure: str, units: str, rows: Sample, cells: Sequence[Any]) -> Finding:
        found = finding_on(measure, metrics, _CORRELATION_MARGIN, axis)
        found = replace(found, is_main=True, units=units)
        if found.reply == YES:
            return found
        target, margin = rows.axis_targets.get(axis, rows.target), found.margin
        within = np.vstack([target.points[c] - target.points[c].mean(axis=0) for c in cells])
        varying, effect = replace(target, points=within), f"a correlation of {margin:g}"
        doubt, hints = "", _hints(design, axis)
        if found.above_chance != YES:
            doubt = _doubt_on_correlation(found.score["n"], units, margin)
            doubt = doubt or ("" if encoded.above_chance == YES else encoded.doubt)
        if found.above_chance != YES or hints:  # A few rows shrink a lead as they do a score.
            doubt = doubt or _doubt_on_variance(varying, fewest_to_see(margin), effect)
        return replace(found, doubt=doubt, remarks=hints)

    for group, cells in design.other_groups.items():
        setting = f"from {home} to {group}"
        found = replace(
            correlation(f"{TRANSFER}_{group}", "concepts", design.rows, [cells != UNSCORED]),
            question=TRANSFERS,
            measure="Transfer r",
            setting=setting,
            parts=model.scores[key_of(axis, f"{TRANSFER}_{group}")].parts(design.rows.names),
        )
        findings.append(replace(found, headline=f"Transfer {setting}: {found.reply}."))
    if key_of(axis, WITHIN) in metrics:
        found = correlation(WITHIN, "words", design.concepts, design.senses)
        found = replace(found, question=FOLLOWS_SENSES, measure="Within-word r")
        findings.append(replace(found, headline=f"Differences within a word: {found.reply}."))
    return findings


def _hints(design: Design, axis: str) -> list[str]:
    lopsided = design.concepts.domain.lopsided_axes
    return [each.sentence for each in lopsided if axis in ("", each.axis)]


def _doubt_on_probe(probe: CrossValidation) -> str:
    """Why the probe could have missed an R² of the margin, if it could."""
    needed, units = fewest_to_see(math.sqrt(MARGIN)), len(set(probe.folds.units))
    if units < needed:
        return (
            f"An R² of {MARGIN:g} would take {needed} independent concepts to show, and the run "
            f"has {units}."
        )
    return _doubt_on_variance(probe.target, needed, f"an R² of {MARGIN:g}")


def _doubt_on_variance(target: Target, needed: int, effect: str) -> str:
    """Why these values count as fewer than the `needed` concepts, if they do."""
    squares = np.square(target.scaled)
    if target.is_isotropic:
        squares = squares.mean(axis=1, keepdims=True)
    # This is about the number of concepts for normal values, and 3 if one holds all the variance.
    effective = np.min(3 * squares.sum(axis=0) ** 2 / np.square(squares).sum(axis=0).clip(1e-12))
    if effective >= needed:
        return ""
    return (
        f"So few concepts hold so much of the variance that they count as {effective:.0f}, "
        f"and {effect} would take {needed} to show."
    )


def _doubt_on_correlation(count: int, what: str, margin: float) -> str:
    """Why a correlation over `count` of `what` could have missed one of the margin, if it could."""
    needed = fewest_to_see(margin)
    if count >= needed:
        return ""
    return (
        f"A correlation of {margin:g} would take {needed:,} {what} to show, and the run has "
        f"{count:,}."
    )
