"""The places in and before a text's gap at which the tokens of some words are predicted."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from grounding.models.local.tokens import Tokens


class Place(NamedTuple):
    """What fills the gap, and the token whose state predicts, counted from the gap's start."""

    filling: Tokens
    offset: int


class Places:
    """A causal model predicts each token of a word from the one before it.

    A masked model gets a mask for each of the word's tokens, and predicts them all in one pass.

    Attributes:
        all: The distinct places. Words share them wherever they can.
        fillings: The distinct fillings, in order.
        tokens: The distinct tokens of the words.
        serving_all: How many of the first places give every word exactly one of its tokens. Their
            normalisers are the same for all words, so no difference needs them.
    """

    def __init__(self, words: Sequence[Tokens], mask: int | None) -> None:
        routes = _in_turn(words) if mask is None else _under_masks(words, mask)
        self.all = list(dict.fromkeys(place for route in routes for place in route))
        self.fillings = sorted({place.filling for place in self.all})
        self.tokens = tuple(sorted({token for word in words for token in word}))
        self.serving_all = sum(len(set(step)) == 1 for step in zip(*routes, strict=False))
        row_of = {place: row for row, place in enumerate(self.all)}
        column_of = {token: column for column, token in enumerate(self.tokens)}
        steps = [
            (owner, row_of[place], column_of[token])
            for owner, (route, word) in enumerate(zip(routes, words, strict=True))
            for place, token in zip(route, word, strict=True)
        ]
        self._owners, self._rows, self._columns = torch.tensor(steps).T
        self._words = len(words)

    def totals(self, predicted: Tensor) -> Tensor:
        """From (texts, places, tokens) to each word's sum, as (texts, words) on the CPU."""
        steps = predicted.cpu()[:, self._rows, self._columns]
        return steps.new_zeros(len(steps), self._words).index_add(1, self._owners, steps)


def _in_turn(words: Sequence[Tokens]) -> list[list[Place]]:
    # A last token is never read, and a start needs no filling of its own if a longer one holds it.
    holder = {
        word[:size]: word[:-1] for word in sorted(words, key=len) for size in range(len(word))
    }
    return [[Place(holder[word[:size]], size - 1) for size in range(len(word))] for word in words]


def _under_masks(words: Sequence[Tokens], mask: int) -> list[list[Place]]:
    return [[Place((mask,) * len(word), offset) for offset in range(len(word))] for word in words]
