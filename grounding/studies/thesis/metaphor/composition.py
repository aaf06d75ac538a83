"""The twelve models: three ways to join two words, with or without a ReLU and a trained W."""

from dataclasses import dataclass
from typing import Literal

from grounding.runs.ids import hashed_as
from grounding.runs.options import Option


@hashed_as("grounding.studies.metaphor.composition.Composition")
@dataclass(frozen=True, kw_only=True)
class Composition(Option):
    """How the vectors of an adjective and a noun become one for the phrase.

    Attributes:
        join: They are concatenated, summed or multiplied, and then mapped by a matrix W.
        relu: Whether a ReLU follows W.
        random_w: Whether W keeps its random initial values.
    """

    join: Literal["cat", "sum", "mul"] = "cat"
    relu: bool = True
    random_w: bool = False

    @property
    def title(self) -> str:
        return f"{self.join}-{'relu' if self.relu else 'linear'}"
