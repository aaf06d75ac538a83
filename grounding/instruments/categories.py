"""What a probe of a category needs: folds that spread its levels, and a score for each level."""

import math
import warnings
from collections.abc import Mapping

import numpy as np

from grounding.instruments.arrays import Floats, Indices, Target
from grounding.instruments.folds import Folds, Partition, unit_folds
from grounding.instruments.inference import Statistic
from grounding.instruments.probe import CrossValidation, pooled

CHANCE_AUC = 0.5

_LEAST_OF_ONE_LEVEL = 0.8
# Two concepts meet twice: each trains the probe that tests the other. Where there is nothing to
# find, that doubles the variance that the test concepts alone show.
_FOR_TRAINING = math.sqrt(2)


def level_folds(shares: Floats, units: Indices, count: int) -> Folds:
    """Folds that deal out each level evenly. `shares` is (concepts, levels)."""
    from sklearn.model_selection import StratifiedGroupKFold  # Late: it is slow to import.

    strata = (shares / shares.sum(axis=0).clip(1e-12)).argmax(axis=1)  # A concept's rarest level.
    if count > min(np.bincount(strata).max(), len(set(units))):
        return unit_folds(units, count)
    with warnings.catch_warnings(action="ignore"):  # A level may have fewer concepts than folds.
        splits = StratifiedGroupKFold(count).split(shares, strata, units)
        return Folds([Partition(train, test) for train, test in splits if len(test)], units)


def r2_by_level(probe: CrossValidation, columns: Mapping[str, int]) -> dict[str, Statistic]:
    """The R² of the levels in these columns of a probe's target. Its own is the mean of all."""
    scores = {}
    for axis, n in columns.items():
        fits = [
            fit._replace(predictions=fit.predictions[:, [n]], pulls=fit.pulls[:, [n]])
            for fit in probe.fits
        ]
        scores[axis] = pooled(fits, Target(probe.target.points[:, [n]]), probe.folds).score
    return scores


def auc_by_level(probe: CrossValidation, columns: Mapping[str, int]) -> dict[str, Statistic]:
    """Each level's area under the ROC curve against the rest.

    It is the mean over the folds that test both sides, since each fold has a probe of its own.
    A few concepts may be split between levels. Where many are, they are shares and have no area.
    """
    if np.isin(probe.target.points, (0, 1)).all(axis=1).mean() < _LEAST_OF_ONE_LEVEL:
        return {}
    scores = {}
    for axis, n in columns.items():
        is_case, influence, areas = (
            probe.target.points[:, n] > 0.5,
            np.zeros(len(probe.predictions)),
            [],
        )
        for _, test in probe.folds.each:
            if 0 < is_case[test].sum() < len(test):
                area, influence[test] = _area(is_case[test], probe.predictions[test, n])
                areas.append(area)
        if areas:
            cases, others = is_case.sum(), (~is_case).sum()
            # A few cases can agree by luck, so it is at least the Mann-Whitney error under chance.
            least = _FOR_TRAINING * math.sqrt((cases + others + 1) / (12 * cases * others))
            influence *= _FOR_TRAINING / len(areas)
            values = np.array([np.mean(areas)])
            scores[axis] = Statistic(values, influence[None], probe.folds.units, least_error=least)
    return scores


def mean_of_levels(scores: Mapping[str, Statistic]) -> Statistic:
    """Each level counts alike."""
    each = list(scores.values())
    return Statistic(
        np.mean([own.values for own in each], axis=0),
        np.mean([own.influence for own in each], axis=0),
        each[0].units,
        least_error=math.hypot(*(own.least_error for own in each)) / len(each),
    )


def _area(is_case: np.ndarray, predictions: Floats) -> tuple[float, Floats]:
    """The area, and each concept's influence on it, from DeLong's placements."""
    cases, others = np.sort(predictions[is_case]), np.sort(predictions[~is_case])

    def share_below(among: Floats) -> Floats:
        below = among.searchsorted(predictions, "left") + among.searchsorted(predictions, "right")
        return below / (2 * len(among))

    placements = np.where(is_case, share_below(others), 1 - share_below(cases))
    area = float(placements[is_case].mean())
    sizes = np.where(is_case, len(cases), len(others))
    return area, (placements - area) / np.sqrt(sizes * (sizes - 1).clip(1))
