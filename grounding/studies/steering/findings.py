"""Whether a property is used: its ratings move along the pattern and the probe's direction."""

from collections.abc import Sequence

from grounding.runs.findings import CHANCE, USED, BaselineScore, Caveat, Check, Finding
from grounding.runs.statistics import single
from grounding.studies.steering.directions import KINDS, PATTERN, PROBE, Kind
from grounding.studies.steering.effects import SMALLEST
from grounding.studies.steering.outcome import Outcome

EFFECT = "Steering effect"

_MOST_DOSE_FOR_NO = 2
_CHECKS = {PATTERN: [CHANCE, "shuffles", "pattern"], PROBE: ["probe", "probe_shuffles"]}


def finding_of(outcome: Outcome, names: Sequence[str], controls: Sequence[str] = ()) -> Finding:
    """`names` are the sample's, and `controls` were held fixed."""
    if outcome.layer is None:
        unscored = Finding(question=USED, measure=EFFECT, score=single(None, 0))
        return unscored.with_caveats(outcome.unedited.obstacle)
    pattern, probe = outcome.effect(PATTERN), outcome.effect(PROBE)
    shuffled = BaselineScore(
        "shuffled directions",
        single(pattern.random, len(pattern.shuffles)),
        pattern.lead,
        must_be_beaten=True,
        is_shared=False,
        id="shuffles",
    )
    finding = Finding(
        question=USED,
        measure=EFFECT,
        score=pattern.interval,
        p=pattern.p,
        baselines=[shuffled],
        other_checks=[
            Check("pattern", pattern.interval, least_effect=SMALLEST, is_follow_up=False),
            Check("probe", probe.interval, least_effect=SMALLEST, is_follow_up=False),
            Check("probe_shuffles", probe.lead, p=probe.p, is_follow_up=False),
        ],
        margin=SMALLEST,
        influences=outcome.influences(names),
        template="steering.used",
        details={
            "layer": outcome.layer,
            "layers": list(outcome.layers),
            "controls": list(controls),
            "probe_p": probe.p,
            "probe_random": probe.random,
        },
    )
    large_dose = Caveat("steering.large_dose", {"most": _MOST_DOSE_FOR_NO}, "bars no")
    return finding.with_caveats(
        _damage(outcome),
        large_dose if outcome.dose > _MOST_DOSE_FOR_NO else None,
        *(_open_layers(outcome, kind) for kind in KINDS),
        Caveat("steering.correlate", kind="on yes"),
    )


def _damage(outcome: Outcome) -> Caveat | None:
    worst = min(map(outcome.effect, KINDS), key=lambda effect: effect.kept)
    caveat = Caveat("steering.damage", {"kept": worst.kept}, "bars both")
    return caveat if worst.is_damaging else None


def _open_layers(outcome: Outcome, kind: Kind) -> Caveat:
    """A direction gives a no only if its effect is ruled out at every layer that was tried."""
    sound = {n: each for n, each in outcome.by_layer(kind).items() if not each.is_damaging}
    highs = [sound[n].interval["high"] if n in sound else None for n in outcome.layers]
    known = [high for high in highs if high is not None]
    figures = {"direction": kind, "highs": list(zip(outcome.layers, highs, strict=True))}
    hides = max(known) if known == highs else None
    return Caveat("steering.open_layers", figures, "bars no", _CHECKS[kind], hides)
