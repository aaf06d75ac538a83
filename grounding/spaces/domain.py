"""What every domain provides."""

import inspect
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import ClassVar, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from grounding.errors import require
from grounding.runs.digests import digest
from grounding.runs.options import Option
from grounding.spaces.item_columns import ItemColumns
from grounding.spaces.levels import Level
from grounding.spaces.tails import Lopsided

# A point's coordinates, or a grid's four numbers.
World = tuple[float, ...]
Rotation = Callable[[World], World]
Array = NDArray[np.float64]
Indices = Sequence[int] | NDArray[np.intp]

_LATER_MEMBERS = {
    *("geometry", "unit", "groups", "noise_ceiling", "concept_ids", "item_columns"),
    *("rated_pairs", "doubt_on_points", "lopsided_axes", "level_of"),
}


def straight_distances(points: Sequence[World] | Array, others: Sequence[World] = ()) -> Array:
    """The Euclidean distance from each of n points to m `others`, or else to each other: (n, m)."""
    from scipy.spatial.distance import cdist  # Late: it is slow to import.

    return np.asarray(cdist(points, others or points))


@dataclass(frozen=True, slots=True)
class Item:
    """A world with one label that is true of it.

    Attributes:
        unit: Names the concept or grid. Items of one unit are resampled together.
        world: Its coordinates, which a prompt shows.
        label: The word that a model should give for it.
    """

    unit: str
    world: World
    label: str

    @property
    def id(self) -> str:
        """A name that no other item of the domain has."""
        return self.unit if self.unit == self.label else f"{self.unit}/{self.label}"


class RatedPairs(NamedTuple):
    """Each pair that has a value, once: two places in `items`, and how unlike the two are."""

    first: NDArray[np.intp]
    second: NDArray[np.intp]
    values: Array


