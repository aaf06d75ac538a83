"""The two directions of each axis at one layer, and others that show what chance would give."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Final, Literal

import numpy as np

from grounding.instruments.arrays import Floats, Indices, Target
from grounding.instruments.folds import Partition
from grounding.instruments.ridge import Ridge, Weights
from grounding.models.edits import Vector

Kind = Literal["pattern", "probe"]

PATTERN: Final = "pattern"
PROBE: Final = "probe"
KINDS: tuple[Kind, ...] = (PATTERN, PROBE)

_ROUNDING = 1e-5  # As a share of a column's spread.
_DEAD = 1e-2  # As a share of the median column's spread.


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

    def groups(self, most: int) -> Indices:
        """For a jackknife, the number of each concept's group, of which there are up to `most`."""
        return np.unique(self.units, return_inverse=True)[1] % most


class Directions:
    """From the training concepts' states at one layer. Each decomposition serves all the axes."""

    def __init__(self, states: Floats, training: Training) -> None:
        self._training, controls, states = training, training.controls, _alive(states)
        self._values = {a: residuals(own[:, None], controls) for a, own in training.truth.items()}
        centred, everyone = residuals(states, controls), Partition.without_test(len(states))
        # On the states as they are: once controls are taken out, the others give each one away.
        plain, targets = Ridge(states, everyone), map(Target, self._values.values())
        # A jump to the next penalty would move an effect by more than its jackknife shows.
        fits = plain.fit_each(targets, training.units, between_steps=True)
        self._fits = dict(zip(self._values, fits, strict=True))
        # A direction is added in single precision, in which a thousand take half of the time.
        self._centred = centred.astype(np.float32)
        self._weights = Weights(Ridge(centred, everyone) if controls.size else plain, self._centred)
        self._fitted = {
            (axis, kind): self._fit(axis, kind, values)[0]
            for axis, values in self._values.items()
            for kind in KINDS
        }

    def of(self, axis: str, kind: Kind) -> Vector:
        """The direction, at the length of the pattern."""
        return _as_long(self._fitted[axis, kind][None], self._fitted[axis, PATTERN])[0]

    def shuffled(self, axis: str, kind: Kind) -> Sequence[Vector]:
        """Directions of its kind and length, fitted to shuffled values."""
        shuffles = self._values[axis][self._training.orders.T, 0]
        return _as_long(self._fit(axis, kind, shuffles), self._fitted[axis, PATTERN])

    def refitted(self, axis: str, kind: Kind, groups: int) -> Sequence[Vector]:
        """The direction without each group of training concepts, for a jackknife.

        Leaving a unit out of a ridge fit is the same as giving it the value that the others predict
        for it. So no refit needs a decomposition of its own.
        """
        numbers, values = self._training.groups(groups), self._values[axis]
        is_left_out = numbers[:, None] == np.arange(numbers.max() + 1)
        patterns = _pattern(self._centred, np.where(is_left_out, 0.0, values))
        if kind == PATTERN:
            return _as_long(patterns, patterns)
        imputed = np.where(is_left_out, self._fits[axis].left_out, values)
        return _as_long(self._fit(axis, PROBE, imputed), patterns)

    def holding_others(self, axis: str) -> Vector:
        """The pattern with the other axes held fixed too. It is 0 if they determine this one."""
        truth = self._training.truth
        fixed = np.column_stack([self._training.controls, *(truth[a] for a in truth if a != axis)])
        own = residuals(truth[axis][:, None], fixed)
        vector: Vector = _pattern(self._centred, own)[0]
        return vector

    def _fit(self, axis: str, kind: Kind, values: Floats) -> Floats:
        """(columns, width) vectors for (concepts, columns) values, at the axis's penalty."""
        if kind == PATTERN:
            return _pattern(self._centred, residuals(values, self._training.controls))
        return self._weights.of(values, self._fits[axis].penalty).T


def _alive(states: Floats) -> Floats:
    """With zeros in columns that hardly vary, as where a norm's gain has decayed to nothing.

    A probe standardises them, so their weights would take up the whole length of its direction.
    """
    spreads = states.std(axis=0)
    return np.where(spreads < _DEAD * np.median(spreads), 0, states)


def _pattern(states: Floats, values: Floats) -> Floats:
    """For each column of centred values, how the states differ for one unit of it."""
    squares = np.square(values).sum(axis=0)
    shares = values / np.where(squares > 0, squares, np.inf)
    slopes: Floats = shares.T.astype(states.dtype) @ states
    return slopes


def residuals(columns: Floats, controls: Floats) -> Floats:
    """The columns, less what a constant and the controls predict of them."""
    centred = columns - columns.mean(axis=0, dtype=float)
    known = controls - controls.mean(axis=0)
    left: Floats = centred - known @ np.linalg.lstsq(known, centred)[0]
    # A probe standardises its states, which would blow up what is only rounding.
    left[:, left.std(axis=0) <= _ROUNDING * centred.std(axis=0)] = 0
    return left


def _as_long(vectors: Floats, like: Floats) -> list[Vector]:
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    scaled = (
        vectors
        * np.linalg.norm(like, axis=-1, keepdims=True)
        / np.where(lengths > 0, lengths, np.inf)
    )
    return list(scaled.astype(np.float32))
