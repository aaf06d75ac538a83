"""What stands before and after an answer, in its own script."""

from collections.abc import Sequence

import regex

_CHINESE_OR_JAPANESE = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}]")
_ALSO_UNSPACED = regex.compile(r"[\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}]")
# A line break, an opening bracket or quotation mark, or a script without spaces between words.
_TAKES_NO_SPACE = regex.compile(
    r"""(?:[\n\p{Ps}\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}：，。、？！」]|(?<![^\s=(])["'“‘«`*]+)\Z"""
)


def lead_after(question: str) -> str:
    """What people write between a question and its answer: a space, or nothing."""
    return "" if _TAKES_NO_SPACE.search(question) else " "


def lead_of(word: str) -> str:
    """A space, unless the word starts in a script that is written without spaces."""
    return "" if _CHINESE_OR_JAPANESE.match(word) or _ALSO_UNSPACED.match(word) else " "


def full_stop(words: Sequence[str]) -> str:
    """The mark that ends a sentence after any of these words."""
    return "。" if all(map(_CHINESE_OR_JAPANESE.match, words)) else "."
