"""One axis's effects as metrics, and as the finding on whether it is used."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from grounding.runs.contrasts import p_above
from grounding.runs.findings import CANNOT_TELL, NO, USED, YES, BaselineScore, Finding, Reply
from grounding.runs.statistics import Interval, single
from grounding.studies.steering.directions import KINDS, PATTERN, PROBE, REFITS, Kind
from grounding.studies.steering.effects import SMALLEST, Effect
from grounding.studies.steering.gate import Gate
from grounding.studies.steering.trials import Condition
from grounding.text.lists import listed
from grounding.text.numbers import p_value, printed, with_interval

EFFECT = "Steering effect"
KEYS: Mapping[Kind, str] = {PATTERN: "effect", PROBE: "effect_probe"}
NAMES: Mapping[Kind, str] = {PATTERN: "the pattern", PROBE: "the probe's direction"}

_MOST_DOSE_FOR_NO = 2


@dataclass(frozen=True)
class Outcome:
    """All that was measured for one axis. One that failed its gate has no layer, and no effects.

    Attributes:
        layers: Those that were tried.
        layer: The one that was chosen.
        details: Metrics on which no verdict rests.
    """

    axis: str
    gate: Gate
    dose: float
    layers: Sequence[int]
    layer: int | None = None
    effects: Mapping[Condition, Effect] = field(default_factory=dict)
    details: Mapping[str, Interval] = field(default_factory=dict)

    def effect(self, kind: Kind) -> Effect:
        """At the chosen layer and the run's dose."""
        assert self.layer is not None
        return self.effects[Condition(self.axis, self.layer, kind, self.dose)]

    def by_layer(self, kind: Kind) -> dict[int, Effect]:
        """At the run's dose, wherever it was measured."""
        wanted = (Condition(self.axis, layer, kind, self.dose) for layer in self.layers)
        return {each.layer: self.effects[each] for each in wanted if each in self.effects}

    def by_dose(self, kind: Kind) -> dict[float, Effect]:
        """At the chosen layer."""
        wanted = (c for c in sorted(self.effects) if c[:3] == (self.axis, self.layer, kind))
        return {each.dose: self.effects[each] for each in wanted}

    @property
    def metrics(self) -> dict[str, Interval]:
        """Those of the verdict, and then the details."""
        gate = self.gate
        unedited = {
            "spearman": gate.spearman,
            "slope": gate.slope.interval,
            "on_scale": gate.on_scale,
        }
        if self.layer is None:
            return dict.fromkeys([*KEYS.values(), "effect_random"], single(None, 0)) | unedited
        metrics = {key: self.effect(kind).interval for kind, key in KEYS.items()}
        for kind, key in KEYS.items():
            effect = self.effect(kind)
            metrics[f"{key}_random"] = single(effect.random, len(effect.shuffles))
            metrics[f"{key}_p"] = single(effect.p, len(effect.shuffles))
        kept = single(min(self.effect(kind).kept for kind in KINDS), len(gate.roles.tested))
        return {**metrics, **unedited, "on_scale_kept": kept, **self.details}

    def finding(
        self, names: Sequence[str], controls: Sequence[str] = (), doubt: str = ""
    ) -> Finding:
        """`names` are the sample's, `controls` were held fixed, and `doubt` is on the question."""
        if self.layer is None:
            blocked = self.gate.obstacle
            return Finding(question=USED, measure=EFFECT, score=single(None, 0), obstacle=blocked)
        pattern, probe = self.effect(PATTERN), self.effect(PROBE)
        shuffled = single(pattern.random, len(pattern.shuffles))
        of_sizes = [p_above(each.interval, SMALLEST) for each in (pattern, probe)]
        finding = Finding(
            question=USED,
            measure=EFFECT,
            score=pattern.interval,
            p=pattern.p,
            baselines=[
                BaselineScore(
                    "shuffled directions",
                    shuffled,
                    pattern.lead,
                    must_be_beaten=True,
                    is_shared=False,
                )
            ],
            conditions={NAMES[kind]: _moves(self.effect(kind)) for kind in KINDS},
            p_of_conditions=max(probe.p, *of_sizes),
            obstacle=self._damage(),
            doubt=doubt or self._doubt(),
            parts=self._parts(names),
        )
        remarks = [
            f"These figures are the pattern's, at layer {self.layer}. The probe's direction gives "
            f"{with_interval(probe.interval)}, {p_value(probe.p)}, where shuffled ones give "
            f"{printed(probe.random)}. Each p tests an effect against its shuffles, not against 0."
        ]
        if controls:
            remarks.append(f"Both directions hold {listed(controls)} fixed, as measured here.")
        if finding.reply == YES:
            remarks.append("The model may still be using a correlate that no control names.")
        return replace(finding, headline=self._headline(finding), remarks=remarks)

    def _headline(self, finding: Finding) -> str:
        if finding.obstacle:
            return ""
        if finding.reply == YES:
            return "Yes, the ratings move along the direction that the probe finds."
        tried = f"layer{'s' if len(self.layers) > 1 else ''} {listed(self.layers)}"
        if _moves(self.effect(PATTERN)) == YES:
            drawn = "The answers draw on these states, but"
            if finding.reply == NO:
                return f"No. {drawn} not along the probe's direction at {tried}."
            return f"We cannot tell. {drawn} perhaps not along the probe's direction."
        if finding.reply == NO:
            idle = next(NAMES[kind] for kind in KINDS if not self._open_layers(kind))
            return f"No, {idle} raises this question's ratings by less than {SMALLEST} at {tried}."
        return ""

    def _damage(self) -> str:
        worst = min((self.effect(kind) for kind in KINDS), key=lambda effect: effect.kept)
        if not worst.is_damaging:
            return ""
        return (
            f"The edit leaves only {worst.kept:.0%} of the probability that the scale had, so it "
            "damages the answers. Try a lower dose."
        )

    def _doubt(self) -> str:
        if self.dose > _MOST_DOSE_FOR_NO:
            return (
                "Ratings may stop following so large an edit, so a no needs a dose of "
                f"{_MOST_DOSE_FOR_NO} or less."
            )
        open_layers = [self._open_layers(kind) for kind in KINDS]
        if not all(open_layers):
            return ""
        if elsewhere := sorted({n for each in open_layers if self.layer not in each for n in each}):
            return f"An effect of {SMALLEST} is not ruled out at layer {listed(elsewhere, 'or')}."
        return f"A yes needs both effects surely above {SMALLEST}, and above their shuffles."

    def _open_layers(self, kind: Kind) -> list[int]:
        """Where the direction's effect could count, as far as was measured."""
        found = self.by_layer(kind)
        return [n for n in self.layers if n not in found or not found[n].is_ruled_out]

    def _parts(self, names: Sequence[str]) -> dict[str, float]:
        """A group of training concepts has one part, under the name of its first."""
        roles, parts = self.gate.roles, Counter[str]()
        by_unit, by_group = self.effect(PATTERN).parts
        firsts = np.unique(roles.units, return_index=True)[1]
        for unit in np.unique(roles.units[self.gate.asked]):
            parts[names[firsts[unit]]] += by_unit[unit]
        groups = roles.units[roles.training] % REFITS
        for group, first in zip(*np.unique(groups, return_index=True), strict=True):
            parts[names[roles.training[first]]] += by_group[group]
        return {name: float(part) for name, part in parts.items()}


def _moves(effect: Effect) -> Reply:
    """Whether the effect is large enough, and beyond those of shuffled directions."""
    if effect.is_large == YES and effect.value <= effect.band:
        return CANNOT_TELL
    return effect.is_large
