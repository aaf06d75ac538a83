"""Noise ceilings: what a model that knew the true values would score against people's means."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from grounding.runs.statistics import spearman
from grounding.spaces.domain import Array

_PAIRS = 200_000
_DRAWS = 50_000
_SPLITS = 100


def ceiling_of_means(
    means: Array, error_variances: Array, with_rsa: bool = True
) -> dict[str, float]:
    """The ceilings of `probe_r2` and `rsa` for mean ratings with shape (concepts, scales).

    `error_variances` has the same shape, and holds SD² / n. The ceiling of R² is the share of the
    means' variance that is not error.
    """
    variance = means.var(axis=0, ddof=1)
    varies = variance > 0
    reliability = np.zeros(len(variance))
    reliability[varies] = 1 - error_variances.mean(axis=0)[varies] / variance[varies]
    reliability = reliability.clip(0, 1)
    ceilings = {"probe_r2": float(reliability[varies].mean()) if reliability.any() else 0.0}
    if with_rsa:
        ceilings["rsa"] = _ceiling_of_rsa(means, error_variances, reliability)
    return ceilings


def ceiling_of_axis(
    means: Array, error_variances: Array, with_rsa: bool = True
) -> dict[str, float]:
    """Those ceilings for one scale, with shape (concepts,), and those of its two correlations."""
    ceilings = ceiling_of_means(means[:, None], error_variances[:, None], with_rsa)
    pearson = ceilings["probe_r2"] ** 0.5
    repeats = max(1, _DRAWS // len(means))
    true = np.tile(means * pearson, repeats)
    observed = np.random.default_rng(0).normal(true, np.tile(np.sqrt(error_variances), repeats))
    return ceilings | {"pearson": pearson, "spearman": spearman(true, observed) or 0}


def _ceiling_of_rsa(means: Array, error_variances: Array, reliability: Array) -> float:
    """It has no formula. The means shrink to the true values' spread, and get fresh errors."""
    if not reliability.any():
        return 0.0
    random = np.random.default_rng(0)
    first = random.integers(len(means), size=_PAIRS)
    second = (first + random.integers(1, len(means), size=_PAIRS)) % len(means)
    true_gaps = (means[first] - means[second]) * np.sqrt(reliability)
    errors = random.normal(scale=np.sqrt(error_variances[first] + error_variances[second]))
    true, observed = np.linalg.norm([true_gaps, true_gaps + errors], axis=-1)
    return spearman(true, observed) or 0


def split_half_errors(
    items: NDArray[np.intp], raters: NDArray[np.intp], values: Array
) -> Array | None:
    """The error variance of each item's mean, (items, scales), or None if too few are shared.

    Each answer has an item's number, a rater's number and a row of `values`. Two random halves of
    the raters differ by error alone (Rulon's formula), whether or not they gave as many answers.
    """
    counts, *sums = (
        sparse.csr_array((x, (items, raters))) for x in (np.ones(len(items)), *values.T)
    )
    answers, totals = counts.sum(axis=1), np.column_stack([each.sum(axis=1) for each in sums])
    random = np.random.default_rng(0)
    squares, splits = np.zeros_like(totals), np.zeros(len(answers))
    for _ in range(_SPLITS):
        half = random.permutation(counts.shape[1]) % 2
        in_half = counts @ half
        both = np.flatnonzero((in_half > 0) & (in_half < answers))
        if len(both) < 3:
            continue
        first, second = in_half[both, None], (answers - in_half)[both, None]
        of_first = np.column_stack([each @ half for each in sums])[both]
        gaps = of_first / first - (totals[both] - of_first) / second
        # A half that rates everything higher changes no correlation.
        squares[both] += np.square(gaps - gaps.mean(axis=0)) / (1 / first + 1 / second)
        splits[both] += 1
    if not splits.any():
        return None
    of_one_answer = squares / splits.clip(1)[:, None]
    of_one_answer[splits == 0] = of_one_answer[splits > 0].mean(axis=0)
    return np.asarray(of_one_answer / answers[:, None])


def split_half_reliability(
    pairs: NDArray[np.intp], raters: NDArray[np.intp], values: Array
) -> float | None:
    """The reliability of all raters' mean for each pair, or None if too few pairs are shared.

    Each judgement has a pair's number, a rater's number and a value. Spearman's ρ between the means
    of two random halves of the raters is averaged over splits, and the Spearman-Brown formula
    steps it up to the whole. Its square root is the ceiling of a correlation with those means.
    """
    random, correlations = np.random.default_rng(0), []
    size = 2 * (pairs.max() + 1)
    for _ in range(_SPLITS):
        half = random.permutation(raters.max() + 1) % 2
        slots = 2 * pairs + half[raters]
        counts = np.bincount(slots, minlength=size).reshape(-1, 2)
        sums = np.bincount(slots, values, minlength=size).reshape(-1, 2)
        in_both = counts.all(axis=1)
        means = sums[in_both] / counts[in_both]
        if len(means) >= 3 and (correlation := spearman(*means.T)) is not None:
            correlations.append(correlation)
    if len(correlations) < _SPLITS / 2:
        return None
    between_halves = max(0.0, float(np.mean(correlations)))
    return 2 * between_halves / (1 + between_halves)
