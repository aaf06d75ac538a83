"""Ridge regression on sparse counts of many concepts, where a Gram matrix would not fit."""

from collections.abc import Iterable

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, cg

from grounding.instruments.arrays import Floats, Indices, Target
from grounding.instruments.folds import Partition, unit_folds
from grounding.instruments.ridge import PENALTIES, Fit

# The search goes from strong penalties to weak ones, which take the most steps. It ends when
# the error, as a share of the variance, has risen this far above its best.
_CLEARLY_WORSE = 0.002


class SparseRidge:
    """One fold, solved by conjugate gradients. Centring inside each product keeps it sparse."""

    def __init__(self, counts: sparse.csr_array, fold: Partition) -> None:
        self._fold = fold
        self._train, self._test = counts[fold.train], counts[fold.test]
        self._centre = self._train.mean(axis=0)

    def fit_each(self, targets: Iterable[Target], units: Indices) -> list[Fit]:
        """A fit for each target, at its own penalty."""
        return [self.fit(target, units) for target in targets]

    def fit(self, target: Target, units: Indices) -> Fit:
        """The training units are left out in fifths, of which the last chooses the penalty."""
        known = target[self._fold.train]
        parts = unit_folds(np.unique(units[self._fold.train], return_inverse=True)[1], 5).each
        inner = [SparseRidge(self._train, part) for part in parts]
        wanted, best_error, best_penalty = known.points[parts[-1].test], np.inf, 0.0
        tried: dict[float, Floats] = {}
        for penalty in PENALTIES[::-1]:
            tried[penalty] = inner[-1].predict(known.points, penalty)
            misses = wanted - tried[penalty]
            error = float(np.mean(np.square(misses / known.scales)))
            if error > best_error + _CLEARLY_WORSE:
                break
            best_error, best_penalty = min((best_error, best_penalty), (error, float(penalty)))
        left_out = np.empty_like(known.points)
        left_out[parts[-1].test] = tried[best_penalty]
        for part, ridge in zip(parts[:-1], inner[:-1], strict=True):
            left_out[part.test] = ridge.predict(known.points, best_penalty)
        predictions = self.predict(target.points, best_penalty)
        pulls = self.trace_back(target.points[self._fold.test] - predictions, best_penalty)
        return Fit(predictions, pulls, left_out, best_penalty, best_error)

    def predict(self, points: Floats, penalty: float) -> Floats:
        """The test concepts' points, from the training ones among `points`."""
        if not len(self._fold.test):
            return points[:0]
        known = points[self._fold.train]
        mean = known.mean(axis=0)
        weights = self._train.T @ self._solve(known - mean, penalty)
        predictions: Floats = mean + self._test @ weights - self._centre @ weights
        return predictions

    def trace_back(self, misses: Floats, penalty: float) -> Floats:
        """How much each training target adds to these errors of the test concepts."""
        total = misses.sum(axis=0)
        products = self._train @ (self._test.T @ misses - np.outer(self._centre, total))
        centred = products - products.mean(axis=0)
        pulls: Floats = self._solve(centred, penalty) + total / len(centred)
        return pulls

    def _solve(self, centred: Floats, penalty: float) -> Floats:
        transposed = self._train.T

        def times_gram(vector: Floats) -> Floats:
            product = self._train @ (transposed @ (vector - vector.mean()))
            penalised: Floats = product - product.mean() + penalty * vector
            return penalised

        gram = LinearOperator((len(centred),) * 2, times_gram, dtype=float)
        return np.stack([cg(gram, column, rtol=1e-5)[0] for column in centred.T], axis=1)
