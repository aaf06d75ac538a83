"""A score by layer, as a small drawing that the page holds in a few hundred bytes."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Curve:
    """A value for each layer, from the input on."""

    measure: str
    values: Sequence[float]

    @property
    def limits(self) -> tuple[float, float]:
        """From 0 to 1 unless a value lies below, so that curves can be compared by eye."""
        return min(0.0, *self.values), max(1.0, *self.values)

    def height(self, value: float) -> float:
        """How far down the drawing a value lies, of 100."""
        low, high = self.limits
        return round(100 * (high - value) / (high - low), 1)

    @property
    def points(self) -> list[tuple[float, float]]:
        """Each layer's place across and down the drawing, of 100."""
        last = len(self.values) - 1
        return [(round(100 * n / last, 1), self.height(v)) for n, v in enumerate(self.values)]

    @property
    def best(self) -> int:
        """The layer with the highest value."""
        return max(range(len(self.values)), key=self.values.__getitem__)
