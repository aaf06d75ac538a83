"""A direction's effect: the shift in ratings, as a share of their natural slope.

Its error has three sources: the tested concepts, the slope, and the direction itself. The layer was
chosen with the same direction, so its error and its test are corrected for the layers tried.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import stdtr, stdtrit

from grounding.instruments.arrays import Floats
from grounding.runs.findings import Check
from grounding.runs.statistics import ALPHA, Interval
from grounding.studies.steering.unedited import Mean

SMALLEST = 0.05  # The least effect that counts as use.
LEAST_KEPT = 0.5


@dataclass(frozen=True)
class Effect:
    """Shifts are in points of the scale, for a dose of 1.

    Attributes:
        shifts: Each tested concept's.
        shift: Their mean.
        slope: The natural slope, whose interval lies above 0.
        refits: By how much each refit of the direction changes the shift.
        shuffles: The shift by each shuffled direction.
        kept: The share of the unedited `on_scale` that is left, under the worse sign.
        layers: How many layers were tried.
    """

    shifts: Floats
    shift: Mean
    slope: Mean
    refits: Floats
    shuffles: Floats
    kept: float
    layers: int

    @property
    def value(self) -> float:
        """The effect."""
        return self.shift.value / self.slope.value

    @cached_property
    def interval(self) -> Interval:
        """Choosing a layer can only flatter an effect, so the lower end alone is corrected."""
        (low, _), (_, high) = self._fieller(self.layers), self._fieller(1)
        return Interval(value=self.value, low=low, high=high, n=len(self.shifts))

    @property
    def influences(self) -> tuple[Floats, Floats]:
        """The influence in its error of each unit, and of each group of training concepts."""
        by_unit = self.shift.influences - self.value * self.slope.influences
        return by_unit / self.slope.value, self._refit_influences / self.slope.value

    @property
    def is_damaging(self) -> bool:
        """Whether the edit takes the answers off the scale."""
        return self.kept < LEAST_KEPT

    @property
    def is_ruled_out(self) -> bool:
        """Whether sound answers show that it is too small to count."""
        return Check("effect", self.interval).is_negligible(SMALLEST) and not self.is_damaging

    @property
    def random(self) -> float:
        """The root mean square of the shuffled directions' effects, whose mean is 0."""
        return math.sqrt(np.square(self.shuffles).mean()) / self.slope.value

    @property
    def band(self) -> float:
        """The effect that the best of the layers' shuffled directions seldom passes."""
        return _quantile(len(self.shuffles), self.layers) * self.random

    @property
    def lead(self) -> Interval:
        """The effect, give or take that band. It lies above 0 if the shuffles are beaten."""
        low, high = self.value - self.band, self.value + self.band
        return Interval(value=self.value, low=low, high=high, n=len(self.shuffles))

    @property
    def p(self) -> float:
        """Of a t-test against the shuffles. It is under 0.05 exactly when they are beaten."""
        if not self.random:
            return float(self.value <= 0)
        return min(
            1.0, 2 * self.layers * float(stdtr(len(self.shuffles), -self.value / self.random))
        )

    @property
    def _refit_influences(self) -> Floats:
        """Their norm is the jackknife's standard error."""
        count = len(self.refits)
        influences: Floats = (self.refits.mean() - self.refits) * math.sqrt((count - 1) / count)
        return influences

    def _fieller(self, layers: int) -> tuple[float, float]:
        """Fieller's ends for a ratio. Each of its errors has its own t quantile."""
        shift, slope = self.shift, self.slope
        of_direction = _quantile(len(self.refits) - 1, layers) * self._refit_influences
        # The effects e for which shift - e * slope lies within its error of 0.
        square = slope.value**2 - slope.scaled_influences @ slope.scaled_influences
        linear = shift.value * slope.value - shift.scaled_influences @ slope.scaled_influences
        constant = (
            shift.value**2
            - shift.scaled_influences @ shift.scaled_influences
            - of_direction @ of_direction
        )
        half = math.sqrt(max(float(linear**2 - square * constant), 0.0))
        return float((linear - half) / square), float((linear + half) / square)


def _quantile(freedom: int, layers: int) -> float:
    return float(stdtrit(freedom, 1 - ALPHA / 2 / layers))
