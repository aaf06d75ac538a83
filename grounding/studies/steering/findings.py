"""Whether a property is used: its ratings move along the probe's direction."""

from collections.abc import Sequence

from grounding.runs.findings import USED, BaselineScore, Caveat, Finding
from grounding.runs.statistics import single
from grounding.studies.steering.directions import PATTERN, PROBE
from grounding.studies.steering.effects import MARGIN
from grounding.studies.steering.outcome import Outcome

EFFECT = "Probe's effect"

_MOST_DOSE_FOR_NO = 2


def finding_of(outcome: Outcome, names: Sequence[str], controls: Sequence[str] = ()) -> Finding:
    """`names` are the sample's, and `controls` were held fixed."""
    if outcome.layer is None:
        unscored = Finding(question=USED, measure=EFFECT, score=single(None, 0), margin=MARGIN)
        return unscored.with_caveats(outcome.unedited.obstacle)
    probe, confirmation = outcome.effect(PROBE), outcome.confirmation
    shuffled = BaselineScore(
        "shuffled directions",
        probe.shuffled,
        probe.lead,
        must_be_beaten=True,
        is_shared=False,
        id="shuffles",
    )
    finding = Finding(
        question=USED,
        measure=EFFECT,
        score=probe.interval,
        baselines=[shuffled],
        margin=MARGIN,
        needs_size=True,
        influences=outcome.influences(names),
        template="steering.used",
        details={
            "layer": outcome.layer,
            "layers": list(outcome.layers),
            "controls": list(controls),
            "pattern": outcome.effect(PATTERN).interval,
            "edited": confirmation.edited.interval,
            "predicted": confirmation.predicted.value,
            "backwards": float((probe.shifts < 0).mean()),
        },
    )
    damage = Caveat("steering.damage", {"kept": confirmation.kept}, "bars both")
    large_dose = Caveat("steering.large_dose", {"most": _MOST_DOSE_FOR_NO}, "bars no")
    return finding.with_caveats(
        damage if confirmation.is_damaging else None,
        Caveat("steering.from_edits") if outcome.is_from_edits else None,
        large_dose if outcome.dose > _MOST_DOSE_FOR_NO else None,
        _open_layers(outcome),
        Caveat("verdicts.mean_of_levels", {"levels": len(outcome.levels)})
        if outcome.levels
        else None,
        Caveat("steering.correlate", kind="on yes"),
    )


def _open_layers(outcome: Outcome) -> Caveat:
    """A no needs the effect ruled out at every layer tried, with real edits that did no damage."""
    sound = [layer for layer, each in outcome.confirmations.items() if not each.is_damaging]
    effects = outcome.by_layer(PROBE)
    highs = [effects[n].interval["high"] if n in sound else None for n in outcome.layers]
    known = [high for high in highs if high is not None]
    figures = {"highs": list(zip(outcome.layers, highs, strict=True))}
    hides = max(known) if known == highs else None
    return Caveat("steering.open_layers", figures, "bars no", hides=hides)