@dataclass(frozen=True, kw_only=True)
class Domain(Option, ABC):
    """A concept space: which worlds there are, what they are called, and how they are written.

    Attributes:
        shots: How many examples a prompt shows. None takes `default_shots()`.
        max_shots: How many to draw, of which the first `shots` are shown, so that runs are nested.
        world_prefix: The text before a world. None takes `default_world_prefix()`.
        answer_prefix: The text before a label.
        nonsense: Whether made-up words replace the labels.
        usual_prefix: What `default_world_prefix()` gives, unless a subclass works it out.
        after_prefix: What lies between `world_prefix` and the world.
        averages_over_labels: Whether each label counts equally in a score, and not each query.
    """

    shots: int | None = None
    max_shots: int | None = None
    world_prefix: str | None = None
    answer_prefix: str = "Answer:"
    nonsense: bool = False

    usual_prefix: ClassVar[str] = "Point:"
    after_prefix: ClassVar[str] = " "
    averages_over_labels: ClassVar[bool] = False

    def __post_init__(self) -> None:
        require(
            self.shots is None or self.shots >= 1,
            f"domain.shots is {self.shots}. Give 1 or more, or use split=zero_shot.",
        )
        require(
            self.max_shots is None or (self.shots or 1) <= self.max_shots,
            f"domain.shots ({self.shots}) exceeds domain.max_shots ({self.max_shots}).",
        )

    @cached_property
    def items(self) -> tuple[Item, ...]:
        """Every world with each of its labels, in a fixed order."""
        return tuple(self.list_items())

    @cached_property
    def concepts(self) -> tuple[str, ...]:
        """The distinct labels, in the order of `items`."""
        return tuple(dict.fromkeys(item.label for item in self.items))

    def __init_subclass__(cls, **arguments: object) -> None:
        super().__init_subclass__(**arguments)
        # A subclass may have a required field with the name of a member that came later.
        # Left alone, a dataclass would take the inherited member for that field's default.
        for name in _LATER_MEMBERS.intersection(inspect.get_annotations(cls)):
            if name not in vars(cls) and isinstance(getattr(cls, name), cached_property):
                setattr(cls, name, field())

    @cached_property
    def geometry(self) -> str:
        """The shape on which positions lie: "euclidean", "sphere" or "circle"."""
        return "euclidean"

    @cached_property
    def unit(self) -> str:
        """The unit of distances, such as "km", or "" if they have none."""
        return ""

    @cached_property
    def groups(self) -> Mapping[str, str] | None:
        """The group of each item's `unit`, such as a place's country, if the domain has groups."""
        return None

    @cached_property
    def noise_ceiling(self) -> Mapping[str, float]:
        """The best `probe_r2` and `rsa` that the noise in people's data allows, where known."""
        return {}

    def axis_ceiling(self, axis: str, with_rsa: bool = True) -> Mapping[str, float]:
        """The best `probe_r2`, `rsa`, `pearson` and `spearman` on one axis, where known.

        That of `rsa` takes most of the time.
        """
        return {}

    @cached_property
    def concept_ids(self) -> Mapping[str, str] | None:
        """The concept of each item's `unit`, if several rows can be one, as translations are."""
        return None

    @cached_property
    def item_columns(self) -> ItemColumns:
        """The columns of its table, in the order of `items`. `checksum` does not cover them."""
        return ItemColumns(source=f"domain={self.title}")

    @cached_property
    def rated_pairs(self) -> RatedPairs | None:
        """The pairs that people judged, if its data is pairs and not points."""
        return None

    @cached_property
    def doubt_on_points(self) -> str:
        """A sentence on why no verdict may rest on its points, or "" if one may."""
        return ""

    @cached_property
    def lopsided_axes(self) -> Sequence[Lopsided]:
        """The axes on which one row or a heavy tail would decide a least-squares fit."""
        return ()

    @cached_property
    def level_of(self) -> Mapping[str, Level]:
        """For each axis that is one level of a category, that level."""
        return {}

    def with_repeats_averaged(self, columns: Sequence[str] = ()) -> Self:
        """With one item for the rows that a model cannot tell apart if it reads these columns."""
        return self

    def dissimilarities(self, indices: Indices) -> Array:
        """How unlike each two of these n `items` are, with shape (n, n). NaN is a missing pair."""
        return straight_distances([self.position(self.items[i].world) for i in indices])

    def world_at(self, position: Sequence[float] | Array) -> World:
        """The inverse of `position`: the world that lies at these coordinates, or nearest them."""
        gaps = np.linalg.norm(self._item_positions - position, axis=1)
        return self.items[int(gaps.argmin())].world

    @cached_property
    def _item_positions(self) -> Array:
        return np.array([self.position(item.world) for item in self.items], dtype=float)

    @property
    def checksum(self) -> str:
        """A hash of its items, so that a run on edited data gets a folder of its own."""
        return digest([(item.id, item.world) for item in self.items])

    @property
    def examples_shown(self) -> int:
        """How many examples a prompt shows."""
        return self.shots or min(self.default_shots(), self.max_shots or self.default_shots())

    @property
    def examples_drawn(self) -> int:
        """Drawing more than are shown gives runs nested examples and the same queries."""
        return self.max_shots or self.examples_shown

    def question(self, world: World) -> str:
        """The text that asks for a world's label, in the paper's wording."""
        prefix = self.default_world_prefix() if self.world_prefix is None else self.world_prefix
        lead = prefix + self.after_prefix if prefix else ""
        return f"{lead}{self.write(world)}\n{self.answer_prefix}"

    def default_world_prefix(self) -> str:
        """The text before a world, unless `world_prefix` is set."""
        return self.usual_prefix

    def inversion(self) -> Rotation:
        """The move that turns every coordinate end for end. By default it is half a turn."""
        (half_turn,) = self.rotations([180], None).values()
        return half_turn

    def notes(self) -> list[str]:
        """What a reader of this domain's scores should know."""
        return []

    def left_out(self) -> Mapping[str, Sequence[str]]:
        """The parts of its data that it could not use, by the reason, for `run.json`."""
        return {}

    def can_be_example(self, world: World) -> bool:
        """Whether a prompt may show this world with its label."""
        return True

    def can_be_query(self, world: World) -> bool:
        """Whether a model may be asked about this world."""
        return True

    def picture(self, world: World) -> dict[str, object]:
        """Fields from which the report draws a world."""
        return {}

    @abstractmethod
    def list_items(self) -> Sequence[Item]:
        """Build the items. Callers read `items`, which keeps them."""

    @abstractmethod
    def default_shots(self) -> int:
        """How many examples a prompt shows, unless `shots` is set."""

    @abstractmethod
    def write(self, world: World) -> str:
        """The world as the model reads it."""

    @abstractmethod
    def position(self, world: World) -> World:
        """Coordinates in which the nearest world is the nearest in a straight line."""

    @abstractmethod
    def rotations(self, angles: Sequence[float] | None, axis: str | None) -> dict[str, Rotation]:
        """Moves that keep all distances, by name. None asks for the domain's own choice."""
