"""The kinds of array that the instruments pass around."""

from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Floats = NDArray[np.floating[Any]]
Indices = NDArray[np.intp]
# A row for each concept. Dense states are standardised, and sparse counts are taken as they are.
Features: TypeAlias = Floats | sparse.csr_array


@dataclass(frozen=True)
class Target:
    """What a probe predicts.

    Attributes:
        points: (concepts, axes), with no constant axis.
        is_isotropic: Whether the axes are arbitrary, as those of an embedded sphere are. They then
            share one scale, so that turning the space changes nothing. Otherwise each counts alike.
    """

    points: Floats
    is_isotropic: bool = False

    def __getitem__(self, concepts: Indices | slice) -> "Target":
        return replace(self, points=self.points[concepts])

    @property
    def scales(self) -> Floats:
        """The standard deviation in which each axis's errors are measured."""
        variances = self.points.var(axis=0)
        if self.is_isotropic:
            variances[:] = variances.mean()
        return np.sqrt(np.where(variances > 0, variances, 1))

    @property
    def scaled(self) -> Floats:
        """The points about their mean, in those units."""
        scaled: Floats = (self.points - self.points.mean(axis=0)) / self.scales
        return scaled


def deviations(states: Floats) -> Floats:
    """Each column's standard deviation, or infinity if it is constant."""
    # MiniLM has columns of about 1e-33, whose squares would vanish in single precision.
    deviation = states.std(axis=0, dtype=float).astype(np.result_type(states, np.float32))
    # What is left of a constant column is rounding, which must not be scaled up.
    return np.where(deviation <= 1e-6 * np.abs(states.mean(axis=0)), np.inf, deviation)


def standardised(states: Floats, like: Floats) -> Floats:
    """The states, less the mean and over the standard deviation of each column of `like`."""
    scaled: Floats = states - like.mean(axis=0)
    scaled /= deviations(like)
    return scaled


def by_size(units: Indices) -> list[Indices]:
    """For each size of unit, its units' members as one (units, size) array."""
    order = np.argsort(units, kind="stable")
    sizes = np.bincount(units)[units[order]]
    return [order[sizes == size].reshape(-1, size) for size in np.unique(sizes)]
