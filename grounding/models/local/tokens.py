"""Tokenising inputs that share a long start, with the result of tokenising each in full."""

from collections.abc import Iterable, Sequence
from functools import cache
from itertools import pairwise, starmap
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from grounding.models.hub import Checkpoint

if TYPE_CHECKING:
    from transformers import PreTrainedTokenizerBase

Tokenizer: TypeAlias = "PreTrainedTokenizerBase"
Tokens = tuple[int, ...]
Memo = dict[Any, Any]

# Context that the tails repeat after the cut. A tokenizer's rule for where words end looks at
# most one word ahead, so with several words between them no tail can move the cut.
_OVERLAP_WORDS = 4


class TokenCount(NamedTuple):
    """Tokens that are read and written, their mean context, and how many of them give logits."""

    read: float
    written: float
    context: float
    predicting: float


def common_length(first: Tokens, second: Tokens) -> int:
    """How many tokens two sequences share at their start."""
    for length, (a, b) in enumerate(zip(first, second, strict=False)):
        if a != b:
            return length
    return min(len(first), len(second))


def distinct_tokens(sequences: Iterable[Tokens]) -> int:
    """The nodes of the sequences' prefix tree."""
    ordered = sorted(sequences)
    return sum(map(len, ordered)) - sum(starmap(common_length, pairwise(ordered)))


def tokenise(tokenizer: Tokenizer, texts: Sequence[str], special: bool, memo: Memo) -> list[Tokens]:
    """The tokens of each text, with or without `special` ones. Those in `memo` cost nothing."""
    known = memo.setdefault((id(tokenizer), special), {})
    unknown = [text for text in texts if text not in known]
    for start in range(0, len(unknown), 256):
        batch = unknown[start : start + 256]
        encoded = tokenizer(batch, add_special_tokens=special)["input_ids"]
        known.update(zip(batch, map(tuple, encoded), strict=True))
    return [known[text] for text in texts]


def encode_inputs(
    tokenizer: Tokenizer, prefix: str, tails: Sequence[str], special: bool, memo: Memo
) -> tuple[Tokens, list[Tokens]]:
    """The tokens that every `prefix + tail` starts with, and the rest of each, never empty."""
    if (key := (id(tokenizer), special, prefix)) not in memo:
        # Only the special tokens that open a text: one that closes it would end the prompt.
        start = start_tokens(tokenizer) if special else ()
        memo[key] = start, *_safe_cut(tokenizer, prefix, tails[0])
    start, head, cut = memo[key]
    rests = tokenise(tokenizer, [prefix[cut:] + tail for tail in tails], False, memo)
    if head:
        head = lacking_start(start, head) + head
    else:
        rests = [lacking_start(start, rest) + rest for rest in rests]
    first = min(rests)
    shared = min(common_length(first, max(rests)), min(map(len, rests)) - 1)
    return head + first[:shared], [rest[shared:] for rest in rests]


def _safe_cut(tokenizer: Tokenizer, prefix: str, tail: str) -> tuple[Tokens, int]:
    """A place in the prefix that no token can span, and the tokens before it; else the start.

    Tokens never cross the words that the tokenizer first splits its text into. So the cut is
    made where a word starts, and is then checked on one whole input.
    """
    if not tokenizer.is_fast:
        return (), 0
    whole = tokenizer(prefix + tail, add_special_tokens=False, return_offsets_mapping=True)
    tokens, words, spans = whole["input_ids"], whole.word_ids(), whole["offset_mapping"]
    starts = [
        i
        for i in range(1, len(tokens))
        if words[i] is not None and words[i] != words[i - 1] and spans[i][1] <= len(prefix)
    ]
    # Some tokenizers add a space before a text, so not every word will do.
    for i in reversed(starts[-_OVERLAP_WORDS - 8 : -_OVERLAP_WORDS]):
        cut = spans[i - 1][1]
        if cut and tokenizer.encode(prefix[cut:] + tail, add_special_tokens=False) == tokens[i:]:
            return tuple(tokens[:i]), cut
    return (), 0


def encode_endings(tokenizer: Tokenizer, context: str, endings: Sequence[str]) -> list[Tokens]:
    """Each ending's tokens as they are after `context`.

    If a token would span the join, the ending is tokenised alone, as the model would write it.
    """
    before = tokenizer.encode(context, add_special_tokens=False)
    joined = tokenizer([context + ending for ending in endings], add_special_tokens=False)
    return [
        tuple(tokens[len(before) :])
        if tokens[: len(before)] == before and len(tokens) > len(before)
        else tuple(tokenizer.encode(ending, add_special_tokens=False))
        for ending, tokens in zip(endings, joined["input_ids"], strict=True)
    ]


def lacking_start(start: Tokens, text: Tokens) -> Tokens:
    """The start tokens, unless the text has its own, as one pasted from a chat template does."""
    return () if text[: len(start)] == start else start


def start_tokens(tokenizer: Tokenizer) -> tuple[int, ...]:
    """The special tokens that it puts before a text."""
    bare, whole = tokenizer.encode("a", add_special_tokens=False), tokenizer.encode("a")
    start = next((i for i in range(len(whole)) if whole[i : i + len(bare)] == bare), 0)
    return tuple(whole[:start])


def unknown_token(tokenizer: Tokenizer) -> int | None:
    """The token for what it cannot spell. GPT-2 names its end token so, but spells any text."""
    unknown: int | None = tokenizer.unk_token_id
    return None if unknown == tokenizer.eos_token_id else unknown


def closes_texts(tokenizer: Tokenizer) -> bool:
    """Whether it puts any special token after a text, as some fine-tuned checkpoints do.

    A prompt must not get one: the model would start a new document in place of answering.
    """
    bare = tokenizer.encode("a", add_special_tokens=False)
    return len(tokenizer.encode("a")) > len(start_tokens(tokenizer)) + len(bare)


@cache
def files_close_texts(checkpoint: Checkpoint) -> bool:
    """`closes_texts` from the files alone, since a cached run must not import transformers."""
    if checkpoint.read("tokenizer_config.json").get("add_eos_token"):
        return True
    processor = checkpoint.read("tokenizer.json").get("post_processor")
    steps = processor.get("processors", [processor]) if isinstance(processor, dict) else []
    return any("sep" in step or "SpecialToken" in step.get("single", [{}])[-1] for step in steps)
