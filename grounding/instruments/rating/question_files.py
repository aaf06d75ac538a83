"""The file that `questions` names, which says how each column is asked about."""

from pathlib import Path
from typing import Any

import yaml

from grounding.errors import GroundingError, require
from grounding.instruments.rating.questions import Contrast, Question, as_typed
from grounding.instruments.rating.scales import Scale

_OF_A_QUESTION = {"question": str, "instruction": str, "scale": list}
_OF_A_CONTRAST = ("low_words", "high_words", "frames")


def read_questions(
    path: Path, scale: Scale, frames: tuple[str, ...] | str | None
) -> dict[str, Question | Contrast]:
    """The file's entries by heading. `scale` and `frames` are for those that give none."""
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
    asked: dict[str, Question | Contrast] = {}
    for heading, entry in entries.items():
        require(typed.count(heading.casefold()) == 1, f"{path} gives {heading} two questions.")
        fields = entry if isinstance(entry, dict) else {"question": entry}
        try:
            is_contrast = fields.keys() & _OF_A_CONTRAST
            asked[heading] = _contrast(fields, frames) if is_contrast else _question(fields, scale)
        except GroundingError as error:
            raise GroundingError(f"In {path}, under {heading}: {error}") from None
    return asked


def _contrast(fields: dict[str, Any], frames: tuple[str, ...] | str | None) -> Contrast:
    others = fields.keys() - set(_OF_A_CONTRAST)
    require(
        not others,
        f"A contrast has low_words, high_words and optionally frames. Take out "
        f"{', '.join(sorted(others))}, or take out the words.",
    )
    for key, value in fields.items():
        texts = [value] if isinstance(value, str) else value
        require(
            isinstance(texts, list) and all(isinstance(text, str) for text in texts),
            f"{key} must be a list of texts. Put a text that holds {{name}} in quotes.",
        )
        require(
            key == "frames" or not (isinstance(value, str) and "," in value),
            f"Put the {key} in square brackets, as in [{value}].",
        )
    ends = fields.get("low_words", ()), fields.get("high_words", ())
    return Contrast.of(*ends, fields.get("frames", frames))


def _question(fields: dict[str, Any], scale: Scale) -> Question:
    require(
        "question" in fields
        and all(isinstance(value, _OF_A_QUESTION.get(key, ())) for key, value in fields.items()),
        "Give a question in quotes, or the keys low_words and high_words, or the key question with "
        "optionally instruction and scale, which is a list.",
    )
    instruction = fields.get("instruction", "")
    instruction = "" if instruction in ("null", "~") else as_typed(instruction)
    own_scale = Scale.of(fields["scale"]) if "scale" in fields else scale
    return Question(as_typed(fields["question"]), instruction, own_scale)
