"""A run's metrics as findings. Each reply is read off an interval that the tables print."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from grounding.instruments.baselines import RUNGS
from grounding.runs.comparison import MARGIN
from grounding.runs.contrasts import p_above
from grounding.runs.findings import (
    CANNOT_TELL,
    ENCODED,
    NO,
    YES,
    BaselineScore,
    Finding,
    Reply,
    reply_to,
)
from grounding.runs.statistics import Interval
from grounding.studies.geometry.method import MEASURES, key_of
from grounding.text.numbers import with_interval

# The claim that a yes needs where there are controls.
ADDS = "adds to spelling and the controls"

# Rungs that have learnt no language. A model must beat these to have found anything.
_LANGUAGE_FREE = ("spelling", "untrained")
_MODELS_OWN = ("untrained", "embeddings")
_ON_EMBEDDINGS = {
    YES: ", and beyond the input embeddings.",
    NO: ", but no better than in the input embeddings.",
    CANNOT_TELL: ", though perhaps no better than in the input embeddings.",
}


def findings_in(metrics: Mapping[str, Interval], margin: float = MARGIN) -> list[Finding]:
    """A finding for each measure of the whole space, from a run's metrics alone."""
    findings = [finding_on(key, metrics, margin) for key in MEASURES if key in metrics]
    return with_verdict(findings, metrics.get("probe_r2_added"))


def finding_on(
    measure: str, metrics: Mapping[str, Interval], margin: float = MARGIN, axis: str = ""
) -> Finding:
    """One measure beside its ladder."""
    key = key_of(axis, measure)

    def value(suffix: str) -> float | None:
        return metrics[f"{key}_{suffix}"]["value"] if f"{key}_{suffix}" in metrics else None

    # A model may lose to the controls and still add to them, which only a probe can show.
    needed = _LANGUAGE_FREE if f"{key}_added" in metrics else (*_LANGUAGE_FREE, "controls")
    ladder = [
        BaselineScore(
            name,
            metrics[f"{key}_{rung}"],
            lead=metrics[f"{key}_beyond_{rung}"],
            must_be_beaten=rung in needed,
            is_shared=rung not in _MODELS_OWN,
        )
        for rung, name in RUNGS.items()
        if f"{key}_{rung}" in metrics
    ]
    return Finding(
        question=ENCODED,
        measure=MEASURES.get(measure, measure),
        score=metrics[key],
        axis=axis,
        chance=value("chance") or 0.0,
        p=value("p"),
        baselines=ladder,
        ceiling=value("ceiling"),
        margin=margin,
        is_main=False,
    )


def with_verdict(
    findings: Sequence[Finding], added: Interval | None, controls: Sequence[str] = ()
) -> list[Finding]:
    """The measures of one space or axis, of which the first now bears the verdict.

    `added` is the R² that the states add to spelling and the `controls`.
    """
    main, *others = findings
    main = replace(main, is_main=True)
    seeing = [other.measure for other in others if other.above_chance == YES]
    if main.above_chance != YES and seeing:
        doubt = f"Another measure is above chance, so the states hold something: {seeing[0]}."
        main = replace(main, doubt=f"{doubt} {main.doubt}".strip())
    if added and main.above_chance == YES:
        main = _with_added(main, added, controls)
    return [replace(main, headline=_headline(main)), *others]


def replies_of(finding: Finding) -> dict[str, Reply]:
    """Whether the model is above "chance" and, only if so, above each rung and "added" to them."""
    beaten = {baseline.name: finding.beats(baseline) for baseline in finding.baselines}
    replies = {"chance": finding.above_chance} | {r: beaten.get(RUNGS[r]) for r in RUNGS}
    replies["added"] = finding.conditions.get(ADDS)
    return {key: reply for key, reply in replies.items() if reply}


def _with_added(finding: Finding, added: Interval, controls: Sequence[str]) -> Finding:
    reply = reply_to(added["low"], added["high"], margin=finding.margin)
    cheaper = f"spelling and these measures of {', '.join(controls)}" if controls else "spelling"
    remark = f"To {cheaper}, the states add an R² of {with_interval(added)}."
    finding = replace(finding, remarks=[*finding.remarks, remark])
    if controls:
        finding = replace(finding, conditions={ADDS: reply}, p_of_conditions=p_above(added, 0.0))
    is_plain = reply == YES and (added["value"] or 0) >= finding.margin
    if is_plain and finding.reply == NO and replies_of(finding).get("untrained") != NO:
        return replace(finding, doubt="It holds something that spelling does not.")
    return finding


def _headline(finding: Finding) -> str:
    replies, subject = replies_of(finding), "This axis" if finding.axis else "The space"
    if replies["chance"] == NO:
        return f"{subject} was not found in the states."
    if replies["chance"] == CANNOT_TELL:
        return f"Cannot tell whether {subject.lower()} is in the states."
    needed = [each for each in finding.baselines if each.must_be_beaten]
    if explaining := [each.name for each in needed if finding.beats(each) == NO]:
        return f"{subject} is in the states, but no better than in {explaining[0]}."
    if replies.get("added") == NO:
        return f"{subject} is in the states, but that adds nothing to spelling and the controls."
    if unsure := [each.name for each in needed if finding.beats(each) == CANNOT_TELL]:
        return f"{subject} is in the states, but {unsure[0]} may explain that."
    if replies.get("added") == CANNOT_TELL:
        return f"{subject} is in the states, but spelling and the controls may explain that."
    beyond = "spelling and the controls" if "controls" in replies else "spelling"
    ending = _ON_EMBEDDINGS[replies["embeddings"]] if "embeddings" in replies else "."
    return f"{subject} is encoded beyond {beyond}{ending}"
