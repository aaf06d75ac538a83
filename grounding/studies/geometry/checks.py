"""A run's metrics as checks. Each rests on an interval that the tables print."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from grounding.instruments.baselines import BASELINES
from grounding.runs.findings import (
    CHANCE,
    ENCODED,
    MARGIN,
    YES,
    BaselineScore,
    Caveat,
    Check,
    Finding,
)
from grounding.runs.statistics import Interval
from grounding.studies.geometry.method import MEASURES, key_of

# Baselines that have learnt no language. A model must beat these to have found anything.
_LANGUAGE_FREE = ("spelling", "untrained")
_MODELS_OWN = ("untrained", "embeddings")


def finding_on(
    measure: str, metrics: Mapping[str, Interval], margin: float = MARGIN, axis: str = ""
) -> Finding:
    """One measure beside its baselines."""
    key = key_of(axis, measure)

    def value(suffix: str) -> float | None:
        return metrics[f"{key}_{suffix}"]["value"] if f"{key}_{suffix}" in metrics else None

    # A model may lose to the controls and still add to them, which only a probe can show.
    needed = _LANGUAGE_FREE if f"{key}_added" in metrics else (*_LANGUAGE_FREE, "controls")
    baselines = [
        BaselineScore(
            name,
            metrics[f"{key}_{baseline}"],
            lead=metrics[f"{key}_beyond_{baseline}"],
            must_be_beaten=baseline in needed,
            is_shared=baseline not in _MODELS_OWN,
            id=baseline,
        )
        for baseline, name in BASELINES.items()
        if f"{key}_{baseline}" in metrics
    ]
    return Finding(
        question=ENCODED,
        measure=MEASURES.get(measure, measure),
        score=metrics[key],
        axis=axis,
        chance=value("chance") or 0.0,
        p=value("p"),
        baselines=baselines,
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
    details = {"controls": list(controls)}
    main = replace(main, is_main=True, template="geometry.encoded", details=details)
    if seeing := next((other.measure for other in others if other.above_chance == YES), None):
        main = main.with_caveats(
            Caveat("geometry.another_measure", {"measure": seeing}, "bars no", [CHANCE])
        )
    if added:
        check = Check("added", added, is_needed=bool(controls))
        main = replace(main, other_checks=[check])
        if check.reply(main.margin) == YES:
            main = main.with_caveats(
                Caveat("geometry.adds_to_spelling", {}, "bars no", ["spelling"], added["value"])
            )
    return [main, *others]
