"""A request's texts and words as tokens. Nothing here needs the model's weights."""

from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from grounding.errors import require
from grounding.models.interface import Lengths, Request
from grounding.models.local.fitness import check_token_ids, check_words_differ
from grounding.models.local.pretrained import Pretrained
from grounding.models.local.tokens import (
    TokenCount,
    Tokens,
    distinct_tokens,
    encode_endings,
    start_tokens,
    tokenise,
)
from grounding.models.spacing import full_stop, lead_of

# A word is spelt as it is inside a text. Tokenizers seldom join a digit to what follows it.
_CONTEXT = "1"


class Text(NamedTuple):
    """The tokens on each side of the gap that a word fills. A causal model has none after it."""

    before: Tokens
    after: Tokens = ()


class Spelt(NamedTuple):
    """A request's texts and words. `mask` is a masked model's token for a gap."""

    texts: Sequence[Text]
    words: Sequence[Tokens]
    mask: int | None


def spell(model: Pretrained, request: Request, is_masked: bool) -> Spelt:
    """Refuses words that the model could not tell apart."""
    tokenizer = model.tokenizer
    spaced = [lead_of(word) + word for word in request.labels]
    words = encode_endings(tokenizer, _CONTEXT, spaced)
    check_words_differ(model, dict(zip(request.labels, words, strict=True)))
    if not is_masked:
        start = start_tokens(tokenizer)
        encoded = tokenise(tokenizer, request.queries, False, request.memo)
        require(start or all(encoded), f"The tokenizer of {model.name} keeps nothing of a text.")
        return Spelt([Text(start + tokens) for tokens in encoded], words, None)
    require(tokenizer.mask_token, f"The tokenizer of {model.name} has no mask token.")
    gap = max(map(lead_of, request.labels)) + tokenizer.mask_token + full_stop(request.labels)
    encoded = tokenise(tokenizer, [query + gap for query in request.queries], True, request.memo)
    mask = tokenizer.mask_token_id
    return Spelt([_around_last(mask, tokens) for tokens in encoded], words, mask)


def measure(model: Pretrained, spelt: Spelt) -> Lengths:
    """The size of the texts, and the room that the longest word needs."""
    wholes = [text.before + text.after for text in spelt.texts]
    check_token_ids(model, [*wholes, *spelt.words])
    window = model.window
    if spelt.mask is not None:  # RoBERTa's config counts two positions that no token can have.
        window = min(window or 10**9, model.tokenizer.model_max_length)
    return Lengths(list(map(len, wholes)), 0, max(map(len, spelt.words)), window)


def count_tokens(spelt: Spelt) -> TokenCount:
    """A causal model reads each distinct token once, and a masked one each text for each size."""
    texts = len(spelt.texts)
    length = fmean(len(text.before) + len(text.after) for text in spelt.texts)
    if spelt.mask is None:
        stems = texts * distinct_tokens(word[:-1] for word in spelt.words)
        read = distinct_tokens(text.before for text in spelt.texts) + stems
        return TokenCount(read, 0, length, stems)
    sizes = set(map(len, spelt.words))
    predicting = 0 if sizes == {1} else texts * sum(sizes)
    return TokenCount(texts * sum(length + size for size in sizes), 0, length, predicting)


def _around_last(mask: int, tokens: Tokens) -> Text:
    place = len(tokens) - 1 - tokens[::-1].index(mask)
    return Text(tokens[:place], tokens[place + 1 :])
