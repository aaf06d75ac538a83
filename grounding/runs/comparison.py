"""Paired tests on rates, and their correction for multiple comparisons."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import isfinite
from statistics import fmean

from scipy.special import expit, logit, stdtrit

from grounding.errors import require
from grounding.runs.grouping import group_by
from grounding.runs.statistics import ALPHA, Estimate, Items, estimate

Scored = tuple[Items, Sequence[float]]


@dataclass(frozen=True)
class Difference:
    """One rate minus another, on the same items.

    Attributes:
        estimate: Its value and variances.
        limits: The lowest and the highest value that it could have.
        trials: How many trials it rests on, if not one for each unit.
    """

    estimate: Estimate
    limits: tuple[float, float] = (-1.0, 1.0)
    trials: int | None = None

    @property
    def value(self) -> float:
        """The mean difference."""
        return self.estimate.value

    def half_width(self, alpha: float = ALPHA) -> float:
        """Half the width of its interval, at this level."""
        return max(self.estimate.half_width(alpha), self._least_half_width(alpha))

    def _least_half_width(self, alpha: float) -> float:
        """A few items that all agree have no spread, yet prove little.

        This floor is the score test's (McNemar's) answer for that case.
        """
        units = self.estimate.units
        if units < 2:
            return float("inf")
        return float(stdtrit(units - 1, 1 - alpha / 2)) ** 2 / (self.trials or units)

    def ends(self, alpha: float = ALPHA) -> tuple[float, float]:
        """Its interval at this level."""
        half, (lowest, highest) = self.half_width(alpha), self.limits
        return max(lowest, self.value - half), min(highest, self.value + half)

    def with_more(self, draws: float = 1, queries: float = 1) -> "Difference":
        """What it would be if it held, with so many times the draws and the queries of each."""
        now = self.estimate
        shared = now.shared_variance / (draws * queries)
        of_units = max(now.unit_variance - now.shared_variance, 0.0) / queries
        of_draws = max(now.draw_variance - now.shared_variance, 0.0) / draws
        counts = round(now.units * queries), round(now.draws * draws)
        then = Estimate(now.value, *counts, of_units + shared, of_draws + shared, shared)
        trials = round((self.trials or now.units) * draws * queries)
        return replace(self, estimate=then, trials=trials)

    def p_differs(self, null: float = 0.0) -> float:
        """Two-sided: the lowest level at which the interval leaves `null` out."""
        low, high = -12.0, 0.0
        for _ in range(30):
            middle = (low + high) / 2
            if self.half_width(10**middle) < abs(self.value - null):
                high = middle
            else:
                low = middle
        return float(10**high)

    def p_below(self, margin: float) -> float:
        """The lowest level at which the whole interval lies below `margin`.

        The usual one-sided test is half of this, but errs too often on rates near 0.
        """
        return self.p_differs(margin) if self.value < margin else 1.0

    def p_within(self, margin: float) -> float:
        """The lowest level at which the whole interval lies within ±`margin`."""
        nearer = margin if self.value >= 0 else -margin
        return self.p_differs(nearer) if abs(self.value) < margin else 1.0


@dataclass(frozen=True)
class Proportion(Difference):
    """A rate by itself. Its interval is even in log-odds, since a rate near 1 varies less."""

    limits: tuple[float, float] = (0.0, 1.0)

    def half_width(self, alpha: float = ALPHA) -> float:
        low, high = self.ends(alpha)
        return (high - low) / 2

    def ends(self, alpha: float = ALPHA) -> tuple[float, float]:
        rate, least = min(max(self.value, 0.0), 1.0), self._least_half_width(alpha)
        # With the usual lower bound, five prompts that do not differ would be covered 98% of times.
        # Prompts that agree exactly are one prompt repeated, and so must narrow nothing.
        least_alpha = 2 * alpha if self.estimate.draw_variance > 1e-20 else alpha
        half = self.estimate.half_width(alpha, least_alpha)
        low, high = rate - least, rate + least
        if 1e-9 < rate < 1 - 1e-9 and isfinite(half):
            step = half / (rate * (1 - rate))
            low, high = min(low, expit(logit(rate) - step)), max(high, expit(logit(rate) + step))
        return max(0.0, float(low)), min(1.0, float(high))


def paired(first: Scored, second: Scored) -> Difference:
    """Items pair up by `id`. An id's rotations are averaged first."""
    items = {item["id"]: item for item in first[0]}
    left, right = _by_id(*first), _by_id(*second)
    require(left.keys() == right.keys(), "These runs have different queries, so cannot be paired.")
    return Difference(estimate(list(items.values()), [left[key] - right[key] for key in items]))


def holm(p_values: Sequence[float]) -> list[float]:
    """Adjusted so that the chance of any false claim in the family stays at the level."""
    adjusted, highest = [1.0] * len(p_values), 0.0
    for rank, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        highest = max(highest, (len(p_values) - rank) * p_values[index])
        adjusted[index] = min(1.0, highest)
    return adjusted


def holm_levels(p_values: Sequence[float]) -> list[float]:
    """The level at which Holm's method holds each test, and so at which its interval agrees."""
    passed = sum(p < ALPHA for p in holm(p_values))
    order = sorted(range(len(p_values)), key=p_values.__getitem__)
    ranks = {index: min(rank, passed) for rank, index in enumerate(order)}
    return [ALPHA / (len(p_values) - ranks[index]) for index in range(len(p_values))]


def _by_id(items: Items, values: Sequence[float]) -> dict[str, float]:
    grouped = group_by(zip(items, values, strict=True), lambda pair: pair[0]["id"])
    return {key: fmean(value for _, value in pairs) for key, pairs in grouped.items()}
