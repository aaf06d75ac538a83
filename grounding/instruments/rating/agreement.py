"""How well ratings follow people's values, with intervals that allow for how they were asked.

A correlation's error from concepts is the sum of their influences. Its error from prompts, frames
or words is found by leaving out each in turn.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import stdtrit

from grounding.instruments.arrays import Floats, Indices
from grounding.runs.statistics import ALPHA, Interval, single

FEWEST_ROWS = 5

_DECIMALS = 9  # Beyond these, two ratings differ by rounding alone.
_LEAST_LOG_P = -12
# What pairs share through few concepts is more often under- than overestimated. Without this
# factor, intervals on all the pairs of 30 concepts cover 92% in simulation.
_FOR_SHARED_CONCEPTS = 1.3


class _Error(NamedTuple):
    variance: float
    freedom: float


def mean_over_prompts(values: Floats) -> Floats:
    """Each row's mean of (prompts, rows) values, passing over NaN. It is NaN if all are."""
    counts = (~np.isnan(values)).sum(axis=0)
    mean: Floats = np.nansum(values, axis=0) / np.where(counts > 0, counts, np.nan)
    return mean


def prompt_offsets(ratings: Floats) -> Floats:
    """How high each prompt rates the same rows, about 0. `ratings` is (prompts, rows), with NaN."""
    is_rated = ~np.isnan(ratings)
    shares = is_rated / is_rated.sum(axis=0).clip(1)
    # The normal equations of "rating = row + prompt", with the rows' terms solved for.
    system = np.diag(is_rated.sum(axis=1)) - shares @ is_rated.T
    deviations = np.nan_to_num(ratings - mean_over_prompts(ratings)).sum(axis=1)
    offsets: Floats = np.linalg.lstsq(system, deviations, rcond=1e-10)[0]
    return offsets


def mean_rating(ratings: Floats, offsets: Floats | None = None) -> Floats:
    """Each row's mean over the prompts that rated it, less their offsets, or NaN if none did.

    Rows whose plain means tie, as sampled answers often do, share their offsets. Otherwise the
    prompts that each of them happened to miss would put them in order. Only an offset that is
    larger than the error of a row's mean can part it from the others.
    """
    offsets = prompt_offsets(ratings) if offsets is None else offsets
    plain = mean_over_prompts(ratings).round(_DECIMALS)
    adjusted = mean_over_prompts(ratings - offsets[:, None])
    counts = (~np.isnan(ratings)).sum(axis=0)
    squares = np.nansum(np.square(ratings - offsets[:, None] - adjusted))
    error = np.sqrt(squares / max((counts - 1).clip(0).sum(), 1) / counts.clip(1))
    apart = np.where(np.abs(adjusted - plain) <= error, 0, 1 + np.arange(len(plain)))
    _, ties = np.unique(np.nan_to_num(plain) + 1j * apart, return_inverse=True)
    shared: Floats = (np.bincount(ties, adjusted) / np.bincount(ties))[ties]
    return shared.round(_DECIMALS)


def leave_one_out(values: Floats) -> Floats:
    """The mean of (lines, rows) values without each line. Of a single line there is none."""
    count = len(values)
    return (values.sum(axis=0) - values) / (count - 1) if count > 1 else values[:0]


class Facet(NamedTuple):
    """Things that could have been chosen otherwise, such as the "words" for one end of an axis."""

    kind: str
    name: str = ""


@dataclass(frozen=True)
class Ratings:
    """Each row's rating, or NaN, and for each facet the (members, rows) ratings without each."""

    mean: Floats
    without: Mapping[Facet, Floats] = field(default_factory=dict)

    @classmethod
    def over_prompts(cls, ratings: Floats) -> "Ratings":
        """From (prompts, rows) ratings, with NaN where a prompt did not ask."""
        mean, count = mean_rating(ratings), len(ratings)
        rests = [mean_rating(np.delete(ratings, n, axis=0)) for n in range(count * (count > 1))]
        without = np.reshape([np.where(np.isnan(r), mean, r) for r in rests], (-1, len(mean)))
        return cls(mean, {Facet("prompts"): without})

    @property
    def filled(self) -> Floats:
        """The ratings, with their mean in place of any that is missing."""
        known = self.mean[~np.isnan(self.mean)]
        return np.nan_to_num(self.mean, nan=known.mean() if len(known) else 0.0)


