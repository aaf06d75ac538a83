"""Ways to divide the pairs into those to train on and those to test."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from grounding.errors import require
from grounding.runs.digests import shuffled
from grounding.runs.grouping import group_by
from grounding.runs.ids import hashed_as
from grounding.runs.options import Option
from grounding.studies.thesis.datasets.base import Phrase
from grounding.studies.thesis.datasets.lexicon import ADJECTIVE_CATEGORIES


class PhraseFold(NamedTuple):
    """The indices of the phrases that one classifier trains on and is tested on."""

    name: str
    train: Sequence[int]
    test: Sequence[int]


class Protocol(Option, ABC):
    """An option of the config group `protocol`."""

    @abstractmethod
    def divide(self, phrases: Sequence[Phrase], seed: int) -> list[PhraseFold]:
        """The folds. Each trains a classifier of its own."""

    @property
    def heading(self) -> str:
        """Its name in a table."""
        return self.title


@hashed_as("grounding.studies.metaphor.protocols.Random")
@dataclass(frozen=True, kw_only=True)
class RandomPairs(Protocol):
    """Train on `train_pairs` pairs drawn at random, and test on the others."""

    train_pairs: int = 500

    @property
    def heading(self) -> str:
        return f"{self.train_pairs} pairs"

    def divide(self, phrases: Sequence[Phrase], seed: int) -> list[PhraseFold]:
        require(
            1 <= self.train_pairs < len(phrases),
            f"protocol.train_pairs is {self.train_pairs}, but {len(phrases)} pairs have vectors, "
            "and some must be left to test. Lower it.",
        )
        order = [index for repeats in _in_random_order(phrases, seed) for index in repeats]
        train = order[: self.train_pairs]
        known = {phrases[index][:2] for index in train}
        return [PhraseFold("", train, [i for i in order if phrases[i][:2] not in known])]


@hashed_as("grounding.studies.metaphor.protocols.CrossValidation")
@dataclass(frozen=True, kw_only=True)
class CrossValidation(Protocol):
    """Deal the pairs into `folds` folds, and test on each after training on the others."""

    folds: int = 10
    flipped: bool = False  # Train on one fold, and test on the others.

    @property
    def title(self) -> str:
        return "flipped" if self.flipped else "cross_validation"

    @property
    def heading(self) -> str:
        return f"{self.folds}-fold" + (", flipped" if self.flipped else "")

    def divide(self, phrases: Sequence[Phrase], seed: int) -> list[PhraseFold]:
        require(2 <= self.folds <= len(phrases), f"protocol.folds must be 2 to {len(phrases)}.")
        groups, folds = _in_random_order(phrases, seed), []
        dealt = [(place % self.folds, i) for place, repeats in enumerate(groups) for i in repeats]
        for number in range(self.folds):
            one = [index for fold, index in dealt if fold == number]
            rest = [index for fold, index in dealt if fold != number]
            train, test = (one, rest) if self.flipped else (rest, one)
            folds.append(PhraseFold(str(number), train, test))
        return folds


@hashed_as("grounding.studies.metaphor.protocols.Disjoint")
@dataclass(frozen=True)
class Disjoint(Protocol):
    """Adjectives and nouns are each cut in halves, so training and test share neither.

    A word that is both, such as "cold", may be trained on as the one and tested as the other.
    """

    heading = "Disjoint words"

    def divide(self, phrases: Sequence[Phrase], seed: int) -> list[PhraseFold]:
        half: dict[str, int] = {}
        for words in ({p.adjective for p in phrases}, {p.noun for p in phrases}):
            half |= {word: place % 2 for place, word in enumerate(shuffled(words, seed))}
        quarters: dict[tuple[int, int], list[int]] = {(a, n): [] for a in (0, 1) for n in (0, 1)}
        for index, phrase in enumerate(phrases):
            quarters[half[phrase.adjective], half[phrase.noun]].append(index)
        return [PhraseFold(f"{a}{n}", quarters[a, n], quarters[1 - a, 1 - n]) for a, n in quarters]


@hashed_as("grounding.studies.metaphor.protocols.Category")
@dataclass(frozen=True)
class Category(Protocol):
    """Train on the adjectives of one category, and test on all the others."""

    heading = "One category"

    def divide(self, phrases: Sequence[Phrase], seed: int) -> list[PhraseFold]:
        folds = []
        for name, members in ADJECTIVE_CATEGORIES.items():
            inside = [i for i, phrase in enumerate(phrases) if phrase.adjective in members]
            outside = [i for i, phrase in enumerate(phrases) if phrase.adjective not in members]
            if inside:
                folds.append(PhraseFold(name, inside, outside))
        require(folds, "No adjective here is in one of the eight categories. Use another protocol.")
        return folds


def _in_random_order(phrases: Sequence[Phrase], seed: int) -> list[list[int]]:
    """The repeats of a pair stay together, or the test would hold what was trained on."""
    repeats = group_by(range(len(phrases)), lambda index: " ".join(phrases[index][:2]))
    return [repeats[words] for words in shuffled(repeats, seed)]
