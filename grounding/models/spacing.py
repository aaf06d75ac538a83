"""What stands before and after a word that ends a sentence, in the word's own script."""

from collections.abc import Sequence

import regex

_CHINESE_OR_JAPANESE = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}]")
_ALSO_UNSPACED = regex.compile(r"[\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}]")


def lead_of(word: str) -> str:
    """A space, unless the word starts in a script that is written without spaces."""
    return "" if _CHINESE_OR_JAPANESE.match(word) or _ALSO_UNSPACED.match(word) else " "


def full_stop(words: Sequence[str]) -> str:
    """The mark that ends a sentence after any of these words."""
    return "。" if all(map(_CHINESE_OR_JAPANESE.match, words)) else "."
