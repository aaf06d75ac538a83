"""Ways to get answers out of a model."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

from grounding.errors import require
from grounding.runs.options import Option, added
from grounding.text.sentences import note


class SamplingParams(NamedTuple):
    """All that a back end needs to know to generate. The defaults are greedy."""

    max_tokens: int
    answers: int = 1
    top_p: float | None = None
    temperature: float = 1.0
    beam_width: int | None = None

    def too_long(self, sizes: Mapping[str, int], is_estimate: bool = False) -> list[str]:
        """A warning about the labels whose size in tokens no answer can reach."""
        over = [label for label, size in sizes.items() if size > self.max_tokens]
        if not over:
            return []
        longest = max(over, key=sizes.__getitem__)
        return [
            note(
                "models.long_labels",
                max_tokens=self.max_tokens,
                count=len(over),
                total=len(sizes),
                longest=longest,
                needed=sizes[longest],
                is_estimate=is_estimate,
            )
        ]


class Decoding(Option):
    """How answers are found, and so which of a model's operations is used."""

    operation: ClassVar[str] = "generate"

    @property
    def sampling(self) -> SamplingParams:
        """The settings of a decoding that generates."""
        raise NotImplementedError

    @property
    def group_size(self) -> int | None:
        """How many queries are scored against each other's gold labels alone, if they are."""
        return None

    @property
    def kept_labels(self) -> int | None:
        """How many of the likeliest labels are wanted, if not all that are scored."""
        return None


@dataclass(frozen=True, kw_only=True)
class Generating(Decoding):
    """An answer ends at the end token, at a token with a newline, or after `max_tokens`."""

    max_tokens: int = 5

    def __post_init__(self) -> None:
        require(self.max_tokens >= 1, "decoding.max_tokens must be 1 or more.")


@dataclass(frozen=True, kw_only=True)
class Greedy(Generating):
    """One answer, made of the likeliest token at each step."""

    @property
    def sampling(self) -> SamplingParams:
        return SamplingParams(self.max_tokens)


@dataclass(frozen=True, kw_only=True)
class Nucleus(Generating):
    """`samples` answers, each drawn from the fewest tokens whose probability reaches `top_p`."""

    samples: int = 3
    top_p: float = 0.85
    temperature: float = 1.0

    def __post_init__(self) -> None:
        super().__post_init__()
        require(self.samples >= 1, "decoding.samples must be 1 or more.")
        require(0 < self.top_p <= 1, "decoding.top_p must be above 0 and at most 1.")
        require(self.temperature > 0, "decoding.temperature must be above 0. Use decoding=greedy.")

    @property
    def sampling(self) -> SamplingParams:
        return SamplingParams(self.max_tokens, self.samples, self.top_p, self.temperature)


@dataclass(frozen=True, kw_only=True)
class Beam(Generating):
    """The likeliest distinct `answers` that a beam of this `width` finds."""

    answers: int = 3
    width: int = 8

    def __post_init__(self) -> None:
        super().__post_init__()
        require(1 <= self.answers <= self.width, "decoding.answers must be 1 to decoding.width.")

    @property
    def sampling(self) -> SamplingParams:
        return SamplingParams(self.max_tokens, self.answers, beam_width=self.width)


@dataclass(frozen=True, kw_only=True)
class Ranked(Decoding):
    """Every label is scored in full, with no normalisation for its length.

    With `top`, only that many are kept, which spares a local model most of the work.
    """

    top: int | None = added(None)

    operation = "score"

    def __post_init__(self) -> None:
        require(self.top is None or self.top >= 1, "decoding.top must be 1 or more, or null.")

    @property
    def kept_labels(self) -> int | None:
        return self.top


@dataclass(frozen=True, kw_only=True)
class Pairs(Ranked):
    """Each query is scored against the gold labels of its `group`, as pair accuracy needs."""

    group: int = 8

    def __post_init__(self) -> None:
        require(self.group >= 2, "decoding.group must be 2 or more.")
        require(self.top is None, "decoding=pairs needs every score of a group, so it has no top.")

    @property
    def group_size(self) -> int:
        return self.group


@dataclass(frozen=True, kw_only=True)
class Weighted(Decoding):
    """Each of a scale's answers gets the probability that a reply opens with it, in any spelling.

    Attributes:
        lead: What a base model writes between the question and its answer.
        max_tokens: The room for an API's reply, in which its answer is looked for.
    """

    lead: str = " "
    max_tokens: int = 5

    operation = "score"

    @property
    def sampling(self) -> SamplingParams:
        # At another temperature, some servers would scale the probabilities that they list.
        return SamplingParams(self.max_tokens, top_p=1.0)


@dataclass(frozen=True)
class NextWord(Decoding):
    """Each label is scored as the word that ends a plain text, for contrasts between them."""

    operation = "score_words"
