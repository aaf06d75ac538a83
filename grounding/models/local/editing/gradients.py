"""Gradients of readouts, with respect to a vector that is added to each of a name's tokens."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from grounding.errors import require
from grounding.models.edits import Gradients
from grounding.models.interface import ArrayBatch
from grounding.models.local.editing.blocks import Blocks
from grounding.models.local.engine.kernels import PackedLinear
from grounding.models.local.tokens import Tokens
from grounding.models.local.words.passes import Passes
from grounding.models.local.words.reader import WordReader
from grounding.models.local.words.spelling import Text
from grounding.runs.grouping import group_by

# A pass keeps every layer's states for the way back, so it has fewer tokens than others have.
_SHARE_OF_CHUNK = 8
# On a CPU, a backward product needs about so many rows to repay unpacking its weights. Each token
# gives one for each readout. With more tokens than the most, attention costs more than that saves.
_BACKWARD_ROWS, _FEWEST_TOKENS, _MOST_TOKENS = 864, 96, 192
_PASSES_PER_CHUNK = 4  # Each group's last pass in a chunk is only partly full.

_NOT_FINITE = "The model's gradients are not finite. Check its weights, or raise model.precision."


class _Group(NamedTuple):
    """Some readouts that share a forward pass, and their weights on the reader's words."""

    readouts: list[int]
    reader: WordReader
    weights: Tensor


class Differentiator:
    """Gives the gradients that are `asked`, of readouts of these words' scores.

    On a scale, `shares` turn the words' probabilities into its answers', as (answers, words).
    """

    def __init__(
        self,
        passes: Passes,
        blocks: Blocks,
        words: Sequence[Tokens],
        mask: int | None,
        asked: Gradients,
        shares: NDArray[np.float32] | None = None,
    ) -> None:
        self._passes, self._blocks, self._asked = passes, blocks, asked
        weights = np.array(asked.weights, np.float32)
        self._totals = torch.ones(len(words))
        if shares is not None and asked.is_mean:
            weights, self._totals = weights @ shares, torch.from_numpy(shares.sum(axis=0))
        # On a scale, an answer whose value is 0 still takes probability from the others.
        is_read = (weights != 0) | asked.is_mean

        def longer_words(readout: int) -> frozenset[Tokens | int]:
            own = [word for word, read in zip(words, is_read[readout], strict=True) if read]
            return frozenset(w[:-1] if mask is None else len(w) for w in own if len(w) > 1)

        # A longer word adds tokens, through which only the readouts that have it should go back.
        self._groups = []
        for readouts in group_by(range(len(weights)), longer_words).values():
            (columns,) = is_read[readouts].any(axis=0).nonzero()
            reader = WordReader(passes, [words[column] for column in columns], mask)
            own = torch.from_numpy(weights[np.ix_(readouts, columns)])
            self._groups.append(_Group(readouts, reader, own))
        self._groups.sort(key=lambda group: len(group.reader.places.all))

    def gradients(self, texts: Sequence[Text], chunk_tokens: int) -> Iterator[ArrayBatch]:
        """Each text's, as (readouts, layers, width)."""
        sizes = [self._pass_tokens(group, chunk_tokens) for group in self._groups]
        together = sizes[0] if len(sizes) == 1 else _PASSES_PER_CHUNK * max(sizes)
        shape = len(self._asked.weights), len(self._asked.layers), self._blocks.width
        self._passes.begin(texts)
        with self._head_at_hand():
            for chunk in self._groups[0].reader.chunks(texts, together):
                here = [texts[index] for index in chunk]
                found = np.empty((len(here), *shape), np.float32)
                for group, tokens in zip(self._groups, sizes, strict=True):
                    for part in group.reader.chunks(here, tokens):
                        gradients = self._of_one_pass(group, [here[index] for index in part])
                        found[np.ix_(part, group.readouts)] = gradients.numpy()
                require(np.isfinite(found).all(), _NOT_FINITE)
                yield dict(zip(chunk, found, strict=True))

    def _pass_tokens(self, group: _Group, chunk_tokens: int) -> int:
        tokens = max(1, chunk_tokens // _SHARE_OF_CHUNK)
        if self._passes.decoder.device.type != "cpu":
            return tokens
        return min(tokens, _MOST_TOKENS, max(_FEWEST_TOKENS, _BACKWARD_ROWS // len(group.readouts)))

    def _head_at_hand(self) -> AbstractContextManager[None]:
        """A longer word goes back through the whole output layer, in every pass."""
        layer = self._passes.decoder.output_layer
        is_needed = any(group.reader.needs_whole_head for group in self._groups)
        is_packed = isinstance(layer, PackedLinear)
        return layer.kept_unpacked() if is_needed and is_packed else nullcontext()

    def _of_one_pass(self, group: _Group, texts: Sequence[Text]) -> Tensor:
        """(texts, readouts, layers, width). No text sees another, so their sum serves them all."""
        with self._blocks.differentiating():
            shape = len(texts), self._blocks.width
            vectors = {k: torch.zeros(shape, requires_grad=True) for k in self._asked.layers}
            scores = group.reader.scores(texts, partial(self._blocks.adding, vectors))
            if self._asked.is_mean:
                scores = scores.softmax(dim=-1)
                scores = scores / (scores @ self._totals.to(scores))[:, None]
            totals = scores.sum(dim=0)

            def backward(weights: Tensor) -> Tensor:
                by_layer = torch.autograd.grad(totals, list(vectors.values()), weights)
                return torch.stack(by_layer, dim=1)

            if len(group.weights) == 1:
                return backward(group.weights[0])[:, None]
            with warnings.catch_warnings():
                # torch runs a few kernels once for each readout, with the right result.
                warnings.filterwarnings("ignore", "There is a performance drop")
                gradients: Tensor = torch.vmap(backward, out_dims=1)(group.weights)
        return gradients
