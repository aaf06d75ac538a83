"""A linear probe from states to coordinates, scored on concepts that it never saw."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from scipy import linalg

from grounding.instruments.arrays import Features, Floats, Indices, Target
from grounding.instruments.folds import Folds, Partition
from grounding.instruments.inference import Statistic, Uncertainty
from grounding.instruments.ridge import Fit, Ridge, Weights
from grounding.instruments.sparse_ridge import SparseRidge
from grounding.runs.statistics import Interval

# The permutation test takes its maximum over these penalties, and over all layers. Any set gives
# a valid test, and each penalty costs as much as the others, so there are few.
_TESTED_PENALTIES = np.logspace(0, 6, 4)
# It shuffles no more than this many principal axes of a target, which bounds its cost.
_TESTED_AXES = 4
_ORDERS_AT_ONCE = 100  # Their errors then stay in the cache.
# Decomposing sparse counts takes the cube of the training concepts. Past this, iterating is faster.
MOST_DECOMPOSED = 2000


@dataclass(frozen=True)
class Probe:
    """A fitted map from one layer's states to points.

    Attributes:
        layer: The layer that it reads. Layer 0 is the input to the first block.
        penalty: The ridge penalty, for standardised states.
        weights: (width, axes), in the states' own units. On a sphere or a circle the axes are
            x, y, z.
        intercept: (axes,), so that `states[:, layer] @ weights + intercept` is the prediction.
    """

    layer: int
    penalty: float
    weights: Floats = field(repr=False)
    intercept: Floats = field(repr=False)

    def positions(self, layers: Sequence[Floats]) -> Floats:
        """The points of some concepts, given their (concepts, width) states at each layer."""
        return layers[self.layer] @ self.weights + self.intercept


def fit_probe(layers: Sequence[Floats], target: Target, units: Indices) -> Probe:
    """Fit all concepts. The layer and the penalty are chosen by leaving out each unit in turn."""
    everything = Partition.without_test(len(units))
    fits = [Ridge(states, everything).fit(target, units) for states in layers]
    layer = int(np.argmin([fit.inner_error for fit in fits]))
    states, penalty = layers[layer].astype(float), fits[layer].penalty
    weights = Weights(Ridge(states, everything), states).of(target.points, penalty)
    intercept = target.points.mean(axis=0) - states.mean(axis=0) @ weights
    return Probe(layer, penalty, weights, intercept)


@dataclass(frozen=True)
class CrossValidation:
    """What the probes of all folds found.

    Attributes:
        predictions: Each concept's point, (concepts, axes), from the fold that held it out.
        score: Their R².
        target: The true points.
        folds: The folds.
        fits: Each fold's probe, at the layer that it chose.
        layers: Those layers.
        by_layer: R² at each layer, with only the penalty chosen.
    """

    predictions: Floats
    score: Statistic
    target: Target
    folds: Folds
    fits: Sequence[Fit]
    layers: list[int]
    by_layer: list[float]

    @property
    def interval(self) -> Interval:
        """R² with its 95% interval."""
        return Uncertainty(self.score).interval(highest=1.0)


def ridge_for(features: Features, fold: Partition) -> Ridge | SparseRidge:
    """The solver that suits these features."""
    if isinstance(features, np.ndarray) or len(fold.train) <= MOST_DECOMPOSED:
        return Ridge(features, fold)
    return SparseRidge(features, fold)


def cross_validate(layers: Iterable[Features], target: Target, folds: Folds) -> CrossValidation:
    """Fit every layer in every fold. A fold picks its layer by its training concepts alone."""
    return cross_validate_each(layers, {"": target}, folds)[""]


def cross_validate_each(
    layers: Iterable[Features],
    targets: Mapping[str, Target],
    folds: Folds,
    orders: Indices | None = None,
) -> dict[str, CrossValidation]:
    """Several targets share each decomposition, and each chooses its own layer and penalty.

    Each layer is (concepts, width). `orders` shuffles the concepts, for a permutation test.
    """
    searches = {name: _LayerSearch(target, folds) for name, target in targets.items()}
    shuffled = None if orders is None else _ShuffledTargets(list(targets.values()), orders)
    for features in layers:
        fits: dict[str, list[Fit]] = {name: [] for name in targets}
        errors = []
        for fold in folds.each:
            ridge = ridge_for(features, fold)
            fitted = ridge.fit_each(targets.values(), folds.units)
            for name, fit in zip(targets, fitted, strict=True):
                fits[name].append(fit)
            if shuffled:
                assert isinstance(ridge, Ridge)
                errors.append(shuffled.errors(ridge, fold))
        for name, search in searches.items():
            search.add_layer(fits[name])
        if shuffled:
            shuffled.best = np.maximum(shuffled.best, -np.sum(errors, axis=0).min(axis=1))
    by_order = shuffled.best if shuffled else [None] * len(targets)
    return {name: searches[name].result(best) for name, best in zip(targets, by_order, strict=True)}


def pooled(fits: Sequence[Fit], target: Target, folds: Folds) -> CrossValidation:
    """The predictions of all folds together, and their R², averaged over axes."""
    predictions, pulls = np.empty_like(target.points), np.zeros_like(target.points)
    for fold, fit in zip(folds.each, fits, strict=True):
        predictions[fold.test] = fit.predictions
        pulls[fold.train] += fit.pulls
    misses, spreads = (target.points - predictions) / target.scales, np.square(target.scaled)
    unexplained = np.square(misses).mean(axis=0)
    if target.is_isotropic:
        unexplained[:] = unexplained.mean()
    as_tested = unexplained * spreads - np.square(misses)
    # A concept also trains the other folds' probes. Without this, 95% intervals cover about 80%.
    as_training = 2 * pulls / target.scales * misses
    influence = (as_tested + as_training).mean(axis=1) / len(misses)
    values = np.array([1 - unexplained.mean()])
    score = Statistic(values, influence[None] - influence.mean(), folds.units)
    return CrossValidation(predictions, score, target, folds, fits, [0] * len(fits), [score.value])


class _LayerSearch:
    """Each fold's best fit among the layers so far."""

    def __init__(self, target: Target, folds: Folds) -> None:
        self._target, self._folds = target, folds
        self._chosen: dict[int, tuple[int, Fit]] = {}
        self._by_layer: list[float] = []

    def add_layer(self, fits: Sequence[Fit]) -> None:
        for fold, fit in enumerate(fits):
            if fold not in self._chosen or fit.inner_error < self._chosen[fold][1].inner_error:
                self._chosen[fold] = len(self._by_layer), fit
        self._by_layer.append(pooled(fits, self._target, self._folds).score.value)

    def result(self, shuffled: Floats | None) -> CrossValidation:
        layers, fits = zip(*self._chosen.values(), strict=True)
        found = pooled(fits, self._target, self._folds)
        score = replace(found.score, shuffled=shuffled)
        return replace(found, score=score, layers=list(layers), by_layer=self._by_layer)


