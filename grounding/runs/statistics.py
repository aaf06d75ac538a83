"""Averages of scored items, with 95% intervals and paired tests.

An item names its `unit`, `stratum`, `fold` and `draw`. Scores are averaged within a stratum, then
over strata, folds and draws. The variance comes from a jackknife that leaves out one unit at a
time, so it needs no seed. With several draws of examples, their spread is added.
"""

import math
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypedDict

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import ndtr, ndtri, stdtrit

ALPHA = 0.05

Floats = NDArray[np.float64]
Items = Sequence[Mapping[str, Any]]


class Interval(TypedDict):
    """A value, the ends of its 95% interval, and how many items it rests on."""

    value: float | None
    low: float | None
    high: float | None
    n: int


@dataclass(frozen=True)
class Estimate:
    """A mean, with the variance that comes from its units and from its draws of examples."""

    value: float
    units: int
    draws: int
    unit_variance: float
    draw_variance: float
    shared_variance: float  # The noise of single items, which both of the others contain.

    def half_width(self, alpha: float = ALPHA, least_alpha: float | None = None) -> float:
        """Each variance takes its own t quantile (Banerjee, 1961), which holds with few draws.

        A few draws can agree by luck, so it is at least that of the units alone at `least_alpha`,
        which by default is `alpha`.
        """
        if self.units < 2:
            return math.inf
        t_units = float(stdtrit(self.units - 1, 1 - alpha / 2))
        if self.draws == 1:
            return t_units * math.sqrt(self.unit_variance)
        t_draws = float(stdtrit(self.draws - 1, 1 - alpha / 2))
        t_least = float(stdtrit(self.units - 1, 1 - (least_alpha or alpha) / 2))
        units_alone = max(self.unit_variance - self.shared_variance, 0.0)
        both = t_draws**2 * self.draw_variance + t_units**2 * units_alone
        return math.sqrt(max(both, t_least**2 * self.unit_variance))


def estimate(items: Items, values: Sequence[float]) -> Estimate:
    """The mean of the items' values, and its variances."""
    unit, _ = _codes(item["unit"] for item in items)
    cell, cells = _codes((item["draw"], item["fold"], item["stratum"]) for item in items)
    fold_of_cell, folds = _codes((draw, fold) for draw, fold, _ in cells)
    draw_of_fold, draws = _codes(draw for draw, _ in folds)
    units = int(unit.max()) + 1

    def without_each_unit(weights: Floats) -> Floats:
        """Each cell's total. Row 0 has every unit, and row u + 1 lacks unit u."""
        flat = np.bincount((unit + 1) * len(cells) + cell, weights, (units + 1) * len(cells))
        table = flat.reshape(units + 1, len(cells))
        totals: Floats = table.sum(axis=0) - table
        return totals

    counts = without_each_unit(np.ones(len(items)))
    sums = without_each_unit(np.array(values, dtype=float))
    by_cell = sums / np.where(counts > 0, counts, np.nan)
    by_draw = _group_means(_group_means(by_cell, fold_of_cell), draw_of_fold)
    overall = _group_means(by_draw, np.zeros(len(draws), dtype=np.intp))

    def jackknife(replicates: Floats) -> float:
        deviations = np.nan_to_num(replicates[1:] - replicates[0])
        return float(np.square(deviations).sum() * (units - 1) / units)

    return Estimate(
        value=float(overall[0, 0]),
        units=units,
        draws=len(draws),
        unit_variance=jackknife(overall),
        draw_variance=float(by_draw[0].var(ddof=1) / len(draws)) if len(draws) > 1 else 0.0,
        shared_variance=jackknife(by_draw) / len(draws) ** 2,
    )


def summarise(items: Items, values: Sequence[bool | float | None]) -> Interval:
    """The mean and its interval. Bools make a rate, and items whose value is None do not count."""
    kept = [(item, value) for item, value in zip(items, values, strict=True) if value is not None]
    if not kept:
        return Interval(value=None, low=None, high=None, n=0)
    defined = [value for _, value in kept]
    mean = estimate([item for item, _ in kept], defined)
    half = mean.half_width()
    if all(isinstance(value, bool) for value in defined):
        low, high = _wilson(mean.value, half, mean.units)
    elif math.isinf(half):
        return Interval(value=mean.value, low=None, high=None, n=len(kept))
    else:
        low, high = mean.value - half, mean.value + half
        low = max(low, 0.0) if min(defined) >= 0 else low
    return Interval(value=mean.value, low=low, high=high, n=len(kept))


def mean_of(values: Sequence[bool | float | None], units: Iterable[Hashable]) -> Interval:
    """The mean and its 95% interval. Values of one unit are not independent; None is left out."""
    return summarise([{"unit": u, "draw": 0, "fold": 0, "stratum": 0} for u in units], values)


def single(value: float | None, n: int) -> Interval:
    """A value that has no interval."""
    return Interval(value=value, low=None, high=None, n=n)


def p_above(interval: Interval, level: float) -> float:
    """A p-value that is under 0.05 exactly when the interval lies above `level`."""
    value, low = interval["value"], interval["low"]
    if value is None or low is None or value <= level:
        return 1.0
    return 2 * float(ndtr(ndtri(ALPHA / 2) * (value - level) / max(value - low, 1e-12)))


def exponentiated(logs: Interval) -> Interval:
    """The interval of a quantity, from that of its logarithm."""
    value, low, high = (
        None if end is None else math.exp(end) for end in (logs["value"], logs["low"], logs["high"])
    )
    return Interval(value=value, low=low, high=high, n=logs["n"])


def spearman(first: ArrayLike, second: ArrayLike) -> float | None:
    """None where either side is constant."""
    from scipy.stats import rankdata

    ranks = rankdata([first, second], axis=1)
    return float(np.corrcoef(ranks)[0, 1]) if np.ptp(ranks, axis=1).all() else None


def _wilson(rate: float, half_width: float, units: int) -> tuple[float, float]:
    """Wilson's interval at the effective sample size, which stays honest near 0 and 1."""
    z = float(ndtri(1 - ALPHA / 2))
    spread = rate * (1 - rate)
    informative = spread > 1e-12 and 1e-9 < half_width < math.inf
    size = spread * (z / half_width) ** 2 if informative else units
    centre = (rate + z**2 / (2 * size)) / (1 + z**2 / size)
    half = z * math.sqrt(max(spread, 0.0) / size + (z / (2 * size)) ** 2) / (1 + z**2 / size)
    return max(0.0, min(centre - half, rate)), min(1.0, max(centre + half, rate))


def _codes(keys: Iterable[Hashable]) -> tuple[NDArray[np.intp], list[Any]]:
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys]), list(numbers)


def _group_means(columns: Floats, group: NDArray[np.intp]) -> Floats:
    """Average the columns of each group, passing over those that are NaN."""
    membership = np.eye(group.max() + 1)[group]
    counts = ~np.isnan(columns) @ membership
    means: Floats = np.nan_to_num(columns) @ membership / np.where(counts > 0, counts, np.nan)
    return means