@dataclass(frozen=True)
class Correlation:
    """A correlation, or a weighted sum of several on the same rows.

    Attributes:
        influence: Each row's on it, (rows,). It is 0 if the row is unrated.
        is_rated: Which rows count, (rows,).
        changes: For each facet, how leaving out each member changes the value and then each
            influence, as (members, 1 + rows).
        is_flat: Whether the ratings had nothing left to correlate, which counts as 0.
    """

    value: float
    influence: Floats
    is_rated: np.ndarray
    changes: Mapping[Facet, Floats] = field(default_factory=dict)
    is_flat: bool = False


def correlate(
    truth: Floats, ratings: Ratings, beyond: Sequence[Floats] = (), ranked: bool = True
) -> Correlation:
    """Of the truth with the ratings, with `beyond` partialled out.

    Ranks alone would spread a cluster of predictions evenly, and leave the step between two
    clusters in both sides. So `beyond` is partialled out as it is, too.
    """
    is_rated = ~np.isnan(ratings.mean)

    def measured(each: Floats) -> Floats | None:
        """The value, and then each row's influence."""
        variables = np.array([truth, each.round(_DECIMALS), *beyond])[:, is_rated]
        if is_rated.sum() < FEWEST_ROWS or not (found := _partial(variables, ranked)):
            return None
        line = np.zeros(1 + len(truth))
        line[0], line[1:][is_rated] = found
        return line

    if (whole := measured(ratings.mean)) is None:
        return Correlation(0.0, np.zeros(len(truth)), is_rated, is_flat=True)
    changes = {
        facet: np.array([-whole if x is None else x - whole for x in map(measured, members)])
        for facet, members in ratings.without.items()
        if len(members)
    }
    return Correlation(float(whole[0]), whole[1:], is_rated, changes)


def combined(correlations: Sequence[Correlation], weights: Sequence[float]) -> Correlation:
    """Their weighted sum, such as a mean or a difference. What they share in error cancels."""
    changes: dict[Facet, Floats] = {}
    for each, weight in zip(correlations, weights, strict=True):
        for facet, change in each.changes.items():
            changes[facet] = changes.get(facet, 0.0) + weight * change
    return Correlation(
        float(np.dot(weights, [each.value for each in correlations])),
        np.dot(weights, [each.influence for each in correlations]),
        np.any([each.is_rated for each in correlations], axis=0),
        changes,
        all(each.is_flat for each in correlations),
    )


def mean_of_axes(correlations: Sequence[Correlation]) -> Correlation:
    """The mean correlation."""
    return combined(correlations, [1 / len(correlations)] * len(correlations))


@dataclass(frozen=True)
class Sampling:
    """Which rows are not independent. `units` is (rows, 1), or (rows, 2) for pairs' concepts."""

    units: Indices

    def interval(self, correlation: Correlation) -> Interval:
        """The 95% interval, which is even in Fisher's z."""
        count = int(correlation.is_rated.sum())
        if count < FEWEST_ROWS:
            return single(None, count)
        if correlation.is_flat:
            return Interval(value=0.0, low=0.0, high=0.0, n=count)
        (z, errors), value = self._in_z(correlation), correlation.value
        half = _half_width(errors, ALPHA)
        low, high = min(math.tanh(z - half), value), max(math.tanh(z + half), value)
        return Interval(value=value, low=low, high=high, n=count)

    def p_above(self, correlation: Correlation, level: float = 0.0) -> float | None:
        """A p-value that is under 0.05 exactly when the interval lies above `level`."""
        if correlation.is_flat:
            return None
        z, errors = self._in_z(correlation)
        return _p_value(z - math.atanh(level), errors)

    def lead(self, first: Correlation, second: Correlation) -> tuple[Interval, float]:
        """The paired difference with its 95% interval, and the p-value of its being above 0."""
        gap = combined([first, second], [1.0, -1.0])
        if (count := int(gap.is_rated.sum())) < FEWEST_ROWS:
            return single(None, count), 1.0
        # Two orders that differ by one swap among few rows have hardly any spread.
        errors = self._errors(gap, least=(2 / count) ** 2)
        half = _half_width(errors, ALPHA)
        interval = Interval(value=gap.value, low=gap.value - half, high=gap.value + half, n=count)
        return interval, _p_value(gap.value, errors)

    def _in_z(self, correlation: Correlation) -> tuple[float, list[_Error]]:
        """Fisher's z, and its errors."""
        count = int(correlation.is_rated.sum())
        # A perfect order is one swap from an imperfect one, and proves little among few rows.
        nearly_one = 1 - 6 / (count**3 - count)
        value = min(max(correlation.value, -nearly_one), nearly_one)
        to_z = 1 / (1 - value**2) ** 2
        errors = self._errors(correlation, least=1 / (count - 3) / to_z)
        return math.atanh(value), [_Error(each.variance * to_z, each.freedom) for each in errors]

    def _errors(self, correlation: Correlation, least: float) -> list[_Error]:
        """The rows' error, with a variance of at least `least`, and each kind of facet's."""
        is_rated = correlation.is_rated
        units = self.units[is_rated]
        (of_rows,), freedom = _variances(correlation.influence[None, is_rated], units)
        by_kind: dict[str, _Error] = {}
        for facet, changes in correlation.changes.items():
            centred, others = changes - changes.mean(axis=0), len(changes) - 1
            # The members' spread holds the noise of single ratings, which the rows' holds already.
            noise, _ = _variances(centred[:, 1:][:, is_rated], units)
            spread = max(np.square(centred[:, 0]).mean() - noise.mean(), 0.0) * others
            so_far = by_kind.get(facet.kind, _Error(0.0, 0.0))
            by_kind[facet.kind] = _Error(so_far.variance + spread, so_far.freedom + others)
        return [_Error(max(of_rows, least), freedom), *by_kind.values()]


