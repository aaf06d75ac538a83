"""Categories. Each level is an axis, which holds its share or an indicator of 0 and 1."""

from collections.abc import Sequence
from typing import NamedTuple

# Each level is asked about and steered by itself.
MOST_LEVELS = 32

_FLAGS = {"yes", "no", "true", "false"}


class Level(NamedTuple):
    """One level of a category.

    Attributes:
        category: The property that it is a level of.
        word: Its own word.
        words: Those of all the category's levels.
        noun: What a question calls the category.
    """

    category: str
    word: str
    words: tuple[str, ...]
    noun: str

    @property
    def has_words(self) -> bool:
        """Whether the levels say what they mean, as codes such as 2, B or yes do not."""
        are_words = (sum(map(str.isalpha, word)) > word.isascii() for word in self.words)
        return all(are_words) and not {word.casefold() for word in self.words} <= _FLAGS


def levels_of(category: str, words: Sequence[str], noun: str = "") -> dict[str, Level]:
    """A category's levels, by the names of their axes."""
    return {f"{category}: {w}": Level(category, w, tuple(words), noun or category) for w in words}
