"""Domains in which each concept is one point."""

import csv
import math
from abc import abstractmethod
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from importlib import resources

import numpy as np

from grounding.errors import Refused, require
from grounding.runs.grouping import group_by
from grounding.spaces.domain import Array, Domain, Indices, Item, Rotation, World
from grounding.spaces.geometries import RIGHT_ANGLES, Curved, Geometry
from grounding.spaces.tails import Lopsided, find_lopsided
from grounding.text.sentences import note

_RGB_DIAGONAL = math.hypot(255, 255, 255)
_MOST_AXES_NOTED = 5


@cache
def packaged_points(file: str) -> dict[str, World]:
    """A data file of the package: a name and its coordinates on each line."""
    lines = (resources.files("grounding") / "data" / file).read_text("utf-8").splitlines()
    return {name: tuple(map(float, numbers)) for name, *numbers in csv.reader(lines[1:])}


@dataclass(frozen=True, kw_only=True)
class PointDomain(Domain):
    """A subclass gives `points`. All else follows from them, and may be overridden.

    Attributes:
        penalty: The distance of an answer that is no label. None puts it beyond any two concepts.
    """

    penalty: float | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        require(self.penalty is None or self.penalty > 0, "domain.penalty must be above 0.")

    @abstractmethod
    def points(self) -> Mapping[str, Sequence[float]] | Sequence[tuple[str, Sequence[float]]]:
        """Each concept's name and coordinates: as pairs, if a name has several points."""

    def bounds(self) -> tuple[World, World] | None:
        """The box that the points may fill, if the space has one. Rotations keep its centre."""
        return None

    def list_items(self) -> list[Item]:
        points = self.points()
        seen: Counter[str] = Counter()
        items = []
        for name, point in points.items() if isinstance(points, Mapping) else points:
            seen[name] += 1
            unit = name if seen[name] == 1 else f"{name} #{seen[name]}"
            items.append(Item(unit, tuple(map(float, point)), name))
        require(len(items) >= 3, f"The domain has {len(items)} concepts, and needs 3 or more.")
        for item in items:
            require(
                len(item.world) == len(items[0].world) and all(map(math.isfinite, item.world)),
                f"{item.label!r} is at {item.world}, but every concept needs "
                f"{len(items[0].world)} finite coordinates.",
            )
        return items

    def default_shots(self) -> int:
        return min(60, max(1, len(self.concepts) // 2))

    def write(self, world: World) -> str:
        numbers = ", ".join(np.format_float_positional(x + 0.0, trim="-") for x in world)
        return numbers if len(world) == 1 else f"({numbers})"

    @cached_property
    def _geometry(self) -> Geometry:
        return Geometry()

    @cached_property
    def geometry(self) -> str:
        return self._geometry.name

    @cached_property
    def unit(self) -> str:
        return self._geometry.unit

    def position(self, world: World) -> World:
        return self._geometry.position(world)

    def world_at(self, position: Sequence[float] | Array) -> World:
        cls = type(self)
        if cls.position is not PointDomain.position or cls.distance is not PointDomain.distance:
            return super().world_at(position)  # A subclass may know its own worlds alone.
        return self._geometry.world_at(tuple(map(float, position)))

    def distance(self, first: World, second: World) -> float:
        """How far apart two worlds are, in the domain's own unit."""
        return self._geometry.distance(first, second)

    def dissimilarities(self, indices: Indices) -> Array:
        worlds = [self.items[index].world for index in indices]
        return PointDomain.distances(self, worlds, worlds)

    def distances(self, worlds: Sequence[World], others: Sequence[World]) -> Array:
        """The `distance` from each of n worlds to each of m others, with shape (n, m)."""
        if type(self).distance is not PointDomain.distance:
            return np.array([[self.distance(a, b) for b in others] for a in worlds], dtype=float)
        return self._geometry.distances(worlds, others)

    @cached_property
    def lopsided_axes(self) -> Sequence[Lopsided]:
        return self._find_lopsided(can_be_mended=False)

    def _find_lopsided(self, can_be_mended: bool) -> list[Lopsided]:
        if self.geometry != "euclidean":
            return []
        names, worlds = [item.label for item in self.items], [item.world for item in self.items]
        columns = zip(self.axes, np.transpose(worlds), strict=False)
        found = (
            find_lopsided(axis, x, names.__getitem__, can_be_mended)
            for axis, x in columns
            if axis not in self.level_of  # A rare level is no outlier.
        )
        return list(filter(None, found))

    def notes(self) -> list[str]:
        notes = [lopsided.sentence for lopsided in self.lopsided_axes[:_MOST_AXES_NOTED]]
        if others := [lopsided.axis for lopsided in self.lopsided_axes[_MOST_AXES_NOTED:]]:
            notes.append(note("spaces.more_lopsided_axes", axes=others))
        return notes

    def inversion(self) -> Rotation:
        """Through the centre of the box, or to the opposite point of a sphere or a circle."""
        if isinstance(self._geometry, Curved):
            return lambda world: tuple(
                round(x, max(self.decimals, 6)) + 0.0
                for x in self.world_at(np.negative(self.position(world)))
            )
        invert = self._turn(-np.eye(self.box.shape[1]))
        sample = [item.world for item in self.items[:50]]
        moved = list(map(invert, sample))
        # A subclass may measure distance in a way that only its own rotations keep.
        before, after = (PointDomain.distances(self, at, at) for at in (sample, moved))
        return invert if np.allclose(before, after) else super().inversion()

    @cached_property
    def anchors(self) -> tuple[str, ...]:
        """Concepts that every prompt shows: up to six, each the farthest from those before."""
        positions = self._item_positions
        chosen = [int(np.linalg.norm(positions - positions.mean(axis=0), axis=1).argmax())]
        gaps = np.full(len(positions), np.inf)
        while len(chosen) < min(6, self.default_shots() // 2):
            gaps = np.minimum(gaps, np.linalg.norm(positions - positions[chosen[-1]], axis=1))
            gaps[chosen] = -1
            chosen.append(int(gaps.argmax()))
        return tuple(dict.fromkeys(self.items[index].label for index in chosen))

    @cached_property
    def box(self) -> Array:
        """The lowest and the highest corner of the space, with shape (2, dimensions)."""
        worlds = np.array(self.bounds() or [item.world for item in self.items], dtype=float)
        return np.stack([worlds.min(axis=0), worlds.max(axis=0)])

    @property
    def diameter(self) -> float:
        """No two concepts are farther apart than this."""
        if isinstance(self._geometry, Curved):
            return self._geometry.diameter
        return math.dist(*self.box)

    @cached_property
    def out_of_domain_distance(self) -> float:
        """The distance of an answer that is no label."""
        # The paper's 500, in proportion to the diagonal of the RGB cube.
        return self.penalty or float(f"{self.diameter * 500 / _RGB_DIAGONAL:.3g}")

    @property
    def subspace_radius(self) -> float:
        """How far `split=subspace` reaches by default: the paper's 150, in proportion."""
        return float(f"{self.diameter * 150 / _RGB_DIAGONAL:.3g}")

    @cached_property
    def decimals(self) -> int:
        """The most decimal places that a coordinate has."""
        numbers = {float(x) for item in self.items for x in item.world}
        return max(len(np.format_float_positional(x).partition(".")[2]) for x in numbers)

    def rotations(self, angles: Sequence[float] | None, axis: str | None) -> dict[str, Rotation]:
        if isinstance(self._geometry, Curved):
            angles = angles or RIGHT_ANGLES
            return {f"{a:g}": self._geometry.turn(a, axis, self.decimals) for a in angles}
        if self.box.shape[1] == 1:
            if axis is not None or list(angles or [180]) != [180]:
                raise Refused("A line can only be turned end for end. Leave angles and axis unset.")
            return {"180": self._turn(-np.eye(1))}
        plane = self.plane_of_rotation(axis)
        turns = {}
        for angle in angles or RIGHT_ANGLES:
            cos, sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))
            within = np.array([[cos - 1, -sin], [sin, cos - 1]])
            turns[f"{angle:g}"] = self._turn(np.eye(plane.shape[1]) + plane.T @ within @ plane)
        return turns

    def plane_of_rotation(self, axis: str | None) -> Array:
        """Two orthogonal unit vectors: those of the first two coordinates but `axis`."""
        dimensions = self.box.shape[1]
        names = self.axes if dimensions > 2 else ()
        if axis is not None and axis not in names:
            choices = f"Choose from {', '.join(names)}." if names else "Leave it unset."
            raise Refused(f"This domain has no axis {axis!r} to rotate about. {choices}")
        turning = [i for i in range(dimensions) if axis is None or names[i] != axis]
        return np.eye(dimensions)[turning[:2]]

    @property
    def axes(self) -> tuple[str, ...]:
        """The name of each coordinate."""
        return tuple(str(i + 1) for i in range(self.box.shape[1]))

    @property
    def axes_by_property(self) -> dict[str, list[str]]:
        """A category has an axis for each of its levels. Any other axis is a property by itself."""
        levels = self.level_of
        return group_by(self.axes, lambda axis: levels[axis].category if axis in levels else axis)

    def _turn(self, matrix: Array) -> Rotation:
        # Right angles keep the notation: a rotated world must not stand out by its digits.
        exact = np.allclose(matrix, matrix.round())
        places = self.decimals if exact else self.decimals + 2
        centre = self.box.mean(axis=0)
        matrix = matrix.round() if exact else matrix
        shift = np.array([round(x, places) for x in (centre - matrix @ centre).tolist()])
        # Python's round, since numpy's overflows at the many places of a tiny number.
        return lambda world: tuple(
            round(x, places) + 0.0 for x in (matrix @ world + shift).tolist()
        )
