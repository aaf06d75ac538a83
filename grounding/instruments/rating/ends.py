"""Whether it matters at which end of a contrast a word stands.

In a model that ignores what words mean, any word's probability may still rise or fall with a
property. Two arbitrary sets of words then give a large ρ of either sign, and leaving one word out
hardly changes it. So the high words' slopes are tested against the low words', as two samples.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtr, stdtrit

from grounding.instruments.arrays import Floats
from grounding.runs.statistics import ALPHA, Interval


@dataclass(frozen=True)
class EndsApart:
    """The high words' mean slope on the truth's ranks less the low words', as a correlation."""

    value: float
    variance: float
    freedom: int

    @classmethod
    def of(cls, truth: Floats, low: Floats, high: Floats) -> "EndsApart | None":
        """From (words, rows) scores. There is none with one word at each end, or flat ratings."""
        from scipy.stats import rankdata  # Late: it is slow to import.

        ratings, freedom = high.mean(axis=0) - low.mean(axis=0), len(low) + len(high) - 2
        is_rated = ~np.isnan(ratings)
        ranks = rankdata(truth[is_rated])
        ranks -= ranks.mean()
        if not freedom or (spread := ratings[is_rated].std()) < 1e-9:
            return None
        ranks /= np.linalg.norm(ranks) * spread * math.sqrt(len(ranks))
        lows, highs = low[:, is_rated] @ ranks, high[:, is_rated] @ ranks
        pooled = (len(lows) * lows.var() + len(highs) * highs.var()) / freedom
        variance = pooled * (1 / len(lows) + 1 / len(highs))
        return cls(float(highs.mean() - lows.mean()), float(variance), freedom)

    @classmethod
    def mean(cls, axes: Sequence["EndsApart"]) -> "EndsApart | None":
        """Over axes, each with words of its own."""
        if not axes:
            return None
        variance = sum(axis.variance for axis in axes)
        # Satterthwaite's degrees of freedom.
        spread = sum(axis.variance**2 / axis.freedom for axis in axes)
        freedom = max(int(variance**2 / spread), 1) if spread else axes[0].freedom
        return cls(sum(axis.value for axis in axes) / len(axes), variance / len(axes) ** 2, freedom)

    @property
    def interval(self) -> Interval:
        """The 95% interval over the choice of words."""
        half = math.sqrt(self.variance) * float(stdtrit(self.freedom, 1 - ALPHA / 2))
        value = self.value
        return Interval(value=value, low=value - half, high=value + half, n=self.freedom + 2)

    @property
    def p(self) -> float:
        """It is under 0.05 exactly when the interval lies above 0."""
        t = self.value / max(math.sqrt(self.variance), 1e-12)
        return min(1.0, 2 * float(stdtr(self.freedom, -t)))
