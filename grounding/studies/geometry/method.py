"""The settings of the analysis, which are the same for a model and for every baseline."""

from dataclasses import dataclass
from typing import Literal, get_args

from grounding.errors import require
from grounding.runs.options import added

HoldOut = Literal["concepts", "words", "groups"]

# Each measure's key in the metrics, and its name in tables and figures.
MEASURES = {
    "probe_r2": "Probe R²",
    "probe_auc": "Probe AUC",
    "probe_r2_new_groups": "Probe R² on new groups",
    "rsa": "Similarity ρ",
    "neighbours": "Shared neighbours",
}
# The keys of Pearson's r: on a group that was not trained on, whose name follows, and within words.
TRANSFER, WITHIN = "transfer_r", "within_r"
# The key of the probe's score as a rank correlation. No verdict rests on it.
SPEARMAN = "probe_spearman"
# It counts concepts that can be told apart.
FEWEST_FOR_PROBE = 20
# The concepts of a group that is scored, the words that have several senses, or the rated pairs.
FEWEST_FOR_CORRELATION = 10


def key_of(axis: str, measure: str) -> str:
    """The metric's key for an axis, or for the whole space if that is ""."""
    return f"{axis}/{measure}" if axis else measure


@dataclass(frozen=True, kw_only=True)
class Method:
    """How states are compared with a space.

    Attributes:
        seed: Decides the sample, the folds, the shuffles and the untrained weights.
        hold_out: What a probe's test concepts share with none of its training concepts.
        folds: How many parts the concepts are held out in.
        permutations: How many times the targets are shuffled.
        neighbours: How many nearest concepts are compared.
        sample: The most concepts whose pairs are compared, or whose targets are shuffled.
        train_on: The groups that the probe is fitted on. It is then scored on each other group.
    """

    seed: int = 0
    hold_out: HoldOut = "concepts"
    folds: int = 5
    permutations: int = 1000
    neighbours: int = 10
    sample: int = 2000
    train_on: tuple[str | int, ...] | str | int | None = added(None)

    def __post_init__(self) -> None:
        require(self.hold_out in get_args(HoldOut), "hold_out must be concepts, words or groups.")
        require(self.seed >= 0, "seed must be 0 or more.")
        require(self.folds >= 2, "folds must be 2 or more.")
        require(self.neighbours >= 1, "neighbours must be 1 or more.")
        require(
            19 <= self.permutations <= 100_000,
            f"permutations is {self.permutations}. Give 19 to 100,000: with fewer, p cannot "
            "reach 0.05.",
        )
        require(
            100 <= self.sample <= 5000,
            f"sample is {self.sample}. Give 100 to 5,000, since all of its pairs are held.",
        )
        require(
            not (self.home_groups and self.hold_out == "groups"),
            "train_on already says which groups are held out. Leave hold_out unset.",
        )

    @property
    def home_groups(self) -> list[str]:
        """The groups that `train_on` names."""
        if isinstance(self.train_on, str | int):
            return [str(self.train_on)]
        return list(map(str, self.train_on or ()))
