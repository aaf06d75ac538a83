"""A request's texts and words as tokens. Nothing here needs the model's weights."""

from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from grounding.errors import require
from grounding.models.decoding import Weighted
from grounding.models.interface import Lengths, Request
from grounding.models.local.fitness import check_token_ids, check_words_differ
from grounding.models.local.pretrained import Pretrained
from grounding.models.local.tokens import (
    TokenCount,
    Tokenizer,
    Tokens,
    common_length,
    distinct_tokens,
    encode_endings,
    lacking_start,
    start_tokens,
    tokenise,
)
from grounding.models.spacing import full_stop, lead_of

# A word is spelt as it is inside a text. Tokenizers seldom join a digit to what follows it.
CONTEXT = "1"


class Text(NamedTuple):
    """The tokens on each side of the gap that a word fills. A causal model has none after it.

    `name` has the places of a name's tokens in `before`, if its state may be changed.
    """

    before: Tokens
    after: Tokens = ()
    name: range | None = None

    @property
    def shareable(self) -> int:
        """How many of its first tokens have states that other texts may use too."""
        return self.name.start if self.name else len(self.before)


class Spelt(NamedTuple):
    """A request's texts and words. `mask` is a masked model's token for a gap.

    If the words spell a scale's answers, `shares` are those of its `SpeltScale`.
    """

    texts: Sequence[Text]
    words: Sequence[Tokens]
    mask: int | None
    shares: NDArray[np.float32] | None = None


def spell_words(model: Pretrained, request: Request) -> list[Tokens]:
    """Refuses words that the model could not tell apart."""
    spaced = [_lead(request, word) + word for word in request.labels]
    words = encode_endings(model.tokenizer, CONTEXT, spaced)
    check_words_differ(model, dict(zip(request.labels, words, strict=True)))
    return words


def spell_texts(
    model: Pretrained, request: Request, queries: Sequence[str], is_masked: bool
) -> list[Text]:
    """Each query's whole input, with the place of its name if the request gives one."""
    tokenizer, closing = model.tokenizer, request.suffix
    if is_masked:
        require(tokenizer.mask_token, f"The tokenizer of {model.name} has no mask token.")
        lead = max(_lead(request, word) for word in request.labels)
        closing += lead + tokenizer.mask_token + full_stop(request.labels)
    # A masked model gets all of its special tokens, and a chat template writes its own.
    start = () if is_masked or request.form == "chat" else start_tokens(tokenizer)
    wholes = [request.prefix + request.as_read(query) + closing for query in queries]
    spelt = tokenise(tokenizer, wholes, is_masked, request.memo)
    texts = [Text(lacking_start(start, each) + each) for each in spelt]
    require(all(t.before for t in texts), f"The tokenizer of {model.name} keeps nothing of a text.")
    if request.names:
        for index, (query, whole) in enumerate(zip(queries, wholes, strict=True)):
            offset = len(request.prefix) - query.index(request.as_read(query))
            first, last = (offset + end for end in request.names[query])
            inside = _tokens_between(tokenizer, whole, first, last, is_masked)
            added = len(texts[index].before) - len(spelt[index])
            name = range(added + inside[0], added + inside[-1] + 1)
            texts[index] = texts[index]._replace(name=name)
    return [_cut_at_last(tokenizer.mask_token_id, text) for text in texts] if is_masked else texts


def shared_start(texts: Sequence[Text]) -> Tokens:
    """The tokens that all the texts start with, short of any name and of any last token."""
    starts = [text.before for text in texts]
    limit = min(min(text.shareable, len(text.before) - 1) for text in texts)
    return starts[0][: min(limit, common_length(min(starts), max(starts)))]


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
        shared = distinct_tokens(text.before[: text.shareable] for text in spelt.texts)
        own = sum(len(text.before) - text.shareable for text in spelt.texts)
        return TokenCount(shared + own + stems, 0, length, stems)
    sizes = set(map(len, spelt.words))
    predicting = 0 if len(sizes) == 1 else texts * sum(sizes)
    return TokenCount(texts * sum(length + size for size in sizes), 0, length, predicting)


def _lead(request: Request, word: str) -> str:
    return request.decoding.lead if isinstance(request.decoding, Weighted) else lead_of(word)


def _tokens_between(
    tokenizer: Tokenizer, text: str, first: int, last: int, special: bool
) -> list[int]:
    """The places of the tokens that hold any of the characters from `first` up to `last`."""
    encoded = tokenizer(text, add_special_tokens=special, return_offsets_mapping=True)
    offsets = enumerate(encoded["offset_mapping"])
    inside = [place for place, (begin, end) in offsets if begin < last and end > first]
    require(inside, f"The tokenizer keeps nothing of the name {text[first:last]!r}.")
    return inside


def _cut_at_last(mask: int, text: Text) -> Text:
    tokens = text.before
    place = len(tokens) - 1 - tokens[::-1].index(mask)
    return text._replace(before=tokens[:place], after=tokens[place + 1 :])
