"""A probe's score on the scale of a correlation, on which ratings are scored too."""

import numpy as np

from grounding.instruments.arrays import Floats
from grounding.instruments.inference import Statistic
from grounding.instruments.probe import CrossValidation
from grounding.instruments.rating.agreement import Correlation, Ratings, combined, correlate


class RankCorrelation:
    """Spearman's ρ between a probe's held-out predictions and the truth, averaged over axes.

    A fold's training mean is low where its test concepts are high. With states that hold nothing,
    that alone would order the predictions, and make ρ negative. So each fold's mean is taken off.
    """

    def __init__(self, tested: CrossValidation) -> None:
        target, self._units = tested.target, tested.folds.units
        predicted, pulls = tested.predictions.copy(), np.zeros_like(target.points)
        for fold, fit in zip(tested.folds.each, tested.fits, strict=True):
            predicted[fold.test] -= target.points[fold.train].mean(axis=0)
            pulls[fold.train] += fit.pulls - fit.pulls.mean(axis=0)
        axes = np.diag(1 / target.scales)
        if target.is_isotropic:  # On its principal axes, turning the space changes nothing.
            axes = axes @ np.linalg.svd(target.scaled, full_matrices=False)[2].T
        true = (target.points - target.points.mean(axis=0)) @ axes
        predicted, shares = predicted @ axes, true.var(axis=0) / true.var(axis=0).sum()
        by_axis = [correlate(y, Ratings(x)) for x, y in zip(predicted.T, true.T, strict=True)]
        self._correlation: Correlation = combined(by_axis, shares.tolist())
        # A concept also trains the other folds' probes. That part is taken from Pearson's r, whose
        # slope on a prediction is the prediction's miss over both standard deviations.
        spreads = predicted.std(axis=0) * true.std(axis=0)
        slopes = shares / np.where(spreads > 1e-9, spreads, np.inf) / len(true)
        misses = (target.points - tested.predictions) @ axes
        self._as_training: Floats = (pulls @ axes * misses) @ slopes

    @property
    def as_tested(self) -> Floats:
        """Each concept's influence with the probes held fixed, which gives ρ on some concepts."""
        return self._correlation.influence

    @property
    def score(self) -> Statistic:
        """ρ, with each concept's whole influence."""
        rho, influence = self._correlation.value, self.as_tested + self._as_training
        return Statistic(
            np.array([rho]),
            influence[None] - influence.mean(),
            self._units,
            least_error=(1 - rho**2) / np.sqrt(len(set(self._units))),
        )
