"""One axis's effects and their metrics."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from grounding.runs.statistics import Interval, single
from grounding.studies.steering.directions import KINDS, PATTERN, PROBE, REFITS, Kind
from grounding.studies.steering.effects import Effect
from grounding.studies.steering.trials import Condition
from grounding.studies.steering.unedited import Unedited

KEYS: Mapping[Kind, str] = {PATTERN: "effect", PROBE: "effect_probe"}


@dataclass(frozen=True)
class Outcome:
    """All that was measured for one axis. With nothing to move, it has no layer or effects.

    Attributes:
        layers: Those that were tried.
        layer: The one that was chosen.
        details: Metrics on which no verdict rests.
    """

    axis: str
    unedited: Unedited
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
        unedited = self.unedited
        plain = {
            "spearman": unedited.spearman,
            "slope": unedited.slope.interval,
            "on_scale": unedited.on_scale,
        }
        if self.layer is None:
            return dict.fromkeys([*KEYS.values(), "effect_random"], single(None, 0)) | plain
        metrics = {key: self.effect(kind).interval for kind, key in KEYS.items()}
        for kind, key in KEYS.items():
            effect = self.effect(kind)
            metrics[f"{key}_random"] = single(effect.random, len(effect.shuffles))
            metrics[f"{key}_p"] = single(effect.p, len(effect.shuffles))
        kept = single(min(self.effect(kind).kept for kind in KINDS), len(unedited.roles.tested))
        return {**metrics, **plain, "on_scale_kept": kept, **self.details}

    def influences(self, names: Sequence[str]) -> dict[str, float]:
        """A group of training concepts has one influence, under the name of its first."""
        roles, influences = self.unedited.roles, Counter[str]()
        by_unit, by_group = self.effect(PATTERN).influences
        firsts = np.unique(roles.units, return_index=True)[1]
        for unit in np.unique(roles.units[self.unedited.asked]):
            influences[names[firsts[unit]]] += by_unit[unit]
        groups = roles.units[roles.training] % REFITS
        for group, first in zip(*np.unique(groups, return_index=True), strict=True):
            influences[names[roles.training[first]]] += by_group[group]
        return {name: float(influence) for name, influence in influences.items()}
