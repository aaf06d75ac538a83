"""A category's effect: the mean over its levels, each steered in its own question at one layer."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import fmean

import numpy as np

from grounding.instruments.rating.agreement import Ratings, Sampling, correlate, mean_of_axes
from grounding.runs.statistics import Interval
from grounding.studies.steering.directions import KINDS, Kind
from grounding.studies.steering.effects import Confirmation, Effect
from grounding.studies.steering.outcome import Outcome
from grounding.studies.steering.trials import ByEdits, ByGradient, Trials
from grounding.studies.steering.unedited import Mean, Unedited


@dataclass(frozen=True)
class PooledUnedited(Unedited):
    """A category's unedited ratings, with each level's in units of its own standard deviation.

    The fields that it inherits are its first level's. All levels share their `roles`.
    """

    levels: Mapping[str, Unedited]

    @classmethod
    def of(cls, levels: Mapping[str, Unedited]) -> "PooledUnedited":
        """From each level's, by its axis."""
        first = next(iter(levels.values()))
        return cls(first.truth, first.rated, first.by_draw, first.on_scales, first.roles, levels)

    @cached_property
    def spearman(self) -> Interval:
        """The mean over all levels. Steering only those that follow the truth would flatter it."""
        rated = self.roles.rated
        each = [
            correlate(own.truth[rated], Ratings(own.rated.mean)) for own in self.levels.values()
        ]
        return Sampling(self.roles.units[rated, None]).interval(mean_of_axes(each))

    @cached_property
    def spread(self) -> Mean:
        return Mean(
            1.0, np.zeros(self.roles.units.max() + 1), len(set(self.roles.units[self.asked]))
        )

    @cached_property
    def slope(self) -> Mean:
        return _mean([_ratio(own.slope, own.spread) for own in self.levels.values()])


@dataclass(frozen=True)
class PooledTrials(Trials):
    """The trials of a category. Its own meters only say which of its levels' to use."""

    levels: Sequence[Trials]

    @classmethod
    def of(cls, category: str, levels: Sequence[Trials]) -> "PooledTrials":
        """From each level's."""
        first, unedited = levels[0], PooledUnedited.of({own.axis: own.unedited for own in levels})
        return cls(category, unedited, first.directions, first.gradient, first.edits, levels)

    def outcome(self, every_layer: bool) -> Outcome:
        outcome = super().outcome(every_layer)
        layer, meter = outcome.layer, self.edits if outcome.is_from_edits else self.gradient
        assert layer is not None
        levels = [
            Outcome(
                own.axis,
                own.unedited,
                outcome.dose,
                outcome.layers,
                layer,
                {(layer, kind): own._effect(_like(meter, own), layer, kind) for kind in KINDS},
                {layer: own.confirmation(layer)},
            )
            for own in self.levels
        ]
        return replace(outcome, levels=levels)

    def confirmation(self, layer: int, times: float = 1.0) -> Confirmation:
        each = [own.confirmation(layer, times) for own in self.levels]
        return Confirmation(
            _mean([own.edited for own in each]),
            _mean([own.predicted for own in each]),
            _mean([own.gap for own in each]),
            fmean(own.kept for own in each),
        )

    def _choosing_effect(self, meter: ByGradient | ByEdits, layer: int) -> float:
        return fmean(
            own._choosing_effect(_like(meter, own), layer) / own.unedited.spread.value
            for own in self.levels
        )

    def _effect(self, meter: ByGradient | ByEdits, layer: int, kind: Kind) -> Effect:
        """The levels share their shuffles and their refits, so what they share in error is kept."""
        each = [own._effect(_like(meter, own), layer, kind) for own in self.levels]
        return Effect(
            shifts=np.mean([own.shifts / own.unit.value for own in each], axis=0),
            shift=_mean([_ratio(own.shift, own.unit) for own in each]),
            unit=self.unedited.spread,
            refits=np.mean([own.refits / own.unit.value for own in each], axis=0),
            shuffles=np.mean([own.shuffles / own.unit.value for own in each], axis=0),
            layers=len(self.directions),
        )


def _like(meter: ByGradient | ByEdits, level: Trials) -> ByGradient | ByEdits:
    return level.edits if isinstance(meter, ByEdits) else level.gradient


def _ratio(above: Mean, below: Mean) -> Mean:
    value = above.value / below.value
    return Mean(value, (above.influences - value * below.influences) / below.value, above.units)


def _mean(means: Sequence[Mean]) -> Mean:
    influences = np.mean([each.influences for each in means], axis=0)
    return Mean(fmean(each.value for each in means), influences, means[0].units)
