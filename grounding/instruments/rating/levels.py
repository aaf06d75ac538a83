"""How one level of a category is asked about. Its answers are the levels' own words."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from grounding.errors import Refused
from grounding.instruments.arrays import Floats
from grounding.instruments.rating.properties import Property
from grounding.instruments.rating.questions import Contrast, Question
from grounding.instruments.rating.scales import Scale
from grounding.spaces.levels import Level
from grounding.text.lists import first_few


@dataclass(frozen=True)
class OneLevel(Scale):
    """A category's levels as the answers. The rating is the probability of the one `word`."""

    word: str

    @cached_property
    def values(self) -> Floats:
        return np.array([answer == self.word for answer in self.answers], dtype=float)


def contrast_of(level: Level) -> Contrast:
    """Its own word against those of the other levels."""
    _require_words(level)
    others = tuple(word for word in level.words if word != level.word)
    return Contrast(others, (level.word,), are_levels=True)


def choice_of(level: Level) -> Question:
    """For a model that cannot compare words. All levels share the question, and so its answers."""
    noun = _noun(level)
    instruction = f"Give the {noun} of each. Answer with one of these alone: "
    text = f"{noun[:1].upper()}{noun[1:]} of {{name}}:"
    return Question(
        text, f"{instruction}{', '.join(level.words)}.", OneLevel(level.words, level.word)
    )


def property_of(level: Level) -> Property:
    """For a user who asks on a scale."""
    rated = f'how well "{level.word}" gives the {_noun(level)} of each'
    return Property(rated, f'Fit of "{level.word}" as the {_noun(level)}', ["not at all", "fully"])


def alike_levels(levels: Mapping[str, Level], truth: Mapping[str, Floats]) -> set[str]:
    """The levels that a sample has no case of, so long as their category has others to score."""
    alike = {axis for axis in levels if not np.ptp(truth[axis])}
    scored = {level.category for axis, level in levels.items() if axis not in alike}
    return {axis for axis in alike if levels[axis].category in scored}


def _noun(level: Level) -> str:
    return " ".join(level.noun.translate(str.maketrans("_{}", "   ")).split())


def _require_words(level: Level) -> None:
    if not level.has_words:
        raise Refused(
            f"The levels of {level.category!r} are codes ({first_few(level.words)}), and a model "
            "is asked for the levels' own words. Write them as words in the table, or give each "
            f"level its words in questions=FILE, as under '{level.category}: {level.word}'."
        )
