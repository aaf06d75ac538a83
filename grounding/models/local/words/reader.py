"""From texts and words as tokens to the words' scores."""

from collections.abc import Iterator, Sequence
from contextlib import nullcontext

import torch
from torch import Tensor

from grounding.errors import require
from grounding.models.interface import ArrayBatch
from grounding.models.local.engine.interface import NOT_FINITE
from grounding.models.local.engine.prefix_tree import ROWS_ON_CPU
from grounding.models.local.tokens import Tokens
from grounding.models.local.words.head import Head
from grounding.models.local.words.passes import Hooks, Passes
from grounding.models.local.words.places import Places
from grounding.models.local.words.spelling import Text


class WordReader:
    """Gives one list of words their log-probabilities after any texts.

    Unless they are to be `normalised`, a text's may all be off by one constant. `mask` is a masked
    model's token for a gap.
    """

    def __init__(
        self, passes: Passes, words: Sequence[Tokens], mask: int | None, normalised: bool = False
    ) -> None:
        self.passes, self.places = passes, Places(words, mask)
        self._head = Head(passes.decoder, self.places.tokens)
        self._unnormalised = 0 if normalised else self.places.serving_all

    @property
    def needs_whole_head(self) -> bool:
        """Whether some word's score takes the logits of the whole vocabulary."""
        return self._unnormalised < len(self.places.all)

    @torch.no_grad()
    def score(self, texts: Sequence[Text], tokens: int) -> Iterator[ArrayBatch]:
        """Each text's scores, from about so many tokens at a time."""
        self.passes.begin(texts)
        for indices in self.chunks(texts, tokens):
            scores = self.scores([texts[index] for index in indices])
            yield dict(zip(indices, scores.numpy(), strict=True))

    def chunks(self, texts: Sequence[Text], tokens: int) -> Iterator[list[int]]:
        """The indices of the texts that `scores` takes together."""
        if self.passes.decoder.device.type == "cpu":
            tokens = min(tokens, ROWS_ON_CPU)
        return self.passes.chunks(texts, self.places, tokens)

    def scores(self, texts: Sequence[Text], hooks: Hooks = nullcontext) -> Tensor:
        """One chunk's, as (texts, words) on the CPU."""
        hidden, cut = self.passes.states(texts, self.places, hooks), self._unnormalised
        parts = (
            (hidden[:, :cut], self._head.logits),
            (hidden[:, cut:], self._head.log_probabilities),
        )
        predicted = [
            predict(states.flatten(0, 1)).view(*states.shape[:2], -1)
            for states, predict in parts
            if states.shape[1]
        ]
        scores = self.places.totals(torch.cat(predicted, dim=1))
        require(scores.isfinite().all(), NOT_FINITE)
        return scores
