"""Unedited ratings: whether they follow the truth, and how steeply."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import stdtrit

from grounding.instruments.arrays import Floats, Indices
from grounding.instruments.rating.agreement import Sampling, correlate, mean_rating
from grounding.instruments.rating.scales import LEAST_ON_SCALE
from grounding.runs.statistics import ALPHA, Interval, mean_of
from grounding.studies.steering.rater import Rated
from grounding.studies.steering.roles import Roles
from grounding.text.numbers import with_interval


@dataclass(frozen=True)
class Mean:
    """A mean or a slope over concepts, with the part of each of the sample's units in its error."""

    value: float
    parts: Floats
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
        parts = np.bincount(units[concepts], x * (y - value * x) / squares, units.max() + 1)
        return cls(value, parts.astype(float), len(set(units[concepts])))

    @property
    def reach(self) -> Floats:
        """The parts, scaled so that their norm is half the width of the 95% interval."""
        freedom = self.units - 1
        return self.parts * float(stdtrit(freedom, 1 - ALPHA / 2) * np.sqrt(self.units / freedom))

    @property
    def interval(self) -> Interval:
        """The value with its 95% interval."""
        half = float(np.linalg.norm(self.reach))
        return Interval(
            value=self.value, low=self.value - half, high=self.value + half, n=self.units
        )


@dataclass(frozen=True)
class Gate:
    """One axis's unedited ratings of `roles.rated`. `truth` is in standard deviations."""

    truth: Floats
    unedited: Rated
    roles: Roles

    def at(self, concepts: Indices) -> Rated:
        """The unedited ratings of some of them."""
        places = np.searchsorted(self.roles.rated, concepts)
        return Rated(self.unedited.ratings[:, places], self.unedited.on_scale[:, places])

    def spearman_of(self, ratings: Floats, concepts: Indices) -> Interval:
        """How well any (prompts, concepts) ratings follow the truth."""
        sampling = Sampling(self.roles.units[concepts, None])
        return sampling.interval(correlate(self.truth[concepts], ratings))

    @cached_property
    def asked(self) -> Indices:
        """The concepts that have a rating."""
        return self.roles.rated[~np.isnan(self.unedited.ratings).all(axis=0)]

    @cached_property
    def ratings(self) -> Floats:
        """Their ratings, as the mean over prompts."""
        return mean_rating(self.at(self.asked).ratings)

    @cached_property
    def spearman(self) -> Interval:
        """How well those follow the truth."""
        return self.spearman_of(self.unedited.ratings, self.roles.rated)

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
    def obstacle(self) -> str:
        """Why there is nothing to move, if that is so."""
        if (on_scale := self.on_scale["value"] or 0.0) < LEAST_ON_SCALE:
            return (
                f"The scale's answers get only {on_scale:.2g} of the model's probability, so there "
                "is no rating to move. Try another question or scale."
            )
        if min(self.spearman["low"] or 0.0, self.slope.interval["low"] or 0.0) > 0:
            return ""
        return (
            "Unedited, the ratings do not surely rise with the truth, so there is nothing to move: "
            f"ρ is {with_interval(self.spearman)}, and the slope is "
            f"{with_interval(self.slope.interval)}. Another "
            "question, or more prompts, may do better."
        )
