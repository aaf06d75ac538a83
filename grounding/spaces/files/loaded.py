"""What a reader of data hands back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Generic, NamedTuple, TypeVar

from grounding.runs.facts import DataSize
from grounding.spaces.domain import World
from grounding.spaces.item_columns import ItemColumns
from grounding.spaces.levels import Level
from grounding.text.sentences import note

T = TypeVar("T")

_MOST_NAMED = 5


@dataclass
class Problems:
    """The names of things that were left out or mended, by what was wrong with them."""

    named: dict[str, list[str]] = field(default_factory=dict)

    def add(self, problem: str, name: str) -> None:
        """Record that the thing of this name has this problem."""
        self.named.setdefault(problem, []).append(name)

    def notes(self) -> list[str]:
        """A sentence for each problem, with its count and its first few names."""
        return [
            note("files.problem", problem=problem, count=len(names), first=names[:_MOST_NAMED])
            for problem, names in self.named.items()
        ]


@dataclass(frozen=True)
class Loaded(Generic[T]):
    """Data as it was read.

    Attributes:
        content: The data itself.
        checksum: A hash of the content, so that a run on edited data gets a folder of its own.
        notes: Sentences for the run's notes, such as where the data came from.
        problems: What was left out or mended.
        size: For the methods paragraph, since a file is often only a part of its data set.
    """

    content: T
    checksum: str
    notes: Sequence[str] = ()
    problems: Problems = field(default_factory=Problems)
    size: DataSize | None = None


class Concept(NamedTuple):
    """A name and its point, with whatever else the file has for it.

    Attributes:
        error_variances: Each coordinate's SD² / n.
        concept_id: What it shares with the rows that are its synonyms, senses or translations.
        cells: Its row, with a cell for each of the table's `columns`.
        rater: Who gave it, if it is one person's answer.
    """

    name: str
    point: World
    group: str = ""
    error_variances: tuple[float, ...] = ()
    concept_id: str = ""
    cells: tuple[str, ...] = ()
    rater: str = ""


@dataclass
class ConceptTable:
    """A file's concepts, the names of their axes, notes on what was read, and what was left out.

    `columns` has the headings alone. Its rows are the concepts' `cells`. `levels` has the axes
    that are levels of a category. With `has_raters`, each row is one person's answer.
    """

    axes: tuple[str, ...]
    rows: list[Concept] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    problems: Problems = field(default_factory=Problems)
    is_rgb: bool = False
    name_heading: str = ""
    columns: ItemColumns = field(default_factory=ItemColumns)
    levels: Mapping[str, Level] = field(default_factory=dict)
    has_raters: bool = False
