"""World transforms: they move worlds, and leave labels alone."""

import itertools
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass

from grounding.errors import Refused, require
from grounding.runs.digests import shuffled
from grounding.runs.grouping import group_by
from grounding.runs.ids import hashed_as
from grounding.runs.options import Option
from grounding.spaces.domain import Domain, Item, World
from grounding.spaces.grids import Direction, GridDomain, turn

# Where each item of a domain lies in one transformed world.
Placement = Mapping[Item, World]


class WorldTransform(Option, ABC):
    """Moves the worlds of a domain, and leaves each item its label."""

    @abstractmethod
    def placements(self, domain: Domain, seed: str) -> Mapping[str, Placement]:
        """The worlds to average over, by name. Raise `Refused` for a domain that is unfit."""


@hashed_as("grounding.mapping.transforms.Original")
@dataclass(frozen=True)
class Original(WorldTransform):
    """The true world."""

    def placements(self, domain: Domain, seed: str) -> dict[str, Placement]:
        return {"0": {item: item.world for item in domain.items}}


@hashed_as("grounding.mapping.transforms.Rotated")
@dataclass(frozen=True)
class Rotated(WorldTransform):
    """The world turned, which keeps all distances.

    Attributes:
        angles: In degrees, and averaged over. By default, the domain's own choice.
        axis: The coordinate to turn about, for points in three or more dimensions.
    """

    angles: tuple[float, ...] | None = None
    axis: str | int | None = None

    def __post_init__(self) -> None:
        if self.angles is not None:
            turns = {angle % 360 for angle in self.angles}
            require(
                turns and 0 not in turns and len(turns) == len(self.angles),
                "world_transform.angles must be distinct turns other than 0, such as [90,180].",
            )

    def placements(self, domain: Domain, seed: str) -> dict[str, Placement]:
        axis = None if self.axis is None else str(self.axis)
        return {
            name: {item: rotate(item.world) for item in domain.items}
            for name, rotate in domain.rotations(self.angles, axis).items()
        }


@dataclass(frozen=True)
class Inverted(WorldTransform):
    """Every coordinate turned end for end, which keeps all distances and leaves memory no axis."""

    def placements(self, domain: Domain, seed: str) -> dict[str, Placement]:
        invert = domain.inversion()
        return {"0": {item: invert(item.world) for item in domain.items}}


@hashed_as("grounding.mapping.transforms.Random")
@dataclass(frozen=True)
class Random(WorldTransform):
    """The worlds shuffled among the labels, which leaves no structure."""

    def placements(self, domain: Domain, seed: str) -> dict[str, Placement]:
        worlds = {item.unit: item.world for item in domain.items}
        takes: dict[str, str] = {}
        # Worlds swap within their class of size, so that the prompt still fits, and queries that
        # must be large stay so.
        classes = group_by(
            worlds, lambda u: (domain.can_be_example(worlds[u]), domain.can_be_query(worlds[u]))
        )
        for units in classes.values():
            takes.update(zip(units, shuffled(units, seed, "worlds"), strict=True))
        return {"0": {item: worlds[takes[item.unit]] for item in domain.items}}


@hashed_as("grounding.mapping.transforms.Permuted")
@dataclass(frozen=True)
class Permuted(WorldTransform):
    """Each label takes another's grids: every concept stays coherent, but their layout is lost."""

    def placements(self, domain: Domain, seed: str) -> dict[str, Placement]:
        if not isinstance(domain, GridDomain):
            raise Refused(
                f"domain={domain.title} has one world per concept, so world_transform=permuted "
                "would only shuffle them. Use world_transform=random."
            )
        if len(domain.label_sets) > 1:
            raise Refused(
                "The only permutation of a pair is a reflection. "
                "With domain.pairs=true, use world_transform=rotated or random."
            )
        labels = domain.concepts
        orders = (shuffled(labels, seed, "labels", attempt) for attempt in itertools.count())
        turns = (_quarter_turns(domain, dict(zip(labels, order, strict=True))) for order in orders)
        quarters = next(filter(None, turns))
        return {"0": {item: turn(item.world, quarters[item.label]) for item in domain.items}}


def _quarter_turns(domain: GridDomain, takes: Mapping[str, str]) -> dict[str, int] | None:
    """The turn that carries each label's grids onto its new ones, if this permutation will do.

    Turning keeps a grid's size. It also means that pure directions and diagonals, which have
    different numbers of grids, swap among themselves.
    """
    moves = {label: (domain.directions[label], domain.directions[takes[label]]) for label in takes}
    quarters = {
        label: count
        for label, (source, target) in moves.items()
        for count in (1, 2, 3)
        if _turned(source, count) == target
    }
    symmetric = any(
        all(_turned((flip * x, y), count) == target for (x, y), target in moves.values())
        for flip in (1, -1)
        for count in range(4)
    )
    return quarters if len(quarters) == len(takes) and not symmetric else None


def _turned(direction: Direction, quarters: int) -> Direction:
    for _ in range(quarters):
        direction = (-direction[1], direction[0])
    return direction
