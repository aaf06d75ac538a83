"""Unedited ratings: whether they follow the truth, how steeply, and how widely they vary."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import stdtrit

from grounding.instruments.arrays import Floats, Indices
from grounding.instruments.rating.agreement import Ratings, Sampling, correlate
from grounding.instruments.rating.scales import LEAST_ON_SCALE
from grounding.runs.findings import Caveat
from grounding.runs.statistics import ALPHA, Interval, mean_of
from grounding.studies.steering.roles import Roles


@dataclass(frozen=True)
class Mean:
    """A mean or a slope over concepts, with the influence on it of each of the sample's units."""

    value: float
    influences: Floats
    units: int

    @classmethod
    def of(cls, values: Floats, concepts: Indices, units: Indices) -> "Mean":
        """The mean of those concepts' values."""
        return cls.slope(np.ones(len(values)), values, concepts, units)

    @classmethod
    def slope(cls, x: Floats, y: Floats, concepts: Indices, units: Indices) -> "Mean":
        """The least-squares slope through the origin."""
        squares = float(x @ x) or np.inf
        value = float(x @ y) / squares
        influences = np.bincount(units[concepts], x * (y - value * x) / squares, units.max() + 1)
        return cls(value, influences.astype(float), len(set(units[concepts])))

    @property
    def scaled_influences(self) -> Floats:
        """The influences, scaled so that their norm is half the width of the 95% interval."""
        freedom = self.units - 1
        return self.influences * float(
            stdtrit(freedom, 1 - ALPHA / 2) * np.sqrt(self.units / freedom)
        )

    @property
    def interval(self) -> Interval:
        """The value with its 95% interval."""
        half = float(np.linalg.norm(self.scaled_influences))
        return Interval(
            value=self.value, low=self.value - half, high=self.value + half, n=self.units
        )


@dataclass(frozen=True)
class Unedited:
    """One axis's unedited ratings of `roles.rated`.

    Attributes:
        truth: Every concept's value, in standard deviations.
        by_draw: The ratings after each frame or prompt, as (draws, rated concepts).
        on_scales: The probability that a scale's answers got, likewise. A contrast has none.
    """

    truth: Floats
    rated: Ratings
    by_draw: Floats
    on_scales: Floats | None
    roles: Roles

    def by_draw_of(self, concepts: Indices) -> Floats:
        """Those of some of the concepts."""
        return self.by_draw[:, np.searchsorted(self.roles.rated, concepts)]

    def on_scale_of(self, concepts: Indices) -> float:
        """The mean probability of the scale for some of them, or 1 for a contrast."""
        if self.on_scales is None:
            return 1.0
        return float(np.nanmean(self.on_scales[:, np.searchsorted(self.roles.rated, concepts)]))

    def spearman_of(self, ratings: Ratings, concepts: Indices) -> Interval:
        """How well any ratings of these concepts follow the truth."""
        sampling = Sampling(self.roles.units[concepts, None])
        return sampling.interval(correlate(self.truth[concepts], ratings))

    @cached_property
    def asked(self) -> Indices:
        """The concepts that have a rating."""
        return self.roles.rated[~np.isnan(self.rated.mean)]

    @cached_property
    def ratings(self) -> Floats:
        """Their ratings."""
        return self.rated.mean[~np.isnan(self.rated.mean)]

    @cached_property
    def spearman(self) -> Interval:
        """How well those follow the truth. It is these frames and words that are steered."""
        return self.spearman_of(Ratings(self.rated.mean), self.roles.rated)

    @cached_property
    def on_scale(self) -> Interval | None:
        """The probability that the scale's answers get, if there is a scale."""
        if self.on_scales is None:
            return None
        each = np.nanmean(self.on_scales[:, ~np.isnan(self.rated.mean)], axis=0)
        return mean_of(each.tolist(), self.roles.units[self.asked].tolist())

    @cached_property
    def spread(self) -> Mean:
        """The ratings' standard deviation."""
        squares = np.square(self.ratings - self.ratings.mean())
        variance = Mean.of(squares, self.asked, self.roles.units)
        deviation = float(np.sqrt(variance.value))
        return Mean(deviation, variance.influences / (2 * deviation), variance.units)

    @cached_property
    def slope(self) -> Mean:
        """The natural slope: how ratings differ for one standard deviation of the truth."""
        truth, ratings = self.truth[self.asked], self.ratings
        return Mean.slope(
            truth - truth.mean(), ratings - ratings.mean(), self.asked, self.roles.units
        )

    @property
    def obstacle(self) -> Caveat | None:
        """Why there is nothing to move, if that is so."""
        if self.on_scale and (share := self.on_scale["value"] or 0.0) < LEAST_ON_SCALE:
            return Caveat("steering.off_scale", {"on_scale": share}, "bars both")
        if (self.spearman["low"] or 0.0) > 0:
            return None
        return Caveat("steering.not_expressed", {"spearman": self.spearman}, "moot")
