"""What the six studies have in common: data goes in, and findings come out."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from importlib import resources
from typing import TYPE_CHECKING, Generic, TypeVar

import yaml

from grounding.errors import Refused, require
from grounding.models.local.causal import Causal
from grounding.runs.facts import Facts
from grounding.runs.folder import Result
from grounding.runs.measures import Measures
from grounding.runs.options import Record
from grounding.runs.statistics import Interval
from grounding.runs.study import Runtime, Study
from grounding.spaces.files.loaded import Loaded, Problems
from grounding.studies.thesis.datasets.base import Dataset
from grounding.studies.thesis.training.settings import Lstm, Training
from grounding.studies.thesis.training.trainer import Trainer

if TYPE_CHECKING:
    from matplotlib.figure import Figure

T = TypeVar("T")

PUBLISHED = yaml.safe_load((resources.files(__package__) / "published.yaml").read_bytes())


@dataclass
class Findings:
    """What `DataStudy.investigate` returns. It becomes the run's folder.

    Attributes:
        items: A record for each thing that was tested, in types that JSON can hold.
        metrics: The headline numbers by name, each with its 95% interval.
        tables: Tables of numbers, which the report averages over seeds.
        figures: Figures by the name of their file.
        notes: Sentences that are printed under the tables.
        problems: The inputs that were left out or mended, by what was wrong with them.
        facts: Anything else that `run.json` should hold.
        inputs: Checksums of whatever was read besides the data, by name. They enter the run's hash.
    """

    items: Sequence[Record]
    metrics: dict[str, Interval]
    tables: list[Measures]
    figures: dict[str, "Figure"] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    problems: Problems = field(default_factory=Problems)
    facts: Facts = field(default_factory=Facts)
    inputs: Record = field(default_factory=dict)

    def add(self, metrics: Mapping[str, Interval], table: Measures) -> None:
        """Add some more metrics, and the table that shows them."""
        self.metrics |= metrics
        self.tables.append(table)


@dataclass(frozen=True, kw_only=True)
class DataStudy(Study, Generic[T]):
    """A study of a data set. A subclass gives `load` and `investigate`.

    Attributes:
        data: The data set, from the config group `data`.
        training: The settings of the training loop, for a study that trains a network.
        seed: Decides every random choice: splits, initial weights and the order of examples.
    """

    data: Dataset
    training: Training = field(default_factory=Training)
    seed: int = 0

    def __post_init__(self) -> None:
        require(0 <= self.seed < 2**32, f"seed is {self.seed}. Give 0 to {2**32 - 1}.")

    @abstractmethod
    def load(self) -> Loaded[T]:
        """The kind of content that the study needs, from `data`. A dry run calls this too."""

    @abstractmethod
    def investigate(self, content: T, lab: Trainer) -> Findings:
        """Carry the study out on what `load` gave. `lab` trains networks and scores sentences."""

    def run(self, runtime: Runtime) -> Result:
        """Load the data and investigate it. The thesis's figures stay only if they compare."""
        loaded, trainer = self.load(), Trainer(runtime, self.training, self.seed)
        found = self.investigate(loaded.content, trainer)
        problems = Problems(loaded.problems.named | found.problems.named)
        if self.data.is_synthetic:
            from grounding.runs.plots import mark_synthetic  # Late: matplotlib is slow to import.

            for figure in found.figures.values():
                mark_synthetic(figure)
        facts = found.facts | {"synthetic": self.data.is_synthetic, "problems": problems.named}
        if loaded.size:
            facts["data_size"] = loaded.size
        return Result(
            found.items,
            found.metrics,
            found.tables if self.data.is_comparable else list(map(_unpublished, found.tables)),
            found.figures,
            [*loaded.notes, *problems.notes(), *trainer.notes, *found.notes],
            facts,
            name="-".join(self.titles[k] for k in ("study", "data", "model") if k in self.titles),
            identity={
                "protocol": self.protocol_version,
                "data": loaded.checksum,
                "model": trainer.weights,
                "inputs": found.inputs,
            },
        )

    def preview(self) -> str:
        """The options, and what was found in the data, for a dry run."""
        loaded = self.load()
        return "\n".join([super().preview(), *loaded.notes, *loaded.problems.notes()])


@dataclass(frozen=True, kw_only=True)
class ScoringStudy(DataStudy[T]):
    """A study that only needs sentences scored, and so takes a pretrained model too."""

    model: Lstm | Causal

    def __post_init__(self) -> None:
        super().__post_init__()
        if isinstance(self.model, Causal) and self.model.chat:
            raise Refused("Sentences are scored as plain text. Set model.chat=false.")

    @property
    def unused(self) -> frozenset[str]:
        return frozenset({"training"} if isinstance(self.model, Causal) else ())


def _unpublished(table: Measures) -> Measures:
    cells = [cell._replace(published="") for cell in table.cells]
    return replace(table, cells=[cell for cell in cells if cell.row != "published"])
