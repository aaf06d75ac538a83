"""One axis's effects and their metrics."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from grounding.runs.statistics import Interval, mean_of, single
from grounding.studies.steering.directions import PATTERN, PROBE, Kind
from grounding.studies.steering.effects import Confirmation, Effect
from grounding.studies.steering.unedited import Unedited

KEYS: Mapping[Kind, str] = {PATTERN: "effect", PROBE: "effect_probe"}


@dataclass(frozen=True)
class Outcome:
    """All that was measured for one axis. With nothing to move, it has no layer or effects.

    Attributes:
        layers: Those that were tried.
        layer: The one that was chosen.
        confirmations: The real edits beside the gradient, by layer.
        is_from_edits: Whether the effects come from real edits, as the gradient was not confirmed.
        by_dose: Real edits at the chosen layer, in a full run.
        details: Metrics on which no verdict rests.
        levels: If it is a category's, the outcomes of which it is the mean.
    """

    axis: str
    unedited: Unedited
    dose: float
    layers: Sequence[int]
    layer: int | None = None
    effects: Mapping[tuple[int, Kind], Effect] = field(default_factory=dict)
    confirmations: Mapping[int, Confirmation] = field(default_factory=dict)
    is_from_edits: bool = False
    by_dose: Mapping[float, Confirmation] = field(default_factory=dict)
    details: Mapping[str, Interval] = field(default_factory=dict)
    levels: Sequence["Outcome"] = ()

    def effect(self, kind: Kind) -> Effect:
        """At the chosen layer."""
        assert self.layer is not None
        return self.effects[self.layer, kind]

    def by_layer(self, kind: Kind) -> dict[int, Effect]:
        """Wherever it was measured."""
        return {n: self.effects[n, kind] for n in self.layers if (n, kind) in self.effects}

    @property
    def confirmation(self) -> Confirmation:
        """At the chosen layer."""
        assert self.layer is not None
        return self.confirmations[self.layer]

    @property
    def metrics(self) -> dict[str, Interval]:
        """Those of the verdict, and then the details."""
        unedited, roles = self.unedited, self.unedited.roles
        plain = {"spearman": unedited.spearman, "slope": unedited.slope.interval}
        plain |= {"on_scale": unedited.on_scale} if unedited.on_scale else {}
        if self.layer is None:
            return dict.fromkeys(["effect_probe", "effect"], single(None, 0)) | plain
        metrics = {}
        for kind in (PROBE, PATTERN):
            effect, key = self.effect(kind), KEYS[kind]
            metrics[key] = effect.interval
            metrics[f"{key}_random"] = single(effect.random, len(effect.shuffles))
            metrics[f"{key}_p"] = single(effect.p, len(effect.shuffles))
        is_backwards = (self.effect(PROBE).shifts < 0).tolist()
        metrics |= {
            "effect_probe_edited": self.confirmation.edited.interval,
            "effect_probe_predicted": self.confirmation.predicted.interval,
            "effect_share": replace(self.effect(PATTERN), unit=unedited.slope).interval,
            "share_backwards": mean_of(is_backwards, roles.units[roles.tested].tolist()),
        }
        if unedited.on_scale:
            metrics["on_scale_kept"] = single(
                self.confirmation.kept, self.confirmation.edited.units
            )
        return {**metrics, **plain, **self.details}

    def influences(self, names: Sequence[str]) -> dict[str, float]:
        """On the verdict's effect. A group of training concepts has one, under its first's name."""
        roles, influences = self.unedited.roles, Counter[str]()
        by_unit, by_group = self.effect(PROBE).influences
        firsts = np.unique(roles.units, return_index=True)[1]
        for unit in np.unique(roles.units[self.unedited.asked]):
            influences[names[firsts[unit]]] += by_unit[unit]
        groups = np.unique(roles.units[roles.training], return_inverse=True)[1] % len(by_group)
        for group, first in zip(*np.unique(groups, return_index=True), strict=True):
            influences[names[roles.training[first]]] += by_group[group]
        return {name: float(influence) for name, influence in influences.items()}
