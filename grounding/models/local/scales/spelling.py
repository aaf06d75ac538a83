"""A scale's answers as tokens. Nothing here needs the model's weights."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from grounding.models.local.fitness import check_words_differ
from grounding.models.local.pretrained import Pretrained
from grounding.models.local.tokens import Tokens, encode_endings, tokenise, unknown_token
from grounding.models.scales.answers import ScaleAnswers

_TOKENS_AROUND = 3  # Room for a mark before an answer, and to see whether it runs on.


class SpeltScale(NamedTuple):
    """Some fixed spellings, by which edits and gradients read a scale.

    Attributes:
        texts: The tokens of each spelling, and of each longer text that starts with one.
        shares: (answers, texts). An answer's probability is its texts', weighted by these: 1 for
            its own spellings, and -1 for what runs on from one, as 10 may from 1.
    """

    scale: ScaleAnswers
    texts: dict[Tokens, str]
    shares: NDArray[np.float32]

    @property
    def room(self) -> int:
        """The most tokens that a reply is followed for."""
        return max(map(len, self.texts)) + _TOKENS_AROUND


def spell_scale(
    model: Pretrained, scale: ScaleAnswers, context: str, lead: str, is_masked: bool
) -> SpeltScale:
    """The spellings after `context`. Refuses answers that the model could not tell apart."""
    tokenizer = model.tokenizer

    def encode(texts: list[str]) -> dict[Tokens, str]:
        if model.architecture.is_encoder_decoder:  # Its answer is a text of its own.
            spelt = tokenise(tokenizer, [text.lstrip(" ") for text in texts], False, {})
        else:
            spelt = encode_endings(tokenizer, context, texts)
        return dict(zip(spelt, texts, strict=True))

    usual = {answer: next(iter(encode([lead + answer]))) for answer in scale.answers}
    check_words_differ(model, usual)
    texts = {tokens: lead + answer for answer, tokens in usual.items()}
    for answer in scale.answers:
        own = [s for s in scale.spellings(answer, lead) if not is_masked or s == lead + s.strip()]
        for tokens, text in encode(own).items():
            if tokens and unknown_token(tokenizer) not in tokens:
                texts.setdefault(tokens, text)
    # A mask is followed by a full stop, so nothing runs on from it.
    for text in () if is_masked else list(texts.values()):
        answer = scale.given_by(text) or ""
        for longer in set(scale.longer_than(answer)).difference(scale.answers):
            for tokens, whole in encode([text + longer[len(answer) :]]).items():
                if _start_of(tokens, texts):
                    texts.setdefault(tokens, whole)
    shares = np.zeros((len(scale.answers), len(texts)), np.float32)
    for column, (tokens, text) in enumerate(texts.items()):
        for sign, said in ((1, text), (-1, "" if is_masked else _start_of(tokens, texts))):
            if given := scale.given_by(said):
                shares[scale.answers.index(given), column] += sign
    return SpeltScale(scale, texts, shares)


def _start_of(tokens: Tokens, texts: dict[Tokens, str]) -> str:
    """The longest other text that these tokens start with, or "" if there is none."""
    starts = (tokens[:length] for length in reversed(range(len(tokens))))
    return next((texts[start] for start in starts if start in texts), "")
