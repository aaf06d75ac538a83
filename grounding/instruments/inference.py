"""Intervals and tests for scores of concepts.

A score's error is the sum of its concepts' influences, which is what a jackknife over concepts
would find. So a paired difference is the difference of influences, and no pair is ever resampled.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
from scipy.special import ndtri, stdtr, stdtrit

from grounding.instruments.arrays import Floats, Indices
from grounding.runs.statistics import ALPHA, Interval

_DRAWS = 20_000
_POWER = 0.8
_Z_TO_SEE = float(ndtri(1 - ALPHA / 2) + ndtri(_POWER))


@dataclass(frozen=True)
class Statistic:
    """A measure at each layer that could be reported, of which the best is.

    Attributes:
        values: (layers,).
        influence: Each concept's part in each value's error, (layers, concepts).
        units: Each concept's unit. Concepts that are held out together count once.
        scored: How many units are scored, if the others only train.
        least_error: A floor for the standard error, which is 0 if all concepts score alike.
        shuffled: For each order of the targets, the true one first, the best fit over layers.
    """

    values: Floats
    influence: Floats
    units: Indices
    scored: int | None = None
    least_error: float = 0.0
    shuffled: Floats | None = None

    @property
    def layer(self) -> int:
        """The best layer."""
        return int(self.values.argmax())

    @property
    def value(self) -> float:
        """The best layer's value."""
        return float(self.values.max())

    @property
    def shuffled_p(self) -> float | None:
        """The share of orders that do as well as the true one, if the targets were shuffled."""
        if self.shuffled is None:
            return None
        # An order that only swaps equal targets must count, whatever rounding does to it.
        return float(np.mean(self.shuffled >= self.shuffled[0] - 1e-6 * abs(self.shuffled[0])))

    def lead_over(self, other: "Statistic") -> "Statistic":
        """The paired difference from the other's best layer."""
        influence = self.influence - other.influence[other.layer]
        return Statistic(self.values - other.value, influence, self.units, self.scored)

    def or_chance(self) -> "Statistic":
        """For a probe's baseline, which can always predict the mean and so score 0."""
        if self.value >= 0:
            return self
        return replace(self, values=np.zeros(1), influence=np.zeros((1, len(self.units))))

    def at_best_layer(self) -> "Statistic":
        """The same score, as if there were no other layer."""
        best = [self.layer]
        return replace(self, values=self.values[best], influence=self.influence[best])

    def parts(self, names: Sequence[str]) -> dict[str, float]:
        """Each unit's part in the best layer's error, under its first concept's name."""
        totals = np.bincount(self.units, self.influence[self.layer])
        parts: dict[str, float] = defaultdict(float)  # Two groups can start with the same name.
        for unit, first in zip(*np.unique(self.units, return_index=True), strict=True):
            parts[names[first]] += float(totals[unit])
        return dict(parts)


class Uncertainty:
    """How far a score could be off. It holds for all layers at once, and so for the best."""

    def __init__(self, score: Statistic) -> None:
        units = score.units
        self._value, self._count = score.value, score.scored or len(units)
        by_unit = np.array([np.bincount(units, row) for row in score.influence])
        by_unit = by_unit[:, np.unique(units)]
        self._freedom = (score.scored or by_unit.shape[1]) - 1
        covariance = by_unit @ by_unit.T * (self._freedom + 1) / self._freedom
        errors = np.sqrt(covariance.diagonal()).clip(1e-12)
        self._error = max(float(errors[score.layer]), score.least_error)
        self._maxima = None
        if len(errors) > 1:
            self._maxima = _largest_t(covariance / np.outer(errors, errors), self._freedom)

    def interval(self, lowest: float = -np.inf, highest: float = np.inf) -> Interval:
        """The 95% interval, cut to the values that the score can take."""
        if self._maxima is None:
            half = self._error * float(stdtrit(self._freedom, 1 - ALPHA / 2))
        else:
            half = self._error * float(self._maxima[round(_DRAWS * (1 - ALPHA)) - 1])
        low, high = max(self._value - half, lowest), min(self._value + half, highest)
        return Interval(value=self._value, low=low, high=high, n=self._count)

    def p_above(self, chance: float) -> float:
        """A p-value that is 0.05 or less exactly when the interval lies above `chance`."""
        t = (self._value - chance) / self._error
        if self._maxima is None:
            return min(1.0, 2 * float(stdtr(self._freedom, -t)))
        return float(np.mean(self._maxima >= t))


def fewest_to_see(correlation: float) -> int:
    """How many independent values show a correlation of this size, four times in five."""
    return math.ceil((_Z_TO_SEE / math.atanh(correlation)) ** 2 + 3)


def smallest_to_see(count: float) -> float:
    """The reverse: the correlation that so many values show."""
    return math.tanh(_Z_TO_SEE / math.sqrt(count - 3)) if count > 3 else 1.0


@lru_cache(maxsize=4)
def _draws(layers: int, freedom: int) -> tuple[Floats, Floats]:
    """Independent normal errors of the layers, and what their estimated size is off by."""
    rng = np.random.default_rng(0)
    return rng.standard_normal((_DRAWS, layers)), np.sqrt(rng.chisquare(freedom, _DRAWS) / freedom)


def _largest_t(correlation: Floats, freedom: int) -> Floats:
    """Sorted draws of the largest |t| among layers whose errors are correlated like this."""
    errors, sizes = _draws(len(correlation), freedom)
    values, vectors = np.linalg.eigh(correlation)
    root = (vectors * np.sqrt(values.clip(0))) @ vectors.T
    return np.sort(np.abs(root @ errors.T).max(axis=0) / sizes)
