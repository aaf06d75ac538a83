"""A question or a frame, filled in for any row."""

from collections.abc import Sequence
from typing import NamedTuple

from grounding.errors import require
from grounding.instruments.rating.questions import SLOT
from grounding.instruments.rating.stimuli import Stimuli


class Query(NamedTuple):
    """A text about one row. `text[start:end]` is its name, or the later name of a pair."""

    text: str
    start: int
    end: int


class Form:
    """A text with slots. `setting` is what a message calls it, and `axis` is what it asks for."""

    def __init__(
        self, text: str, stimuli: Stimuli, axis: str = "", setting: str = "question"
    ) -> None:
        self.text, self.stimuli, slots = text, stimuli, SLOT.findall(text)
        needed = " and ".join(f"{{{slot}}}" for slot in stimuli.slots)
        require(
            set(stimuli.slots) <= set(slots),
            f"The {setting} {text!r} must hold {needed}, for what is rated.",
        )
        self.columns = [slot for slot in slots if slot not in stimuli.slots]
        require(
            axis not in stimuli.truth or axis.casefold() not in map(str.casefold, self.columns),
            f"The {setting} names the column {axis!r}, and so gives its own answer away.",
        )
        self._cells = {column: stimuli.columns.text(column, setting) for column in self.columns}

    def fits(self, row: int) -> bool:
        """Whether the row has something in each column that the text names."""
        return all(cells[row] for cells in self._cells.values())

    def queries(self, row: int) -> list[Query]:
        """The text about a row. A pair is asked in both orders."""
        names = self.stimuli.names[row]
        return [self._fill(row, order) for order in dict.fromkeys([names, names[::-1]])]

    def _fill(self, row: int, names: Sequence[str]) -> Query:
        named = dict(zip(self.stimuli.slots, names, strict=True))
        text, *rest = SLOT.split(self.text)
        start = end = 0
        for slot, after in zip(rest[::2], rest[1::2], strict=True):
            if slot in named:
                start, end = len(text), len(text) + len(named[slot])
            text += (named.get(slot) or self._cells[slot][row]) + after
        return Query(text, start, end)
