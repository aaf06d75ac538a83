"""The concepts of a domain, as names and points."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from grounding.errors import Refused
from grounding.instruments.arrays import Floats, Indices, Target
from grounding.instruments.folds import tie
from grounding.instruments.inflections import word_families
from grounding.runs.digests import shuffled
from grounding.runs.grouping import group_by
from grounding.spaces.domain import Domain, Item, World
from grounding.spaces.grids import GridDomain
from grounding.spaces.points import PointDomain
from grounding.text.sentences import code_of

# A table with more axes than this holds vectors, and nobody asks about them one by one.
MOST_AXES = 32
# With fewer concepts that can be told apart, no shuffle test can reach 0.05.
FEWEST_CONCEPTS = 5


def first_concepts(concepts: Sequence[str], seed: int, limit: int | None) -> list[list[int]]:
    """Given each row's concept, the rows of each of the first `limit` in a seeded order."""
    rows = group_by(range(len(concepts)), concepts.__getitem__)
    return [rows[concept] for concept in shuffled(rows, "concepts", seed)[:limit]]


@dataclass(frozen=True)
class Sample:
    """Some of a domain's items, in a seeded order whose every start is a fair sample."""

    domain: PointDomain
    indices: list[int]

    @classmethod
    def of(cls, domain: Domain, seed: int = 0, limit: int | None = None) -> "Sample":
        """The items of the first `limit` concepts. The order depends on name and seed alone."""
        points = _as_points(domain)
        items, ids = points.items, points.concept_ids
        concepts = [ids[item.unit] if ids else item.label for item in items]
        chosen = []
        for rows in first_concepts(concepts, seed, limit):
            chosen += sorted(rows, key=lambda row: (items[row].label, items[row].world))
        return cls(points, chosen)

    def at(self, places: Indices | Sequence[int]) -> "Sample":
        """Those at these places in the sample."""
        return replace(self, indices=[self.indices[place] for place in places])

    @cached_property
    def items(self) -> list[Item]:
        """Each concept's item."""
        return [self.domain.items[index] for index in self.indices]

    @cached_property
    def names(self) -> list[str]:
        """Each concept's name. A name with several points is here several times."""
        return [item.label for item in self.items]

    @cached_property
    def points(self) -> Floats:
        """(concepts, axes). A sphere or a circle is embedded in a flat space."""
        return np.array([self.domain.position(item.world) for item in self.items], dtype=float)

    @cached_property
    def target(self) -> Target:
        """The points without any axis on which they are all alike, which has no R²."""
        # The axes of a sphere's embedding, or of points that were scaled from pairs, mean nothing.
        is_isotropic = self.domain.geometry != "euclidean" or self.domain.rated_pairs is not None
        return Target(self.points[:, self._varies], is_isotropic)

    @cached_property
    def axis_targets(self) -> dict[str, Target]:
        """Each property by itself, if several mean something. Longitude is a circle."""
        worlds = np.array([item.world for item in self.items])
        axes = {name: worlds[:, places] for name, places in self.varying_axes.items()}
        if not 1 < len(axes) <= MOST_AXES or self.domain.rated_pairs is not None:
            return {}
        targets = {name: Target(values) for name, values in axes.items() if values.size}
        if self.domain.geometry == "sphere" and self.domain.axes[1] in targets:
            angles = np.radians(worlds[:, 1])
            circle = np.column_stack([np.cos(angles), np.sin(angles)])
            targets[self.domain.axes[1]] = Target(circle, is_isotropic=True)
        return targets

    @cached_property
    def varying_axes(self) -> dict[str, list[int]]:
        """By property, the places of those of its axes on which the concepts differ."""
        varies = np.ptp([item.world for item in self.items], axis=0) > 0
        places = {axis: place for place, axis in enumerate(self.domain.axes) if varies[place]}
        by_property = self.domain.axes_by_property.items()
        return {name: [places[a] for a in axes if a in places] for name, axes in by_property}

    @cached_property
    def concept_ids(self) -> list[str]:
        """What each row is one form or sense of: its `domain.concept`, or else its name."""
        ids = self.domain.concept_ids
        return [ids[item.unit] if ids else item.label.casefold() for item in self.items]

    @cached_property
    def groups(self) -> list[str] | None:
        """Each concept's group, if the domain has groups."""
        groups = self.domain.groups
        return [groups[item.unit] for item in self.items] if groups else None

    def twins(self, readings: Sequence[str] | None = None) -> Indices:
        """Units of rows that are one concept, that a model reads alike, or that are one word.

        No word has a fifth of all names for its forms. Such names only follow one pattern.
        """
        by_name = self.namesakes(readings)
        joined = tie(by_name.tolist(), self._families.tolist())
        firsts = np.unique(by_name, return_index=True)[1]
        is_one_word = np.bincount(joined[firsts])[joined] <= len(firsts) / FEWEST_CONCEPTS
        return tie(np.where(is_one_word, joined, -1 - by_name).tolist())

    def namesakes(self, readings: Sequence[str] | None = None) -> Indices:
        """Units of rows that are one concept, or whose names a model reads alike."""
        names = [name.casefold() for name in self.names]
        return tie(names, self.concept_ids, readings or names)

    def notes(self) -> list[str]:
        """The domain's notes, less the one on answers, of which this study has none."""
        return [said for said in self.domain.notes() if code_of(said) != "spaces.penalty"]

    def with_constant_axes(self, predictions: Floats) -> Floats:
        """Predictions of `target`, with the axes that it leaves out."""
        points = self.points.copy()
        points[:, self._varies] = predictions
        return points

    def worlds_at(self, predictions: Floats) -> list[World]:
        """Predictions of `target`, in the domain's own coordinates."""
        points = self.with_constant_axes(predictions).tolist()
        return [self.domain.world_at(tuple(point)) for point in points]

    def errors(self, predictions: Floats) -> list[float]:
        """How far each prediction is from the truth, in the domain's own distance."""
        pairs = zip(self.worlds_at(predictions), self.items, strict=True)
        return [self.domain.distance(world, item.world) for world, item in pairs]

    @cached_property
    def _families(self) -> Indices:
        return word_families(self.names)

    @cached_property
    def _varies(self) -> np.ndarray:
        return np.asarray(np.ptp(self.points, axis=0) > 1e-12 * np.abs(self.points).max(axis=0))


@dataclass(frozen=True, kw_only=True)
class _Directions(PointDomain):
    """A grid domain's labels, each at the tip of a unit arrow."""

    grid: GridDomain

    def points(self) -> dict[str, World]:
        arrows = self.grid.directions.items()
        return {name: (x / math.hypot(x, y), y / math.hypot(x, y)) for name, (x, y) in arrows}

    @property
    def axes(self) -> tuple[str, ...]:
        return ("rightwards", "upwards")


def _as_points(domain: Domain) -> PointDomain:
    if domain.nonsense:
        raise Refused("A probe reads the real names. Leave domain.nonsense unset.")
    if isinstance(domain, GridDomain):
        return _Directions(grid=domain)
    if not isinstance(domain, PointDomain):
        raise Refused(f"A probe needs a point for each name, and {domain.title} has none.")
    return domain
