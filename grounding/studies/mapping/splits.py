"""Which items are examples and which are queries. A split sees the true world only."""

import itertools
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from operator import attrgetter

from grounding.errors import Refused, require
from grounding.runs.digests import shuffled
from grounding.runs.grouping import group_by
from grounding.runs.ids import hashed_as
from grounding.runs.options import Option
from grounding.spaces.domain import Domain, Item
from grounding.spaces.grids import COMPASS, Cardinal, GridDomain
from grounding.spaces.points import PointDomain

_ID = attrgetter("id")


@dataclass(frozen=True)
class Fold:
    """One division of a domain's items into examples and queries.

    Attributes:
        name: Unique among the split's folds.
        examples: The most needed first, since a shorter prompt keeps the start.
        queries: The items to ask about.
        labels: The labels in play, if not all of the domain's.
        held_out: If set, queries of other labels are reported apart.
    """

    name: str
    examples: Sequence[Item]
    queries: Sequence[Item]
    labels: Sequence[str] | None = None
    held_out: str | None = None


class Split(Option, ABC):
    """Divides a domain into examples and queries."""

    @abstractmethod
    def folds(self, domain: Domain, seed: str) -> list[Fold]:
        """One draw of examples, `domain.examples_drawn` to a fold. Raise `Refused` if unfit."""


@hashed_as("grounding.mapping.splits.UnseenWorlds")
@dataclass(frozen=True)
class UnseenWorlds(Split):
    """The examples show every label, and the queries are new grids."""

    def folds(self, domain: Domain, seed: str) -> list[Fold]:
        if not isinstance(domain, GridDomain):
            raise Refused(
                f"domain={domain.title} has one world per concept, so it has no "
                "split=unseen_worlds. Use unseen_concepts, subspace or zero_shot."
            )
        return [
            _grid_fold(domain, name, labels, labels, seed, labels=labels)
            for name, labels in domain.label_sets.items()
        ]


@hashed_as("grounding.mapping.splits.UnseenConcepts")
@dataclass(frozen=True)
class UnseenConcepts(Split):
    """No example shows a query's label. With `query_seen`, grids of seen labels are asked too."""

    query_seen: bool = False

    def folds(self, domain: Domain, seed: str) -> list[Fold]:
        if isinstance(domain, PointDomain):
            if self.query_seen:
                raise Refused(
                    f"In domain={domain.title} a seen label has no other world to ask about. "
                    "Leave split.query_seen off."
                )
            examples = _anchored_examples(domain, domain.items, seed)
            return [Fold("all", examples, _unseen(domain.items, examples))]
        grids = _pooled_grids(domain, self)
        folds = []
        for label in grids.concepts:
            seen = [other for other in grids.concepts if other != label]
            asked = grids.concepts if self.query_seen else [label]
            held_out = label if self.query_seen else None
            folds.append(_grid_fold(grids, label, seen, asked, seed, held_out=held_out))
        return folds


@hashed_as("grounding.mapping.splits.Subspace")
@dataclass(frozen=True)
class Subspace(Split):
    """Examples come from one region, within `radius` of an anchor, and queries from outside it."""

    radius: float | None = None

    def __post_init__(self) -> None:
        require(self.radius is None or self.radius > 0, "split.radius must be above 0.")

    def folds(self, domain: Domain, seed: str) -> list[Fold]:
        if isinstance(domain, PointDomain):
            return [self._ball(domain, anchor, seed) for anchor in domain.anchors]
        cardinal = _cardinal(domain, self)
        if self.radius is not None:
            raise Refused("Directions are split by quadrant. Leave split.radius unset.")
        ring = [*COMPASS, *COMPASS]
        return [
            _grid_fold(cardinal, ring[i + 1], ring[i : i + 3], ring[i + 4 : i + 7], seed)
            for i in range(0, 8, 2)
        ]

    def _ball(self, domain: PointDomain, anchor: str, seed: str) -> Fold:
        centre = next(item.world for item in domain.items if item.label == anchor)
        radius = self.radius or domain.subspace_radius
        inside, outside = [], []
        for item in domain.items:
            if item.label in domain.anchors or domain.distance(item.world, centre) <= radius:
                inside.append(item)
            else:
                outside.append(item)
        examples = _anchored_examples(domain, inside, f"{seed}/{anchor}")
        return Fold(anchor, examples, _unseen(outside, examples))