def _p_value(estimate: float, errors: Sequence[_Error]) -> float:
    from scipy.optimize import brentq  # Late: it is slow to import.

    if estimate <= 0:
        return 1.0
    if estimate >= _half_width(errors, 10.0**_LEAST_LOG_P):
        return 10.0**_LEAST_LOG_P
    log_p = brentq(lambda log: _half_width(errors, 10**log) - estimate, _LEAST_LOG_P, 0)
    return float(10**log_p)


def _half_width(errors: Sequence[_Error], alpha: float) -> float:
    """Each variance takes its own t quantile (Banerjee, 1961), which holds with few members."""
    return math.sqrt(sum(e.variance * stdtrit(e.freedom, alpha / 2) ** 2 for e in errors))


def _variances(influence: Floats, units: Indices) -> tuple[Floats, float]:
    """The variance of each line's sum, in which rows that share a unit may covary, and its df."""
    count, each = units.shape
    rows = np.repeat(np.arange(count), each)
    members = sparse.csr_array((np.ones(units.size), (rows, units.ravel())))
    sizes = members.sum(axis=0)
    products = np.square(influence @ members).sum(axis=1)
    if each == 2:  # A pair meets itself under both of its concepts.
        alone = np.square(influence).sum(axis=1)
        products = alone + _FOR_SHARED_CONCEPTS * np.maximum(products - 2 * alone, 0)
    # Influences sum to 0, which takes the share `linked` off their products.
    linked = (np.square(sizes).sum() - (each - 1) * count) / count**2
    variances: Floats = products / max(1 - linked, 1 / count)
    return variances, max(float(sizes.sum() ** 2 / np.square(sizes).sum()) - 1, 1.0)


def _partial(variables: Floats, ranked: bool) -> tuple[float, Floats] | None:
    """The correlation of the first two lines given the others, and each row's influence on it."""
    from scipy.stats import rankdata  # Late: it is slow to import.

    count = variables.shape[1]
    scores = variables
    if ranked:
        scores = np.vstack([rankdata(variables, axis=1) / count, variables[2:]])
    centred = scores - scores.mean(axis=1, keepdims=True)
    weights = np.linalg.lstsq(centred[2:].T, centred[:2].T, rcond=1e-10)[0]
    residuals = centred[:2] - weights.T @ centred[2:]
    sizes = np.linalg.norm(residuals, axis=1, keepdims=True)
    if (sizes[:, 0] <= 1e-9 * np.linalg.norm(scores[:2], axis=1)).any():
        return None
    first, second = residuals / sizes
    value = float(first @ second)
    influence = first * second - value * (first**2 + second**2) / 2
    if ranked:  # A row also moves the rank of each row above it.
        slopes = np.array([second - value * first, first - value * second]) / sizes
        for line, slope in zip(variables, [*slopes, *(-weights @ slopes)], strict=False):
            influence += _sums_above(line, slope) / count
    return value, influence - influence.mean()


def _sums_above(values: Floats, weights: Floats) -> Floats:
    """For each value, the weights of the higher ones, and half of those of equal ones."""
    level = np.unique(values, return_inverse=True)[1]
    totals = np.bincount(level, weights)
    return np.asarray((totals.sum() - totals.cumsum() + totals / 2)[level])