class _ShuffledTargets:
    """The targets in every order at once, so that one product predicts them all."""

    def __init__(self, targets: Sequence[Target], orders: Indices) -> None:
        axes = [_principal(target.scaled) for target in targets]
        self._starts = np.cumsum([0, *(each.shape[1] for each in axes)])[:-1]
        # A whole space's axes are sums of those that are tested alone, and so are their errors.
        basis = linalg.orth(np.hstack(axes), rcond=1e-10)
        self._to_axes = (np.hstack(axes).T @ basis).astype(np.float32)
        parts = np.split(orders, range(_ORDERS_AT_ONCE, len(orders), _ORDERS_AT_ONCE))
        # Each is (concepts, basis, orders).
        self._points = [basis.astype(np.float32)[some.T].mT.copy() for some in parts]
        self.best: Floats = np.full((len(targets), len(orders)), -np.inf)

    def errors(self, ridge: Ridge, fold: Partition) -> Floats:
        """The test concepts' squared error, (targets, penalties, orders)."""
        smoothers = np.vstack([ridge.smoother(p) for p in _TESTED_PENALTIES], dtype=np.float32)
        errors = []
        for points in self._points:
            misses = np.tensordot(smoothers, points[fold.train], axes=1)
            misses = misses.reshape(len(_TESTED_PENALTIES), len(fold.test), *points.shape[1:])
            misses -= points[fold.test]
            misses = self._to_axes @ misses
            errors.append(np.einsum("ptao,ptao->apo", misses, misses))
        return np.add.reduceat(np.concatenate(errors, axis=2), self._starts, dtype=float)


def _principal(points: Floats) -> Floats:
    left, scales, _ = np.linalg.svd(points, full_matrices=False)
    principal: Floats = (left * scales)[:, :_TESTED_AXES]
    return principal
