"""How a rating is asked for: built-in questions, plain ones made from a heading, and a user's."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache
from importlib import resources
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from grounding.errors import GroundingError, require
from grounding.instruments.rating.scales import Scale
from grounding.spaces.domain import Domain
from grounding.text.sentences import note

SLOT = re.compile(r"\{(\w[^{}\n]*)\}")  # Any other brace is plain text.

_FILE_KEYS = ("question", "instruction", "scale")


@dataclass(frozen=True)
class Question:
    """One wording.

    Attributes:
        text: All up to the answer, with slots such as `{name}`.
        instruction: What stands before the examples, if anything.
        has_examples: Whether it is asked after examples, if the run has any.
    """

    text: str
    instruction: str
    scale: Scale
    has_examples: bool = True

    @property
    def slots(self) -> list[str]:
        """The names in its braces."""
        return SLOT.findall(self.text)

    def about(self, axis: str) -> "Question":
        """With an axis's name in place of `{axis}`."""
        text, instruction = (s.replace("{axis}", axis) for s in (self.text, self.instruction))
        return replace(self, text=text, instruction=instruction)


class Property(NamedTuple):
    """A row of `questions.yaml`."""

    rated: str
    cue: str
    low: str
    high: str
    low_word: str = ""
    high_word: str = ""

    def on_scale(self, scale: Scale, subject: str) -> Question:
        """Its question for any scale. The name comes late, so that queries share the rest."""
        ends = f"{scale.answers[0]} ({self.low}) to {scale.answers[-1]} ({self.high})"
        instruction = f"Rate {self.rated}, from {ends}. Answer with the rating alone."
        return Question(f"{self.cue} of {subject}:", instruction, scale)

    def between_words(self, subject: str, verb: str) -> Question:
        """Its second question, which needs neither numbers nor examples."""
        words = self.low_word, self.high_word
        text = f"If I must choose between {' and '.join(words)}, I would say that {subject} {verb}"
        return Question(text, "Finish the sentence with one word.", Scale(words), False)


def built_in(domain: Domain | None, axis: str) -> Property | None:
    """The words for an axis of a built-in space, or of a subclass of one."""
    ours = [cls for cls in type(domain).__mro__ if cls.__module__.startswith("grounding.")]
    rows = (_properties().get(cls.__name__, {}).get(axis) for cls in ours)
    return next((Property(*row) for row in rows if row), None)


def on_questions(domain: Domain | None, questions: Mapping[str, Question]) -> list[str]:
    """Notes that quote each axis's question, but for the many built-in ones of a set of norms."""
    return [
        note(
            "ratings.notes.question",
            axis=axis,
            instruction=question.instruction,
            text=question.text,
        )
        for axis, question in questions.items()
        if len(questions) == 1 or not built_in(domain, axis)
    ]


def from_heading(heading: str, scale: Scale) -> Question:
    """A plain question about a user's column."""
    words = re.sub(r"[\s_{}]+", " ", heading).strip()
    cue = f"{words[:1].upper()}{words[1:]} rating"  # A heading may be a noun or an adjective.
    return Property(f'each on "{words}"', cue, "lowest", "highest").on_scale(scale, "{name}")


def as_typed(text: str | None) -> str:
    """A shell has no easy line break, so \\n is one. The answer brings its own leading space."""
    return (text or "").replace("\\n", "\n").rstrip(" ")


def read_questions(path: Path, scale: Scale) -> dict[str, Question]:
    """The file that `questions` names, by heading. `scale` is the default."""
    require(path.is_file(), f"There is no file {path}. Check questions.")
    data = path.read_bytes()
    try:
        # This loader leaves every value as text, so that a scale of [no, yes] stays words.
        entries = yaml.load(data, yaml.BaseLoader)
    except yaml.YAMLError as error:
        raise GroundingError(
            f"{path} must be YAML in UTF-8, with each question in quotes. It has a fault:\n{error}"
        ) from None
    require(isinstance(entries, dict), f"{path} must give a question under each column's heading.")
    (document,) = yaml.compose_all(data)  # Loading keeps one of a repeated key.
    typed = [key.value.casefold() for key, _ in document.value]
    for heading in entries:
        require(typed.count(heading.casefold()) == 1, f"{path} gives {heading} two questions.")
    return {
        heading: _from_entry(entry, f"In {path}, {heading}", scale)
        for heading, entry in entries.items()
    }


def _from_entry(entry: object, where: str, scale: Scale) -> Question:
    fields: dict[str, Any] = entry if isinstance(entry, dict) else {"question": entry}
    text, instruction = fields.get("question"), fields.get("instruction", "")
    answers = fields.get("scale", list(scale.answers))
    require(
        set(fields) <= set(_FILE_KEYS)
        and isinstance(text, str)
        and isinstance(instruction, str)
        and isinstance(answers, list),
        f"{where} must be a question in quotes, or have these keys: question, and optionally "
        "instruction and scale, which is a list.",
    )
    is_null = instruction in ("null", "~")
    return Question(as_typed(text), "" if is_null else as_typed(instruction), Scale.of(answers))


@cache
def _properties() -> Mapping[str, Mapping[str, list[str]]]:
    file = resources.files(__package__) / "questions.yaml"
    properties: Mapping[str, Mapping[str, list[str]]] = yaml.safe_load(file.read_bytes())
    return properties