@hashed_as("grounding.mapping.splits.Compositions")
@dataclass(frozen=True)
class Compositions(Split):
    """The examples are pure compass directions, and the queries are diagonals."""

    def folds(self, domain: Domain, seed: str) -> list[Fold]:
        ring = list(COMPASS)
        return [_grid_fold(_cardinal(domain, self), "all", ring[::2], ring[1::2], seed)]


@hashed_as("grounding.mapping.splits.ZeroShot")
@dataclass(frozen=True)
class ZeroShot(Split):
    """There are no examples."""

    def folds(self, domain: Domain, seed: str) -> list[Fold]:
        if not isinstance(domain, GridDomain):
            return [Fold("all", [], domain.items)]
        grids = _pooled_grids(domain, self)
        return [Fold("all", [], [item for item in grids.items if grids.can_be_query(item.world)])]


def evenly_over_labels(items: Iterable[Item], first: str | None, *seed: object) -> list[Item]:
    """A random order in which every start is as balanced over labels as it can be."""
    by_label = group_by(shuffled(items, *seed, name=_ID), lambda item: item.label)
    labels = sorted(shuffled(by_label, *seed), key=lambda label: label != first)
    rounds = itertools.zip_longest(*(by_label[label] for label in labels))
    return [item for row in rounds for item in row if item is not None]


def _anchored_examples(domain: PointDomain, pool: Sequence[Item], seed: str) -> list[Item]:
    in_random_order = shuffled(pool, seed, "examples", name=_ID)
    one_of = {item.label: item for item in in_random_order}
    rank = {one_of[anchor]: i for i, anchor in enumerate(domain.anchors)}
    # A name with several points comes last, since showing one bars the others as queries.
    uses = Counter(item.label for item in domain.items)
    ordered = sorted(in_random_order, key=lambda i: (rank.get(i, len(rank)), uses[i.label] > 1))
    by_label = group_by(ordered, lambda item: item.label)
    return [items[0] for items in by_label.values()][: domain.examples_drawn]


def _unseen(items: Sequence[Item], examples: Sequence[Item]) -> list[Item]:
    shown = {item.label for item in examples}
    return [item for item in items if item.label not in shown]


def _grid_fold(
    domain: GridDomain,
    name: str,
    seen: Sequence[str],
    asked: Sequence[str],
    seed: str,
    labels: Sequence[str] | None = None,
    held_out: str | None = None,
) -> Fold:
    small = [item for item in domain.items if domain.can_be_example(item.world)]
    pools = {
        label: iter(shuffled((i for i in small if i.label == label), seed, name, name=_ID))
        for label in shuffled(seen, seed, name)
    }
    examples: dict[str, Item] = {}
    for label in itertools.islice(itertools.cycle(pools), domain.examples_drawn):
        item = next((item for item in pools[label] if item.unit not in examples), None)
        if item is None:
            raise Refused(
                f"Grids with sides up to {min(domain.max_example_side, domain.max_side)} give too "
                f"few of {label!r} for {domain.examples_drawn} balanced examples. "
                "Lower domain.shots, or raise domain.max_example_side."
            )
        examples[item.unit] = item
    queries = [
        item
        for item in domain.items
        if item.label in asked and item.unit not in examples and domain.can_be_query(item.world)
    ]
    return Fold(name, list(examples.values()), queries, labels, held_out)


def _pooled_grids(domain: Domain, split: Split) -> GridDomain:
    if not isinstance(domain, GridDomain):
        raise Refused(f"split={split.title} needs a domain of points or grids.")
    if len(domain.label_sets) > 1:
        raise Refused(f"domain.pairs=true has no split={split.title}. Use split=unseen_worlds.")
    return domain


def _cardinal(domain: Domain, split: Split) -> Cardinal:
    if not isinstance(domain, Cardinal):
        others = "unseen_worlds" if isinstance(domain, GridDomain) else "subspace"
        raise Refused(
            f"domain={domain.title} has no split={split.title}. "
            f"Use domain=cardinal, or one of the splits unseen_concepts, {others} and zero_shot."
        )
    return domain
