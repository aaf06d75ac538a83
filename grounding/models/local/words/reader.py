"""From texts and words as tokens to the words' scores."""

from collections.abc import Iterator, Sequence

import torch
from torch import Tensor

from grounding.errors import require
from grounding.models.interface import ArrayBatch
from grounding.models.local.engine.interface import NOT_FINITE
from grounding.models.local.engine.prefix_tree import ROWS_ON_CPU
from grounding.models.local.tokens import Tokens
from grounding.models.local.words.head import Head
from grounding.models.local.words.passes import Passes
from grounding.models.local.words.places import Places
from grounding.models.local.words.spelling import Text


class WordReader:
    """Scores one list of words after any texts. `mask` is a masked model's token for a gap."""

    def __init__(self, passes: Passes, words: Sequence[Tokens], mask: int | None) -> None:
        self._passes, self._places = passes, Places(words, mask)
        self._head = Head(passes.decoder, self._places.tokens)

    @torch.inference_mode()
    def score(self, texts: Sequence[Text], chunk_tokens: int) -> Iterator[ArrayBatch]:
        """Each text's log-probabilities of the words, but for one constant."""
        if self._passes.decoder.device.type == "cpu":
            chunk_tokens = min(chunk_tokens, ROWS_ON_CPU)
        for indices, hidden in self._passes.run(texts, self._places, chunk_tokens):
            scores = self._scores(hidden)
            require(scores.isfinite().all(), NOT_FINITE)
            yield dict(zip(indices, scores.numpy(), strict=True))

    def _scores(self, hidden: Tensor) -> Tensor:
        """From (texts, places, width) to (texts, words)."""
        parts = []
        if self._places.first_serves_all:
            parts.append(self._head.logits(hidden[:, 0])[:, None])
            hidden = hidden[:, 1:]
        if hidden.shape[1]:
            predicted = self._head.log_probabilities(hidden.flatten(0, 1))
            parts.append(predicted.view(*hidden.shape[:2], -1))
        return self._places.totals(torch.cat(parts, dim=1))
