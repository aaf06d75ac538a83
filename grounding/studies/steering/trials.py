"""One axis's effects: by the gradient where real edits confirm it, and otherwise by real edits."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from grounding.instruments.arrays import Floats, Indices
from grounding.models.edits import Add, Vector
from grounding.studies.steering.directions import KINDS, PROBE, Directions, Kind
from grounding.studies.steering.effects import Confirmation, Effect
from grounding.studies.steering.outcome import Outcome
from grounding.studies.steering.rater import Editor
from grounding.studies.steering.unedited import Mean, Unedited

REFITS = 100  # How many groups of training concepts a direction is refitted without.
CONFIRMING = 16  # How many of the tested concepts get real edits.
# Where each direction takes real edits, there are fewer refits and shuffles.
EDITED_REFITS, EDITED_SHUFFLES = 10, 20


@dataclass(frozen=True)
class ByGradient:
    """A shift is a dot product. `gradients` is (concepts, layers, width)."""

    gradients: Floats
    concepts: Indices
    layers: Sequence[int]

    def shifts(self, layer: int, vectors: Sequence[Vector], concepts: Indices) -> Floats:
        """Each vector's shift in each concept's rating, as (vectors, concepts)."""
        own = self.gradients[np.searchsorted(self.concepts, concepts), self.layers.index(layer)]
        return np.asarray(np.asarray(vectors) @ own.T, dtype=float)


@dataclass(frozen=True)
class ByEdits:
    """A shift is half the difference between adding and subtracting, so what both do cancels."""

    editor: Editor
    axis: str
    dose: float

    def shifts(self, layer: int, vectors: Sequence[Vector], concepts: Indices) -> Floats:
        """The same as `ByGradient.shifts`, for a dose of 1."""
        return self.moved(layer, vectors, concepts)[0]

    def moved(
        self, layer: int, vectors: Sequence[Vector], concepts: Indices
    ) -> tuple[Floats, float]:
        """The shifts, and the mean `on_scale` under the worse sign."""
        edits = [
            Add(layer, vector, sign * self.dose)
            for sign in (1, -1)
            for vector in vectors
            for _ in concepts
        ]
        rated = self.editor.edited(self.axis, np.tile(concepts, 2 * len(vectors)), edits)
        up, down = np.nanmean(rated.ratings, axis=0).reshape(2, len(vectors), len(concepts))
        on_scale = np.nanmean(rated.on_scale, axis=0).reshape(2, -1).mean(axis=1)
        return (up - down) / (2 * self.dose), float(on_scale.min())


@dataclass(frozen=True)
class Trials:
    """The directions of one axis at each layer that is tried, on its held-out concepts."""

    axis: str
    unedited: Unedited
    directions: Mapping[int, Directions]
    gradient: ByGradient
    edits: ByEdits

    def outcome(self, every_layer: bool) -> Outcome:
        """The gradient gives a verdict only at layers where real edits are shown to agree."""
        outcome = self._measured(self.gradient, every_layer)
        assert outcome.layer is not None
        # A no is about every layer, and a gradient can be flat where a real edit is not.
        decisive = self.directions if outcome.effect(PROBE).is_ruled_out else [outcome.layer]
        confirmations = {layer: self.confirmation(layer) for layer in decisive}
        if all(each.agrees for each in confirmations.values()):
            return replace(outcome, confirmations=confirmations)
        outcome = self._measured(self.edits, every_layer)
        confirmations = {layer: self.confirmation(layer) for layer in outcome.by_layer(PROBE)}
        return replace(outcome, confirmations=confirmations, is_from_edits=True)

    def confirmation(self, layer: int, times: float = 1.0) -> Confirmation:
        """Real edits along the probe's direction, at so many times the dose."""
        roles, direction = self.unedited.roles, [self.directions[layer].of(self.axis, PROBE)]
        concepts = roles.first_tested(CONFIRMING)
        edits = replace(self.edits, dose=self.edits.dose * times)
        (edited,), on_scale = edits.moved(layer, direction, concepts)
        (predicted,) = self.gradient.shifts(layer, direction, concepts)
        spread, kept = self.unedited.spread.value, on_scale / self.unedited.on_scale_of(concepts)

        def effect_of(shifts: Floats) -> Mean:
            return Mean.of(shifts / spread, concepts, roles.units)

        gap = effect_of(edited - predicted)
        return Confirmation(effect_of(edited), effect_of(predicted), gap, kept)

    def _measured(self, meter: ByGradient | ByEdits, every_layer: bool) -> Outcome:
        layer = self._best_layer(meter)
        effects = {(layer, kind): self._effect(meter, layer, kind) for kind in KINDS}
        if every_layer or effects[layer, PROBE].is_ruled_out:
            kinds: Sequence[Kind] = KINDS if every_layer else [PROBE]
            others = ((n, kind) for n in self.directions if n != layer for kind in kinds)
            effects |= {key: self._effect(meter, *key) for key in others}
        layers = list(self.directions)
        return Outcome(self.axis, self.unedited, self.edits.dose, layers, layer, effects)

    def _best_layer(self, meter: ByGradient | ByEdits) -> int:
        """Where the probe's direction has its largest effect on the choosing concepts."""
        layers = list(self.directions)
        return max(layers, key=partial(self._choosing_effect, meter)) if layers[1:] else layers[0]

    def _choosing_effect(self, meter: ByGradient | ByEdits, layer: int) -> float:
        direction = self.directions[layer].of(self.axis, PROBE)
        return float(meter.shifts(layer, [direction], self.unedited.roles.choosing).mean())

    def _effect(self, meter: ByGradient | ByEdits, layer: int, kind: Kind) -> Effect:
        """With real edits, the refits and the shuffles are tried on fewer concepts.

        That adds those concepts' noise to theirs, which can only widen an interval or a band.
        """
        directions, roles = self.directions[layer], self.unedited.roles
        few, groups, shuffled = roles.tested, REFITS, directions.shuffled(self.axis, kind)
        if isinstance(meter, ByEdits):
            few, groups = roles.first_tested(CONFIRMING), EDITED_REFITS
            shuffled = shuffled[:EDITED_SHUFFLES]
        refits = directions.refitted(self.axis, kind, groups)
        (shifts,) = meter.shifts(layer, [directions.of(self.axis, kind)], roles.tested)
        refitted = meter.shifts(layer, refits, few).mean(axis=1)
        return Effect(
            shifts=shifts,
            shift=Mean.of(shifts, roles.tested, roles.units),
            unit=self.unedited.spread,
            refits=refitted - shifts[np.searchsorted(roles.tested, few)].mean(),
            shuffles=meter.shifts(layer, shuffled, few).mean(axis=1),
            layers=len(self.directions),
        )
