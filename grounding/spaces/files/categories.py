"""Columns of categories, whose levels each become an indicator of 0 and 1."""

from dataclasses import dataclass
from functools import cached_property

from grounding.spaces.domain import World
from grounding.spaces.files.checks import tidy_id
from grounding.spaces.files.columns import Column
from grounding.spaces.files.sheet import BadRow, Unreadable
from grounding.spaces.files.values import (
    SPREADSHEET_ERRORS,
    is_marked_number,
    is_missing,
    read_number,
)
from grounding.spaces.levels import MOST_LEVELS, Level, levels_of
from grounding.text.lists import first_few


def holds_words(column: Column) -> bool:
    """Whether it holds text, and not numbers with units such as 3 kg."""
    return column.kind == "text" and 2 * sum(map(is_marked_number, column.cells)) < len(
        column.cells
    )


@dataclass(frozen=True)
class Category:
    """A column of categories. `names` has each row's name, and `codes` mark a gap."""

    column: Column
    names: Column
    codes: frozenset[float]

    @cached_property
    def levels(self) -> dict[str, Level]:
        """By their axes. A column that cannot be scored is refused."""
        members: dict[str, set[str]] = {}
        for cell, name in zip(self.column.cells, self.names.cells, strict=True):
            if word := self._word_of.get(cell):
                members.setdefault(word, set()).add(name)
        words = sorted(members, key=lambda word: word.zfill(20) if word.isdecimal() else word)
        if not 2 <= len(words) <= MOST_LEVELS:
            raise Unreadable(
                f"{self.column} is read as categories, and has {len(words):,} distinct values "
                f"({first_few(words, most=3)}), where 2 to {MOST_LEVELS} can be scored. "
                "Merge levels, keep some with domain.filter, or choose another column."
            )
        if alone := [repr(word) for word in words if len(members[word]) == 1]:
            raise Unreadable(
                f"in {self.column}, only one name has the level {first_few(alone, ' or ', 5)}, so "
                "it cannot be both learnt and tested. Check its spelling, merge it with another "
                "level, or keep the others with domain.filter."
            )
        return levels_of(self.column.title, words)

    def indicators(self, index: int) -> World | None:
        """Those of the row at this place, or None if it holds a code for a gap."""
        cell = self.column.cells[index]
        if word := self._word_of.get(cell):
            return self._indicators[word]
        if self._is_code(cell):
            return None
        raise BadRow(f"has no category in {self.column}")

    @cached_property
    def _indicators(self) -> dict[str, World]:
        words = [level.word for level in self.levels.values()]
        return {word: tuple(float(word == other) for other in words) for word in words}

    @cached_property
    def _word_of(self) -> dict[str, str]:
        """Each cell's level. Noun and noun are one, which is asked for in lower case."""
        tidied = {cell: tidy_id(cell) for cell in set(self.column.cells) if self._is_level(cell)}
        spelling = {word.casefold(): word for word in sorted(tidied.values())}
        return {cell: spelling[word.casefold()] for cell, word in tidied.items()}

    def _is_level(self, cell: str) -> bool:
        is_gap = is_missing(cell) and cell.casefold() != "none"  # That may well be a level.
        return not (is_gap or cell in SPREADSHEET_ERRORS or self._is_code(cell))

    def _is_code(self, cell: str) -> bool:
        return read_number(tidy_id(cell), "point") in self.codes
