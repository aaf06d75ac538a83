"""One real input of a run, for a reader who has never seen one."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Example:
    """The input's text, and some named facts about it, such as the answer."""

    title: str
    text: str
    facts: Sequence[tuple[str, str]] = ()
