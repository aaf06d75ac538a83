"""A direction's effect: the ratings' shift in standard deviations, for one of the property.

Its error has three sources: the tested concepts, that unit, and the direction itself. The layer was
chosen with the same direction, so its error and its test are corrected for the layers tried.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import stdtr, stdtrit

from grounding.instruments.arrays import Floats
from grounding.runs.findings import Check
from grounding.runs.statistics import ALPHA, Interval, single
from grounding.studies.steering.unedited import Mean

MARGIN = 0.1
LEAST_KEPT = 0.5

# Real edits confirm the gradient if they differ from it by less than the larger of these.
_CLOSE, _CLOSE_SHARE = MARGIN / 2, 0.2


@dataclass(frozen=True)
class Confirmation:
    """The effect of real edits on a few concepts, beside the gradient's on the same ones.

    Attributes:
        gap: Their paired difference.
        kept: The share of the unedited `on_scale` that the edits leave, under the worse sign.
    """

    edited: Mean
    predicted: Mean
    gap: Mean
    kept: float

    @property
    def agrees(self) -> bool:
        """Whether the whole interval of the gap is small. A steep answer makes it wide."""
        widest = abs(self.gap.value) + float(np.linalg.norm(self.gap.scaled_influences))
        return widest < max(_CLOSE, _CLOSE_SHARE * abs(self.edited.value))

    @property
    def is_damaging(self) -> bool:
        """Whether the edits take the answers off the scale."""
        return self.kept < LEAST_KEPT


@dataclass(frozen=True)
class Effect:
    """Shifts are in the ratings' own unit, for a dose of 1.

    Attributes:
        shifts: Each tested concept's.
        shift: Their mean.
        unit: What a shift is divided by, such as the ratings' standard deviation.
        refits: By how much each refit of the direction changes the shift.
        shuffles: The shift by each shuffled direction.
        layers: How many layers were tried.
    """

    shifts: Floats
    shift: Mean
    unit: Mean
    refits: Floats
    shuffles: Floats
    layers: int

    @property
    def value(self) -> float:
        """The effect."""
        return self.shift.value / self.unit.value

    @cached_property
    def interval(self) -> Interval:
        """Choosing a layer can only flatter an effect, so the lower end alone is corrected."""
        if (self.unit.interval["low"] or 0.0) <= 0:  # The ratio then has no bounds.
            return single(self.value if self.unit.value > 0 else None, len(self.shifts))
        (low, _), (_, high) = self._fieller(self.layers), self._fieller(1)
        return Interval(value=self.value, low=low, high=high, n=len(self.shifts))

    @property
    def influences(self) -> tuple[Floats, Floats]:
        """The influence in its error of each unit, and of each group of training concepts."""
        by_unit = self.shift.influences - self.value * self.unit.influences
        return by_unit / self.unit.value, self._refit_influences / self.unit.value

    @property
    def is_ruled_out(self) -> bool:
        """Whether it is shown to be below the margin."""
        return Check("effect", self.interval).is_negligible(MARGIN)

    @property
    def random(self) -> float:
        """The root mean square of the shuffled directions' effects, whose mean is 0."""
        return math.sqrt(np.square(self.shuffles).mean()) / self.unit.value

    @property
    def band(self) -> float:
        """The effect that the best of the layers' shuffled directions seldom passes."""
        return _quantile(len(self.shuffles), self.layers) * self.random

    @property
    def shuffled(self) -> Interval:
        """What shuffled directions give: 0, give or take that band."""
        return Interval(value=0.0, low=-self.band, high=self.band, n=len(self.shuffles))

    @property
    def lead(self) -> Interval:
        """The effect less that. It lies above 0 if the shuffles are beaten."""
        low, high = self.value - self.band, self.value + self.band
        return Interval(value=self.value, low=low, high=high, n=len(self.shifts))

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
        shift, unit = self.shift, self.unit
        of_direction = _quantile(len(self.refits) - 1, layers) * self._refit_influences
        # The effects e for which shift - e * unit lies within its error of 0.
        square = unit.value**2 - unit.scaled_influences @ unit.scaled_influences
        linear = shift.value * unit.value - shift.scaled_influences @ unit.scaled_influences
        constant = (
            shift.value**2
            - shift.scaled_influences @ shift.scaled_influences
            - of_direction @ of_direction
        )
        half = math.sqrt(max(float(linear**2 - square * constant), 0.0))
        return float((linear - half) / square), float((linear + half) / square)


def _quantile(freedom: int, layers: int) -> float:
    return float(stdtrit(freedom, 1 - ALPHA / 2 / layers))
