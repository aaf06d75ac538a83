"""The words for the built-in properties, and for a user's column by its heading."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from importlib import resources

import yaml

from grounding.instruments.rating.questions import Contrast, Question
from grounding.instruments.rating.scales import Scale
from grounding.spaces.domain import Domain


@dataclass(frozen=True)
class Property:
    """An entry of `properties.yaml`, which describes its fields."""

    rated: str
    cue: str
    ends: Sequence[str]
    low_words: Sequence[str] = ()
    high_words: Sequence[str] = ()
    headings: Sequence[str] = ()

    @classmethod
    def of_heading(cls, heading: str, contrast: Contrast | None = None) -> "Property":
        """A user's column, with the words for its ends if it has any."""
        words = _in_words(heading)
        ends = ["lowest", "highest"]
        if contrast:
            ends = [", ".join(contrast.low_words), ", ".join(contrast.high_words)]
        if not words:
            return cls("each", "Rating", ends)
        cue = f"{words[:1].upper()}{words[1:]} rating"  # A heading may be a noun or an adjective.
        return cls(f'each on "{words}"', cue, ends)

    @property
    def contrast(self) -> Contrast | None:
        """Its words after the usual frames, if it has any."""
        return Contrast(tuple(self.low_words), tuple(self.high_words)) if self.low_words else None

    def on_scale(self, scale: Scale, subject: Sequence[str]) -> Question:
        """Its question for any scale. The name comes late, so that queries share the rest."""
        ends = f"{scale.answers[0]} ({self.ends[0]}) to {scale.answers[-1]} ({self.ends[1]})"
        instruction = f"Rate {self.rated}, from {ends}. Answer with the rating alone."
        names = " and ".join(f"{{{slot}}}" for slot in subject)
        return Question(f"{self.cue} of {names}:", instruction, scale)


def built_in(domain: Domain | None, axis: str) -> Property | None:
    """An axis of a built-in space, or of a subclass of one."""
    ours = [cls for cls in type(domain).__mro__ if cls.__module__.startswith("grounding.")]
    return next(filter(None, (_properties().get(cls.__name__, {}).get(axis) for cls in ours)), None)


def named_by(heading: str) -> Property | None:
    """The built-in property that a user's heading names."""
    wanted = _in_words(heading).casefold().replace("-", " ")
    every = (each for axes in _properties().values() for each in axes.values())
    return next((each for each in every if wanted in each.headings), None)


def _in_words(heading: str) -> str:
    return re.sub(r"[\s_{}]+", " ", heading).strip()


@cache
def _properties() -> Mapping[str, Mapping[str, Property]]:
    file = resources.files(__package__) / "properties.yaml"
    entries = yaml.load(file.read_bytes(), yaml.BaseLoader)  # Every value is text.
    return {cls: {a: Property(**each) for a, each in axes.items()} for cls, axes in entries.items()}
