"""The two directions of each axis at one layer, and others that show what chance would give."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Final, Literal

import numpy as np

from grounding.instruments.arrays import Floats, Indices, Target
from grounding.instruments.folds import Partition
from grounding.instruments.ridge import Ridge
from grounding.models.edits import Vector

Kind = Literal["pattern", "probe"]

PATTERN: Final = "pattern"
PROBE: Final = "probe"
KINDS: tuple[Kind, ...] = (PATTERN, PROBE)
# Each direction is refitted this many times, without one group of the training concepts.
REFITS = 10

_ROUNDING = 1e-5  # As a share of a column's spread.


@dataclass(frozen=True)
class Training:
    """What is known of the training concepts.

    Attributes:
        truth: Each axis's values, in standard deviations.
        controls: What the directions hold fixed, (concepts, columns).
        units: Concepts of one unit are left out together.
        orders: Shuffles of the concepts, (shuffles, concepts).
    """

    truth: Mapping[str, Floats]
    controls: Floats
    units: Indices
    orders: Indices

    @property
    def groups(self) -> Indices:
        """The refit that leaves each concept out."""
        return self.units % REFITS


class Directions:
    """From the training concepts' states at one layer. Each decomposition serves all the axes."""

    def __init__(self, states: Floats, training: Training) -> None:
        self._states, self._training, controls = states, training, training.controls
        own = {
            axis: residuals(values[:, None], controls) for axis, values in training.truth.items()
        }
        # On the states as they are: once controls are taken out, the others give each one away.
        ridge = Ridge(states, Partition.without_test(len(states)))
        fits = ridge.fit_each(map(Target, own.values()), training.units)
        self._penalties = {axis: fit.penalty for axis, fit in zip(own, fits, strict=True)}
        self._values, self._regression = own, _Regression(states, controls)
        self._fitted = {
            axis: self._regression.fit(own[axis], self._penalties[axis]) for axis in own
        }

    def of(self, axis: str, kind: Kind) -> Vector:
        """The direction, at the length of the pattern."""
        return _as_long(self._fitted[axis][kind], self._fitted[axis][PATTERN])[0]

    def shuffled(self, axis: str, kind: Kind) -> Sequence[Vector]:
        """Directions of its kind and length, fitted to shuffled values."""
        shuffles = self._values[axis][self._training.orders.T, 0]
        fitted = self._regression.fit(shuffles, self._penalties[axis])
        return _as_long(fitted[kind], self._fitted[axis][PATTERN])

    def refitted(self, axis: str, kind: Kind) -> Sequence[Vector]:
        """The direction without each group of training concepts, for a jackknife."""
        return [_as_long(each[axis][kind], each[axis][PATTERN])[0] for each in self._refits]

    def holding_others(self, axis: str) -> Vector:
        """The pattern with the other axes held fixed too. It is 0 if they determine this one."""
        truth = self._training.truth
        fixed = np.column_stack([self._training.controls, *(truth[a] for a in truth if a != axis)])
        vector: Vector = _pattern(self._states, truth[axis][:, None], fixed)[0].astype(np.float32)
        return vector

    @cached_property
    def _refits(self) -> list[dict[str, dict[Kind, Floats]]]:
        states, training, refits = self._states, self._training, []
        for group in range(REFITS):
            kept = training.groups != group
            regression = _Regression(states[kept], training.controls[kept])
            refits.append(
                {
                    axis: regression.fit(values[kept, None], self._penalties[axis])
                    for axis, values in training.truth.items()
                }
            )
        return refits


def _pattern(states: Floats, values: Floats, controls: Floats) -> Floats:
    """For each column of values, how states differ for one unit of it at the same controls."""
    own = residuals(values, controls)
    squares = np.square(own).sum(axis=0)
    slopes: Floats = own.T @ states / np.where(squares > 0, squares, np.inf)[:, None]
    return slopes


def residuals(columns: Floats, controls: Floats) -> Floats:
    """The columns, less what a constant and the controls predict of them."""
    centred = columns - columns.mean(axis=0, dtype=float)
    known = controls - controls.mean(axis=0)
    left: Floats = centred - known @ np.linalg.lstsq(known, centred)[0]
    # A probe standardises its states, which would blow up what is only rounding.
    left[:, left.std(axis=0) <= _ROUNDING * centred.std(axis=0)] = 0
    return left


class _Regression:
    def __init__(self, states: Floats, controls: Floats) -> None:
        self._states, self._controls = residuals(states, controls), controls
        self._ridge = Ridge(self._states, Partition.without_test(len(states)))

    def fit(self, values: Floats, penalty: float) -> dict[Kind, Floats]:
        """Each kind's (columns, width) vectors, for (concepts, columns) values."""
        weights = self._ridge.weights(self._states, values, penalty)
        return {PATTERN: _pattern(self._states, values, self._controls), PROBE: weights.T}


def _as_long(vectors: Floats, like: Floats) -> list[Vector]:
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    scaled = vectors * np.linalg.norm(like) / np.where(lengths > 0, lengths, np.inf)
    return list(scaled.astype(np.float32))
