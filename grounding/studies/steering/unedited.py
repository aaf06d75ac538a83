"""Unedited ratings: whether they follow the truth, and how steeply."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import stdtrit

from grounding.instruments.arrays import Floats, Indices
from grounding.instruments.rating.agreement import Sampling, correlate, mean_rating
from grounding.instruments.rating.scales import LEAST_ON_SCALE
from grounding.runs.findings import Caveat
from grounding.runs.statistics import ALPHA, Interval, mean_of
from grounding.studies.steering.rater import Rated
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
    """One axis's unedited ratings of `roles.rated`. `truth` is in standard deviations."""

    truth: Floats
    rated: Rated
    roles: Roles

    def at(self, concepts: Indices) -> Rated:
        """The unedited ratings of some of them."""
        places = np.searchsorted(self.roles.rated, concepts)
        return Rated(self.rated.ratings[:, places], self.rated.on_scale[:, places])

    def spearman_of(self, ratings: Floats, concepts: Indices) -> Interval:
        """How well any (prompts, concepts) ratings follow the truth."""
        sampling = Sampling(self.roles.units[concepts, None])
        return sampling.interval(correlate(self.truth[concepts], ratings))

    @cached_property
    def asked(self) -> Indices:
        """The concepts that have a rating."""
        return self.roles.rated[~np.isnan(self.rated.ratings).all(axis=0)]

    @cached_property
    def ratings(self) -> Floats:
        """Their ratings, as the mean over prompts."""
        return mean_rating(self.at(self.asked).ratings)

    @cached_property
    def spearman(self) -> Interval:
        """How well those follow the truth."""
        return self.spearman_of(self.rated.ratings, self.roles.rated)

    @cached_property
    def on_scale(self) -> Interval:
        """The probability that the scale's answers get."""
        each = np.nanmean(self.at(self.asked).on_scale, axis=0)
        return mean_of(each.tolist(), self.roles.units[self.asked].tolist())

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
        if (on_scale := self.on_scale["value"] or 0.0) < LEAST_ON_SCALE:
            return Caveat("steering.off_scale", {"on_scale": on_scale}, "bars both")
        if min(self.spearman["low"] or 0.0, self.slope.interval["low"] or 0.0) > 0:
            return None
        figures = {"spearman": self.spearman, "slope": self.slope.interval}
        return Caveat("steering.not_expressed", figures, "bars both")
