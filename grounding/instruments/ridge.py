"""Ridge regression on one fold. One decomposition serves every penalty, axis and shuffle."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import DTypeLike
from scipy import linalg, sparse

from grounding.instruments.arrays import (
    Features,
    Floats,
    Indices,
    Target,
    by_size,
    deviations,
    standardised,
)
from grounding.instruments.folds import Partition

PENALTIES = np.logspace(-2, 7, 19)
# Past this many training concepts, narrow states are decomposed in single precision.
MANY = 4000
# So are wide states from this many on, unless their eigenvalues span more than this factor.
WORTH_SINGLE, _WIDEST_SPAN = 250, 1e5
# Leaving a unit out costs the square of its size, so a larger one is left out in parts.
_LARGEST_UNIT = 64


class Fit(NamedTuple):
    """A probe at its best penalty.

    Attributes:
        predictions: The test concepts' points, (test, axes).
        pulls: The test errors, traced back to the training targets that made them, (train, axes).
        left_out: Each training concept's point, as predicted without its unit, (train, axes).
        penalty: The penalty that was chosen.
        inner_error: The error that chose it, which comes from the training concepts alone.
    """

    predictions: Floats
    pulls: Floats
    left_out: Floats
    penalty: float = 0.0
    inner_error: float = 0.0


class Ridge:
    """The training features, in the eigenvectors of their centred Gram matrix."""

    def __init__(self, features: Features, fold: Partition) -> None:
        self._fold = fold
        self._train: Floats
        self._test: Floats
        count, width = len(fold.train), features.shape[1]
        if not isinstance(features, np.ndarray):
            self._from_gram(*_centred_grams(features, fold))
        elif WORTH_SINGLE <= count <= width:
            self._from_states(features, np.float32)
            if not self._is_complete or self._eigenvalues[-1] > _WIDEST_SPAN * self._eigenvalues[0]:
                self._from_states(features, np.float64)
        else:
            # With far more concepts than columns, single precision loses nothing that matters.
            self._from_states(features, np.float32 if count > max(MANY, 2 * width) else np.float64)

    def _from_states(self, states: Floats, dtype: DTypeLike) -> None:
        train: Floats = states[self._fold.train].astype(dtype, copy=False)
        mean, deviation = train.mean(axis=0), deviations(train)
        train -= mean  # It is a copy already.
        train /= deviation
        test = (states[self._fold.test] - mean) / deviation
        if len(train) <= train.shape[1]:
            self._from_gram(train @ train.T, test @ train.T)
        else:
            self._eigenvalues, directions = _decompose(train.T @ train)
            self._train = train @ (directions / np.sqrt(self._eigenvalues))
            self._test = test @ (directions * np.sqrt(self._eigenvalues))

    def _from_gram(self, gram: Floats, cross: Floats) -> None:
        self._eigenvalues, self._train = _decompose(gram)
        self._test = cross @ self._train

    @property
    def _is_complete(self) -> bool:
        """Whether its axes and a constant can fit any training targets exactly."""
        return len(self._eigenvalues) == len(self._train) - 1

    @property
    def principal_axes(self) -> tuple[Floats, Floats]:
        """The training concepts on unit principal axes, and their rising sums of squares."""
        return self._train, self._eigenvalues

    def fit(self, target: Target, units: Indices) -> Fit:
        """Choose the penalty by leaving out each unit in turn. The arguments cover all concepts."""
        return self.fit_each([target], units)[0]

    def fit_each(
        self, targets: Iterable[Target], units: Indices, between_steps: bool = False
    ) -> list[Fit]:
        """A fit for each target, at its own penalty, which may lie between two `PENALTIES`."""
        train, test = self._fold
        pairs = [(target[train], target.points[test]) for target in targets]
        scaled = [known.scaled for known, _ in pairs]
        starts = np.cumsum([each.shape[1] for each in scaled])[:-1]

        def misses_at(penalties: Floats) -> list[Floats]:
            misses = self._left_out_misses(np.hstack(scaled), units[train], penalties)
            return np.split(misses, starts, axis=2)

        tried, by_target = PENALTIES, misses_at(PENALTIES)
        errors = [np.square(misses).mean(axis=(1, 2)) for misses in by_target]
        chosen = [int(each.argmin()) for each in errors]
        if between_steps:
            tried = np.array([_at_vertex(each) for each in errors])
            by_target, chosen = misses_at(tried), list(range(len(tried)))
        return [
            self._fit(*pair, float(tried[best]), misses[best])
            for pair, misses, best in zip(pairs, by_target, chosen, strict=True)
        ]

    def _fit(self, known: Target, wanted: Floats, penalty: float, left_out_misses: Floats) -> Fit:
        scales, mean = known.scales, known.points.mean(axis=0)
        loadings = self._train.T @ known.scaled.astype(self._train.dtype)
        shrunk = loadings / (self._eigenvalues + penalty)[:, None]
        predictions = mean + self._test @ shrunk * scales
        left_out = known.points - left_out_misses * scales
        pulls = self.trace_back(wanted - predictions, penalty)
        return Fit(predictions, pulls, left_out, penalty, float(np.square(left_out_misses).mean()))

    def trace_back(self, misses: Floats, penalty: float) -> Floats:
        """How much each training target adds to these errors of the test concepts."""
        loadings = self._test.T @ misses.astype(self._test.dtype)
        shrunk = loadings / (self._eigenvalues + penalty)[:, None]
        through_mean = misses.sum(axis=0) / len(self._train)
        pulls: Floats = self._train @ shrunk.astype(self._train.dtype) + through_mean
        return pulls

    def smoother(self, penalty: float) -> Floats:
        """The (test, train) matrix that turns any training targets into their predictions."""
        weights: Floats = (self._test / (self._eigenvalues + float(penalty))) @ self._train.T
        return weights + 1 / len(self._train)

    def _left_out_misses(self, targets: Floats, units: Indices, penalties: Floats) -> Floats:
        """(penalties, train, axes), in the closed form that needs no refitting.

        It adds up what each axis leaves unfitted. Taking the fit from the targets instead would
        leave only rounding where the fit is nearly exact.
        """
        basis, (count, axes), tried = self._train, targets.shape, penalties[:, None]
        unfitted = (tried / (self._eigenvalues + tried)).astype(basis.dtype)
        loadings = basis.T @ targets.astype(basis.dtype)
        left = (unfitted.T[:, :, None] * loadings[:, None]).reshape(-1, len(penalties) * axes)
        residuals = (basis @ left).reshape(count, -1, axes).transpose(1, 0, 2).astype(float)
        if not self._is_complete:
            residuals += targets - basis @ loadings
        misses = np.empty_like(residuals)
        for members in by_size(_in_parts(units)):
            rows, size = basis[members], members.shape[1]
            beyond = 0 if self._is_complete else np.eye(size) - 1 / count - rows @ rows.mT
            if size == 1:
                shares = (unfitted @ np.square(rows[:, 0]).T)[:, :, None, None]
                misses[:, members] = residuals[:, members] / (shares + beyond)
            else:
                shares = np.stack([(rows * share) @ rows.mT for share in unfitted])
                misses[:, members] = np.linalg.solve(shares + beyond, residuals[:, members])
        return misses


class Weights:
    """A ridge's weights for any targets, in the units and the precision of its training states."""

    def __init__(self, ridge: Ridge, states: Floats) -> None:
        basis, self._eigenvalues = ridge.principal_axes
        self._basis = basis.astype(states.dtype, copy=False)
        self._columns = standardised(states, states).T @ self._basis / deviations(states)[:, None]

    def of(self, targets: Floats, penalty: float) -> Floats:
        """(width, axes), from (concepts, axes)."""
        loadings = self._basis.T @ (targets - targets.mean(axis=0)).astype(self._basis.dtype)
        loadings /= (self._eigenvalues + penalty)[:, None]
        weights: Floats = self._columns @ loadings
        return weights


