"""What several sources predict together, and what one of them adds to the others.

Each source has its own ridge, since one penalty for all would drown a single column among
thousands. Their predictions are then weighed on the training concepts (Breiman, 1996).
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from grounding.instruments.arrays import Floats, Target
from grounding.instruments.inference import Statistic
from grounding.instruments.probe import CrossValidation, pooled
from grounding.instruments.ridge import Fit

# No weight is negative: a ridge that knows nothing predicts the mean of the others, which falls
# as the concept's own value rises. Nor is one so large that it would blow rounding up.
_WEIGHTS = (0.0, 2.0)


def stack(fits: Sequence[Fit], known: Target) -> Fit:
    """One fold's fits as one, weighed by what they predicted for left-out training concepts."""
    left_out = np.stack([fit.left_out for fit in fits], axis=-1)  # (train, axes, sources)
    centre, mean = left_out.mean(axis=0), known.points.mean(axis=0)
    weights = _weights((left_out - centre) / known.scales[:, None], known)

    def weighed(by_source: Floats) -> Floats:
        total: Floats = (by_source * weights).sum(axis=-1)
        return total

    return Fit(
        predictions=mean + weighed(np.stack([fit.predictions for fit in fits], axis=-1) - centre),
        pulls=weighed(np.stack([fit.pulls for fit in fits], axis=-1)),
        left_out=mean + weighed(left_out - centre),
    )


def together(sources: Sequence[CrossValidation]) -> CrossValidation:
    """The held-out predictions of several sources as one. They share their target and folds."""
    target, folds = sources[0].target, sources[0].folds
    fits = [
        stack([source.fits[number] for source in sources], target[fold.train])
        for number, fold in enumerate(folds.each)
    ]
    return pooled(fits, target, folds)


def added_r2(source: CrossValidation, others: Sequence[CrossValidation]) -> Statistic:
    """The held-out R² that a source adds to the others together. It is at most its own R²."""
    without = together(others).score.or_chance()
    added = together([*others, source]).score.lead_over(without)
    if added.value > (alone := source.score.or_chance()).value:
        added = alone  # Weighing it anew can gain a little, which is no credit to the source.
    # A weight of 0 in every fold would leave no error at all. This is about what the square of a
    # partial correlation can be off by, where it is near 0.
    return replace(
        added, shuffled=None, least_error=2 * (1 - without.value) / len(set(added.units))
    )


def _weights(predicted: Floats, known: Target) -> Floats:
    """(axes, sources). The axes of an isotropic target share theirs."""
    from scipy.optimize import lsq_linear  # Late: it is slow to import.

    _, axes, sources = predicted.shape
    if known.is_isotropic:
        problems = [(predicted.reshape(-1, sources), known.scaled.ravel())]
    else:
        problems = [(predicted[:, axis], known.scaled[:, axis]) for axis in range(axes)]
    return np.array([lsq_linear(*problem, _WEIGHTS, method="bvls").x for problem in problems])
