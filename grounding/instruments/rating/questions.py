"""The two ways to ask for a rating: a contrast of words, and a question with a scale of answers."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from grounding.errors import require
from grounding.instruments.rating.scales import Scale

SLOT = re.compile(r"\{(\w[^{}\n]*)\}")  # Any other brace is plain text.

# They say nothing of any property. A change here changes results.
FRAMES = (
    "I think that {name} is very",
    "People describe {name} as",
    "Most people would say that {name} is",
    "In general, {name} is something that is",
    "Everyone knows that {name} is",
)


@dataclass(frozen=True)
class Contrast:
    """A rating as the mean log-probability of the high words less that of the low, after frames.

    With `are_levels`, the words are a category's levels, and so could not have been others.
    """

    low_words: tuple[str, ...]
    high_words: tuple[str, ...]
    frames: tuple[str, ...] = FRAMES
    are_levels: bool = False

    @classmethod
    def of(
        cls, low: Sequence[object], high: Sequence[object], frames: Sequence[str] | None = None
    ) -> "Contrast":
        """The contrast that a user gave. One word or frame by itself is a list of one."""
        low_words, high_words = (tuple(str(w).strip() for w in _listed(end)) for end in (low, high))
        require(
            low_words and high_words and all((*low_words, *high_words)),
            "Give both low_words and high_words, with no empty word, as in "
            "low_words=[bad,unpleasant,awful] high_words=[good,pleasant,wonderful].",
        )
        low_forms = {word.casefold() for word in low_words}
        for word, count in Counter(word.casefold() for word in (*low_words, *high_words)).items():
            is_at_both = word in low_forms and word in map(str.casefold, high_words)
            require(not is_at_both, f"{word!r} is in low_words and in high_words. Keep it in one.")
            require(count == 1, f"{word!r} is given twice for one end. Give it once.")
        return cls(low_words, high_words).in_frames(frames)

    def in_frames(self, frames: Sequence[str] | None) -> "Contrast":
        """The same words after a user's frames, if there are any."""
        if frames is None:
            return self
        typed = tuple(dict.fromkeys(as_typed(str(frame)) for frame in _listed(frames)))
        require(typed, "frames must hold a sentence or more, such as 'I think that {name} is'.")
        return replace(self, frames=typed)

    @property
    def words(self) -> tuple[str, ...]:
        """The low ones, and then the high ones."""
        return (*self.low_words, *self.high_words)

    @property
    def weights(self) -> dict[str, float]:
        """What each word's log-probability counts for in the rating."""
        low = dict.fromkeys(self.low_words, -1 / len(self.low_words))
        return low | dict.fromkeys(self.high_words, 1 / len(self.high_words))


@dataclass(frozen=True)
class Question:
    """A question that is answered on a scale.

    Attributes:
        text: All up to the answer, with slots such as `{name}`.
        instruction: What stands before the examples, if anything.
        examples: How many examples it is asked after.
    """

    text: str
    instruction: str
    scale: Scale
    examples: int = 0

    def about(self, axis: str) -> "Question":
        """With an axis's name in place of `{axis}`."""
        text, instruction = (s.replace("{axis}", axis) for s in (self.text, self.instruction))
        return replace(self, text=text, instruction=instruction)

    def unnamed(self, subject: Sequence[str]) -> "Question":
        """The control, which says nothing of the property. `subject` has the names' slots.

        Words on a scale would name the property, so numbers stand for them.
        """
        scale = self.scale
        if not scale.is_numbered:
            scale = Scale.of(range(1, len(scale.answers) + 1))
        names = " and ".join(f"{{{slot}}}" for slot in subject)
        context = ", ".join(f"{{{s}}}" for s in SLOT.findall(self.text) if s not in subject)
        ends = f"{scale.answers[0]} to {scale.answers[-1]}"
        instruction = f"Give each its code, from {ends}. Answer with the code alone."
        text = f"Code of {names} ({context}):" if context else f"Code of {names}:"
        return Question(text, instruction if self.instruction else "", scale, self.examples)


def as_typed(text: str | None) -> str:
    """A shell has no easy line break, so \\n is one. The answer brings its own leading space."""
    return (text or "").replace("\\n", "\n").rstrip(" ")


def _listed(given: Sequence[object]) -> Sequence[object]:
    return [given] if isinstance(given, str) else given