def _at_vertex(errors: Floats) -> float:
    """The penalty at the foot of a parabola through the lowest of its errors and the two beside."""
    best = int(errors.argmin())
    if best in (0, len(errors) - 1):
        return float(PENALTIES[best])
    below, above = errors[[best - 1, best + 1]] - errors[best]
    steps = (below - above) / (2 * (below + above))
    return float(PENALTIES[best] * (PENALTIES[1] / PENALTIES[0]) ** steps)


def _decompose(gram: Floats) -> tuple[Floats, Floats]:
    """Eigenvalues and their vectors, without those that are only rounding."""
    values, vectors = linalg.eigh(gram, driver="evd", overwrite_a=True)
    is_real = values > 10 * np.finfo(gram.dtype).eps * max(values[-1], 1.0)
    return values[is_real], np.ascontiguousarray(vectors[:, is_real])


def _centred_grams(counts: sparse.csr_array, fold: Partition) -> tuple[Floats, Floats]:
    """The training and the test rows times the training rows, about the training mean."""
    train = counts[fold.train]
    gram, cross = (train @ train.T).toarray(), (counts[fold.test] @ train.T).toarray()
    mean = gram.mean(axis=0)
    for products in (gram, cross):
        products -= mean
        products -= products.mean(axis=1, keepdims=True)
    return gram, cross


def _in_parts(units: Indices) -> Indices:
    order = np.argsort(units, kind="stable")
    place_in_unit = np.arange(len(units)) - np.searchsorted(units[order], units[order])
    parts = np.empty_like(units)
    parts[order] = np.cumsum(place_in_unit % _LARGEST_UNIT == 0)
    return parts
