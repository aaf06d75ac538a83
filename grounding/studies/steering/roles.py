"""Which concepts fit the directions, which choose the layer, and which are scored."""

from dataclasses import dataclass, replace

import numpy as np

from grounding.errors import TooLittleData
from grounding.instruments.arrays import Indices

FEWEST_CONCEPTS = 50
FEWEST_TESTED = 12

_FEWEST_CHOOSING = 8
_RATED_PER_TESTED = 3


@dataclass(frozen=True)
class Roles:
    """Places in a sample. The first three roles share no unit, and a few rows may have no role.

    Attributes:
        tested: Those of the effect that is reported.
        choosing: Those on which the layer is chosen.
        training: Those whose states give the directions.
        rated: Asked about with no edit, for their ρ and their natural slope. They include the
            tested and the choosing ones.
        units: For every concept, a number that its other senses and forms share.
    """

    tested: Indices
    choosing: Indices
    training: Indices
    rated: Indices
    units: Indices

    @classmethod
    def deal(cls, units: Indices, concepts: Indices, tested: int) -> "Roles":
        """At most a quarter of the units are tested.

        Both `units` and `concepts` are numbered as they first appear in a random order.
        """
        if (count := len(set(units))) < FEWEST_CONCEPTS:
            raise TooLittleData(
                f"There are {count} concepts, and study=steering needs {FEWEST_CONCEPTS} or more: "
                "some to fit a direction, and others to test it on."
            )
        most_rated, tested = _RATED_PER_TESTED * tested, min(tested, count // 4)
        held_out = tested + max(_FEWEST_CHOOSING, tested // 4)
        # A later form of a held-out word must not train, but asking about it would add little.
        is_early = concepts < max(most_rated, concepts[np.argmax(units == held_out)])
        return cls(
            tested=np.flatnonzero(is_early & (units < tested)),
            choosing=np.flatnonzero(is_early & (units >= tested) & (units < held_out)),
            training=np.flatnonzero(units >= held_out),
            rated=np.flatnonzero(is_early & (units < max(_RATED_PER_TESTED * tested, held_out))),
            units=units,
        )

    @property
    def held_out(self) -> Indices:
        """The tested and the choosing ones, in the sample's order."""
        return np.union1d(self.tested, self.choosing)

    def first_tested(self, count: int) -> Indices:
        """The tested concepts of so many units."""
        units = self.units[self.tested]
        return self.tested[np.isin(units, np.unique(units)[:count])]

    def editing_only(self, concepts: Indices) -> "Roles":
        """Without the tested and the choosing concepts that are not among these."""
        tested, choosing = (np.intersect1d(own, concepts) for own in (self.tested, self.choosing))
        return replace(self, tested=tested, choosing=choosing)
