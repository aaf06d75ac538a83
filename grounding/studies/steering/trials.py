"""The edits behind a verdict. Each round asks about all axes at once."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from grounding.instruments.arrays import Floats, Indices
from grounding.models.edits import Add, Vector
from grounding.studies.steering.directions import KINDS, PATTERN, REFITS, Directions, Kind
from grounding.studies.steering.effects import SMALLEST, Effect
from grounding.studies.steering.rater import Key, Rater, Task
from grounding.studies.steering.unedited import Mean, Unedited


class Condition(NamedTuple):
    """One direction of an axis, at a layer and a dose."""

    axis: str
    layer: int
    kind: Kind
    dose: float


class Push(NamedTuple):
    """Add and subtract `dose` times a vector, in an axis's question about some concepts."""

    axis: str
    concepts: Indices
    layer: int
    vector: Vector
    dose: float


class Moved(NamedTuple):
    """Each concept's shift for a dose of 1, and the mean `on_scale` under the worse sign."""

    shifts: Floats
    on_scale: float


@dataclass(frozen=True)
class Trials:
    """`unedited_by_axis` has the axes with ratings to move, and `directions` the layers to try."""

    rater: Rater
    unedited_by_axis: Mapping[str, Unedited]
    directions: Mapping[int, Directions]
    dose: float

    def for_verdict(self, every_layer: bool) -> tuple[dict[str, int], dict[Condition, Effect]]:
        """Each axis's layer, and the effects. Only a no needs any at the other layers."""
        layers = self.choose_layers()
        chosen = [Condition(a, layers[a], kind, self.dose) for a in layers for kind in KINDS]
        effects = self.measure(chosen)
        others = [
            each._replace(layer=layer)
            for each in chosen
            for layer in self.directions
            if layer != each.layer and (every_layer or effects[each].is_ruled_out)
        ]
        return layers, effects | self.measure(others, with_shuffles=every_layer)

    def choose_layers(self) -> dict[str, int]:
        """Where the smaller of an axis's two effects is largest, or else where the pattern's is."""
        if len(self.directions) == 1:
            return dict.fromkeys(self.unedited_by_axis, *self.directions)
        pushes = {
            (axis, layer, kind): Push(
                axis, unedited.roles.choosing, layer, at.of(axis, kind), self.dose
            )
            for axis, unedited in self.unedited_by_axis.items()
            for layer, at in self.directions.items()
            for kind in KINDS
        }
        moved = self.push(pushes)

        def best_for(axis: str) -> int:
            def merit(layer: int) -> tuple[float, float]:
                shifts = {kind: moved[axis, layer, kind].shifts.mean() for kind in KINDS}
                least = SMALLEST * self.unedited_by_axis[axis].slope.value
                return max(min(shifts.values()), least), shifts[PATTERN]

            return max(self.directions, key=merit)

        return {axis: best_for(axis) for axis in self.unedited_by_axis}

    def measure(
        self, conditions: Sequence[Condition], with_shuffles: bool = True
    ) -> dict[Condition, Effect]:
        """The effects on the tested concepts."""
        plans = {each: self._pushes(each, with_shuffles) for each in conditions}
        moved = self.push({(c, n): push for c in plans for n, push in enumerate(plans[c])})
        return {
            c: self._effect(pushes, [moved[c, n] for n in range(len(pushes))])
            for c, pushes in plans.items()
        }

    def push(self, pushes: Mapping[Key, Push]) -> dict[Key, Moved]:
        """A shift is half the difference between the two signs, so what both do cancels."""
        rated = self.rater.edited(
            {
                (key, sign): Task(axis, concepts, [Add(layer, vector, sign * dose)] * len(concepts))
                for key, (axis, concepts, layer, vector, dose) in pushes.items()
                for sign in (1, -1)
            }
        )
        moved = {}
        for key, push in pushes.items():
            up, down = rated[key, 1], rated[key, -1]
            shifts = np.nanmean(up.ratings - down.ratings, axis=0) / (2 * push.dose)
            moved[key] = Moved(
                shifts, float(min(np.nanmean(up.on_scale), np.nanmean(down.on_scale)))
            )
        return moved

    def _pushes(self, condition: Condition, with_shuffles: bool) -> list[Push]:
        """The direction's own, then each refit's, and then each shuffle's."""
        axis, layer, kind, dose = condition
        directions, tested = self.directions[layer], self.unedited_by_axis[axis].roles.tested
        pushes = [Push(axis, tested, layer, directions.of(axis, kind), dose)]
        few, shuffled = (
            few_of(len(tested)),
            directions.shuffled(axis, kind) if with_shuffles else (),
        )
        for vectors in (directions.refitted(axis, kind), shuffled):
            for number, vector in enumerate(vectors):
                pushes.append(Push(axis, np.roll(tested, -number * few)[:few], layer, vector, dose))
        return pushes

    def _effect(self, pushes: Sequence[Push], moved: Sequence[Moved]) -> Effect:
        unedited, tested, fitted = (
            self.unedited_by_axis[pushes[0].axis],
            pushes[0].concepts,
            moved[0],
        )
        shifts = np.array([each.shifts.mean() for each in moved[1:]])
        # A refit is compared with the direction itself on the same few concepts.
        on_few = [fitted.shifts[np.searchsorted(tested, p.concepts)].mean() for p in pushes[1:]]
        return Effect(
            shifts=fitted.shifts,
            shift=Mean.of(fitted.shifts, tested, unedited.roles.units),
            slope=unedited.slope,
            refits=(shifts - on_few)[:REFITS],
            shuffles=shifts[REFITS:],
            kept=fitted.on_scale / float(np.nanmean(unedited.at(tested).on_scale)),
            layers=len(self.directions),
        )


def few_of(tested: int) -> int:
    """How many tested concepts, taken in turn, a shuffled or refitted direction is tried on.

    That adds their noise to its own, which can only widen an interval or a band.
    """
    return min(tested, max(8, tested // 8))
