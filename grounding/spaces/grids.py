"""Directions, shown by a marker in a grid of zeros."""

import itertools
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import ClassVar, Literal

from grounding.errors import Refused, require
from grounding.runs.ids import hashed_as
from grounding.spaces.domain import Domain, Item, Rotation, World
from grounding.text.sentences import note

# Rightwards and upwards, each -1, 0 or 1.
Direction = tuple[int, int]

COMPASS: dict[str, Direction] = {
    "north": (0, 1),
    "northeast": (1, 1),
    "east": (1, 0),
    "southeast": (1, -1),
    "south": (0, -1),
    "southwest": (-1, -1),
    "west": (-1, 0),
    "northwest": (-1, 1),
}


def offset(grid: World) -> World:
    """The marker's offset from the centre, rightwards and upwards, scaled to ±1."""
    rows, columns, row, column = grid
    return (
        (2 * column + 1 - columns) / max(columns - 1, 1),
        (rows - 1 - 2 * row) / max(rows - 1, 1),
    )


def turn(grid: World, quarters: int) -> World:
    """Turn a grid anticlockwise."""
    for _ in range(quarters % 4):
        rows, columns, row, column = grid
        grid = (columns, rows, columns - 1 - column, row)
    return grid


@dataclass(frozen=True, kw_only=True)
class GridDomain(Domain):
    """A world is (rows, columns, the marker's row, the marker's column), counted from 0.

    Attributes:
        max_side: The longest side of any grid.
        max_example_side: The longest side of a grid that a prompt shows.
        min_query_side: A query's grid has a side at least this long.
        marker: The letter or digit that stands among the zeros.
        notation: Whether a prompt draws the grid, or gives the marker's row and column in words.
    """

    max_side: int = 7
    max_example_side: int = 4
    min_query_side: int = 1
    marker: int | str = 1
    notation: Literal["grid", "coordinates"] = "grid"

    after_prefix: ClassVar[str] = "\n"
    averages_over_labels: ClassVar[bool] = True
    usual_prefix = "World:"

    def __post_init__(self) -> None:
        super().__post_init__()
        require(2 <= self.max_side <= 20, f"domain.max_side is {self.max_side}. Give 2 to 20.")
        require(self.max_example_side >= 2, "domain.max_example_side must be 2 or more.")
        require(
            self.min_query_side <= self.max_side,
            f"No grid is as large as domain.min_query_side={self.min_query_side}. "
            "Raise domain.max_side.",
        )
        require(
            str(self.marker).isalnum() and str(self.marker) != "0",
            f"domain.marker is {self.marker!r}. Give a letter, or a digit other than 0.",
        )

    @property
    @abstractmethod
    def directions(self) -> Mapping[str, Direction]:
        """Each label's direction, rightwards and upwards."""

    @abstractmethod
    def is_true(self, direction: Direction, signs: Direction) -> bool:
        """Whether a label of this direction fits a marker whose offset has these signs."""

    @property
    def label_sets(self) -> dict[str, tuple[str, ...]]:
        """The labels that share a prompt, by the fold's name."""
        return {"all": self.concepts}

    @cached_property
    def concepts(self) -> tuple[str, ...]:
        return tuple(self.directions)

    def list_items(self) -> list[Item]:
        items = []
        for rows, columns in itertools.product(range(1, self.max_side + 1), repeat=2):
            for row, column in itertools.product(range(rows), range(columns)):
                grid = (rows, columns, row, column)
                x, y = offset(grid)
                signs = ((x > 0) - (x < 0), (y > 0) - (y < 0))
                items += [
                    Item(f"{rows}x{columns}@{row},{column}", grid, label)
                    for label, direction in self.directions.items()
                    if self.is_true(direction, signs)
                ]
        return items

    def default_shots(self) -> int:
        return 20

    def can_be_example(self, world: World) -> bool:
        return max(world[:2]) <= self.max_example_side

    def can_be_query(self, world: World) -> bool:
        return max(world[:2]) >= self.min_query_side

    def write(self, world: World) -> str:
        rows, columns, row, column = map(int, world)
        if self.notation == "coordinates":
            return f"row {row + 1} of {rows}, column {column + 1} of {columns}"
        cells = [["0."] * columns for _ in range(rows)]
        cells[row][column] = f"{self.marker}."
        return "\n".join(f"[{' '.join(line)}]" for line in cells)

    def position(self, world: World) -> World:
        return offset(world)

    def picture(self, world: World) -> dict[str, object]:
        return {"grid": list(world)}

    def rotations(self, angles: Sequence[float] | None, axis: str | None) -> dict[str, Rotation]:
        if axis is not None or any(angle % 90 for angle in angles or ()):
            raise Refused(
                "A grid turns in its own plane by right angles only. "
                "Leave world_transform.axis unset, and give angles from 90, 180 and 270."
            )
        angles = angles or (90, 180, 270)
        return {f"{angle:g}": partial(turn, quarters=int(angle // 90)) for angle in angles}


@hashed_as("grounding.mapping.domains.grids.Cardinal")
class Cardinal(GridDomain):
    """The eight points of the compass. Each grid has one, unless its marker is central."""

    directions = COMPASS

    def is_true(self, direction: Direction, signs: Direction) -> bool:
        return direction == signs


@hashed_as("grounding.mapping.domains.grids.Spatial")
@dataclass(frozen=True, kw_only=True)
class Spatial(GridDomain):
    """Each label is true of a half-plane, so a grid can have several.

    Attributes:
        pairs: Whether each prompt holds one pair of antonyms only.
        above_below: Whether "above" and "below" join the six labels.
    """

    pairs: bool = False
    above_below: bool = False

    @cached_property
    def directions(self) -> Mapping[str, Direction]:
        directions = {"left": (-1, 0), "right": (1, 0), "up": (0, 1), "down": (0, -1)}
        directions |= {"top": (0, 1), "bottom": (0, -1)}
        return directions | ({"above": (0, 1), "below": (0, -1)} if self.above_below else {})

    @property
    def label_sets(self) -> dict[str, tuple[str, ...]]:
        if not self.pairs:
            return super().label_sets
        pairs = zip(self.concepts[::2], self.concepts[1::2], strict=True)
        return {"-".join(pair): pair for pair in pairs}

    def is_true(self, direction: Direction, signs: Direction) -> bool:
        return direction[0] * signs[0] + direction[1] * signs[1] > 0

    def rotations(self, angles: Sequence[float] | None, axis: str | None) -> dict[str, Rotation]:
        return super().rotations(angles or (180,), axis)

    def notes(self) -> list[str]:
        if self.pairs:
            return []
        ceiling = len({item.unit for item in self.items}) / len(self.items)
        return [note("spaces.several_labels", ceiling=ceiling)]
