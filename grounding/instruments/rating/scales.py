"""The answers that a question allows, and the rating that their probabilities give."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from grounding.errors import require
from grounding.instruments.arrays import Floats, Indices

LEAST_ON_SCALE = 0.01  # With less probability on its answers, a question is not being answered.

_MOST_ANSWERS = 101
_NUMBER = re.compile(r"[-+]?\d+(\.\d+)?")


@dataclass(frozen=True)
class Scale:
    """Answers from low to high. Rising numbers count as themselves, and others as 1, 2, …"""

    answers: tuple[str, ...]

    @classmethod
    def of(cls, answers: Sequence[object]) -> "Scale":
        """The scale that a user gave."""
        texts = tuple(str(answer).strip() for answer in answers)
        require(
            2 <= len(texts) <= _MOST_ANSWERS and all(texts),
            f"scale must list 2 to {_MOST_ANSWERS} answers from low to high, none of them empty, "
            "as in scale=[1,2,3,4,5] or scale=[bad,good].",
        )
        require(
            len({text.casefold() for text in texts}) == len(texts),
            f"scale is [{','.join(texts)}], which holds an answer twice.",
        )
        return cls(texts)

    @property
    def is_numbered(self) -> bool:
        """Whether its answers are numbers, and no words."""
        return all(map(_NUMBER.fullmatch, self.answers))

    @cached_property
    def values(self) -> Floats:
        """What each answer counts as."""
        if self.is_numbered:
            numbers = np.array(self.answers, dtype=float)
            if (np.diff(numbers) > 0).all():
                return numbers
        return np.arange(1.0, len(self.answers) + 1)

    def rating(self, probabilities: Floats) -> Floats:
        """The answers' mean, weighted by (..., answers). It is NaN where all weights are 0."""
        with np.errstate(invalid="ignore"):
            mean: Floats = probabilities @ self.values / probabilities.sum(axis=-1)
        return mean

    def likeliest(self, probabilities: Floats) -> Floats:
        """The value of the likeliest answer alone, or NaN in the same places."""
        has_answer = probabilities.sum(axis=-1) > 0
        return np.where(has_answer, self.values[probabilities.argmax(axis=-1)], np.nan)

    def deviation(self, probabilities: Floats) -> Floats:
        """The answers' standard deviation about the rating."""
        squares = np.square(self.values - self.rating(probabilities)[..., None])
        with np.errstate(invalid="ignore"):
            variance = (probabilities * squares).sum(axis=-1) / probabilities.sum(axis=-1)
        return np.asarray(np.sqrt(variance))

    def nearest(self, truth: Floats) -> Indices:
        """Each value's answer, once the lowest and the highest value are put at the two ends."""
        stretched = np.interp(truth, [truth.min(), truth.max()], self.values[[0, -1]])
        return np.searchsorted((self.values[:-1] + self.values[1:]) / 2, stretched)
