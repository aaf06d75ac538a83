"""Notes that say how each axis was asked about."""

from collections.abc import Iterator, Mapping

from grounding.instruments.rating.angles import angles
from grounding.instruments.rating.answers import Asked
from grounding.instruments.rating.contrasts import FramedRows
from grounding.instruments.rating.properties import built_in
from grounding.spaces.domain import Domain
from grounding.text.sentences import note


def on_wording(domain: Domain | None, by_axis: Mapping[str, Asked]) -> Iterator[str]:
    """Each axis's words or question, but for the many built-in ones of a set of norms."""
    for axis, reason in angles(domain).items():
        yield note(reason, axis=axis)
    categories = set()
    for axis, asked in by_axis.items():
        is_quoted = len(by_axis) == 1 or not built_in(domain, axis)
        if level := domain and domain.level_of.get(axis):  # The first stands for the others.
            is_quoted = level.category not in categories
            categories.add(level.category)
        if isinstance(asked, FramedRows):
            if is_quoted:
                yield note("ratings.notes.contrast", axis=axis, **vars(asked.contrast))
            continue
        question, shown = asked.question, len(asked.prompts[0].examples)
        if is_quoted:
            words = {"instruction": question.instruction, "text": question.text}
            yield note("ratings.notes.question", axis=axis, **words)
        if len(values := question.scale.values) == 2 and values[1] - values[0] > 1:
            yield note("ratings.notes.two_answers")
        if domain and shown < question.examples:
            yield note("ratings.notes.few_examples", shown=shown)
