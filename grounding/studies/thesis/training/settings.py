"""How a network is shaped and trained. These import no torch, so a mistake shows at once."""

import math
from dataclasses import dataclass

from grounding.errors import require
from grounding.runs.ids import hashed_as
from grounding.runs.options import Option


def require_positive(option: Option, *names: str, group: str = "") -> None:
    """Check that these settings are above 0, or null. `group` is the option's key in the config."""
    for name in names:
        value, key = getattr(option, name), f"{group}.{name}" if group else name
        require(value is None or value > 0, f"{key} must be above 0.")


@hashed_as("grounding.learning.settings.Training")
@dataclass(frozen=True, kw_only=True)
class Training(Option):
    """The settings of the training loop."""

    epochs: int = 10
    batch_size: int = 128
    learning_rate: float = 0.001
    dropout: float = 0.0
    epoch_size: int | None = None  # An epoch draws at most this many of the examples.

    def __post_init__(self) -> None:
        sizes = ("epochs", "batch_size", "learning_rate", "epoch_size")
        require_positive(self, *sizes, group="training")
        require(0 <= self.dropout < 1, "training.dropout must be at least 0 and below 1.")

    def steps_per_epoch(self, examples: int) -> int:
        """The number of minibatches in one epoch over this many examples."""
        return math.ceil(min(examples, self.epoch_size or examples) / self.batch_size)


@hashed_as("grounding.learning.settings.Lstm")
@dataclass(frozen=True, kw_only=True)
class Lstm(Option):
    """An LSTM language model that the study trains from scratch."""

    units: int | None = None  # By default, as many as the thesis gave it in the study.

    def __post_init__(self) -> None:
        require_positive(self, "units", group="model")
