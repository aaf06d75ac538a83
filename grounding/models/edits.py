"""Changes to a name's state, which a request may ask for. A state is the mean over its tokens."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from grounding.errors import require
from grounding.runs.digests import digest

Vector = NDArray[np.float32]
Spans = Mapping[str, tuple[int, int]]  # Where the name starts and ends in each text.


@dataclass(frozen=True, eq=False)
class Add:
    """Add `amount` times a direction to each of the name's tokens, at the input to a block."""

    layer: int
    direction: Vector
    amount: float = 1.0


@dataclass(frozen=True, eq=False)
class Swap:
    """Give the name the mean state of the names in other queries. With many, this erases.

    Attributes:
        donors: Those queries.
        along: A direction and a probe's weights. The state then moves along that direction alone,
            until the probe reads the same as from the donors.
    """

    layer: int
    donors: tuple[str, ...]
    along: tuple[Vector, Vector] | None = None

    def as_addition(self, own: Vector, of_donors: Vector) -> Add:
        """What it comes to, once the states are known."""
        gap = of_donors - own
        if self.along is None:
            return Add(self.layer, gap)
        direction, weights = self.along
        return Add(self.layer, direction, float(weights @ gap / (weights @ direction)))


Edit = Add | Swap


@dataclass(frozen=True, eq=False)
class Edits:
    """Each query is answered once under each of its edits.

    Attributes:
        by_query: Those edits.
        names: Where the name starts and ends in the text of each query, and of each donor.
    """

    by_query: Mapping[str, Sequence[Edit]]
    names: Spans

    @cached_property
    def checksum(self) -> str:
        """Stands for them in the cache's key."""
        edits = {query: list(map(_described, each)) for query, each in self.by_query.items()}
        return digest([edits, self.names])


@dataclass(frozen=True, eq=False)
class Gradients:
    """Each query is given the slopes of some readouts, for an `Add` that is very small.

    Attributes:
        names: Where the name starts and ends in the text of each query.
        layers: Where the vector is added.
        weights: For each readout, the weight of each of the request's labels.
        is_mean: Whether they weigh the labels' shares of their probability, as a scale's values
            do. If not, they weigh the log-probabilities.
    """

    names: Spans
    layers: Sequence[int]
    weights: Sequence[Sequence[float]]
    is_mean: bool = False

    def __post_init__(self) -> None:
        require(
            0 < len(set(self.layers)) == len(self.layers),
            f"A gradient needs one layer or more, each once, and not {list(self.layers)}.",
        )

    @cached_property
    def checksum(self) -> str:
        """Stands for them in the cache's key."""
        return digest([dict(self.names), list(map(int, self.layers)), self.weights, self.is_mean])


def _described(edit: Edit) -> list[object]:
    if isinstance(edit, Add):
        return ["add", edit.layer, _hashed(edit.direction), float(edit.amount)]
    return ["swap", edit.layer, edit.donors, *map(_hashed, edit.along or ())]


def _hashed(vector: Vector) -> str:
    return hashlib.sha256(vector.tobytes()).hexdigest()
