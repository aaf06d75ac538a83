"""Odd-one-out triplets and forced choices, which any setting for ratings would misread."""

import re
from collections.abc import Sequence
from itertools import combinations

from grounding.spaces.files.sheet import Sheet, Unreadable, usual_width

_ROWS, _MOST_COLUMNS, _FEWEST_ROWS = 2000, 30, 6
_CHOICE = re.compile(
    r"(.*[ _.])?(choice|chosen|selected|selection|picked|winner|odd|odd.?one.?out|best|worst)"
)
_SIDES = {"left", "right", "first", "second", "a", "b"}
_NUMBERED = re.compile(r"(.*?)[ _.]?[1-3abc]")

Cells = Sequence[str]


def refuse_choices(sheet: Sheet) -> None:
    """Refuse a table in which each row offers a few items, and one of them is picked."""
    width = usual_width(sheet.rows[:_ROWS])
    rows = [row.take(range(width)) for row in sheet.rows[:_ROWS] if len(row.cells) >= width]
    if not 3 <= width <= _MOST_COLUMNS or len(rows) <= _FEWEST_ROWS:
        return
    headings = [heading.casefold() for heading in sheet.header or rows[0]]
    columns = [[cell.casefold() for cell in cells] for cells in zip(*rows[1:], strict=True)]
    options = max(_sets_of_options(columns), key=len, default=[])
    if not options:
        return
    offered = list(zip(*(columns[place] for place in options), strict=True))
    is_picked = any(
        _CHOICE.fullmatch(headings[place]) or set(cells) <= _SIDES or _picks_from(cells, offered)
        for place, cells in enumerate(columns)
        if place not in options and len(set(cells)) > 1
    )
    # In a bare triplet, the order of the three says which was picked.
    stems = {m and m[1] for m in (_NUMBERED.fullmatch(headings[place]) for place in options)}
    is_triplet = len(options) == 3 and (
        any(_CHOICE.fullmatch(headings[place]) for place in options)
        or (width == 3 or (len(stems) == 1 and None not in stems))
    )
    if is_picked or is_triplet:
        kind = "odd-one-out triplets or forced choices" if options[2:] else "forced choices"
        places = ", ".join(str(place + 1) for place in options)
        raise Unreadable(
            f"it holds {kind} among the items in columns {places}, and those are not read yet. "
            "First turn them into a score for each name, or a similarity for each pair."
        )


def _sets_of_options(columns: Sequence[Cells]) -> list[list[int]]:
    """Columns that draw on the same items, and never show one twice in a row."""
    items = [set(cells) for cells in columns]

    def are_rivals(first: int, second: int) -> bool:
        fewest = min(len(items[first]), len(items[second]))
        if fewest < 4 or 2 * len(items[first] & items[second]) < fewest:
            return False
        return all(a != b for a, b in zip(columns[first], columns[second], strict=True))

    sets: list[list[int]] = []
    for first, second in combinations(range(len(columns)), 2):
        if are_rivals(first, second):
            more = [n for n in range(second + 1, len(columns)) if are_rivals(first, n)]
            sets.append([first, second, *(n for n in more if are_rivals(second, n))])
    # Numbers beside a column of names are its coordinates. Ids fill a table that has no names.
    has_names = any(_are_words(own) and len(own) > len(columns[0]) / 2 for own in items)
    return [own for own in sets if _are_words(items[own[0]]) or not has_names]


def _are_words(items: set[str]) -> bool:
    return 2 * sum(any(map(str.isalpha, item)) for item in items) > len(items)


def _picks_from(cells: Cells, offered: Sequence[Sequence[str]]) -> bool:
    """Whether nearly every cell repeats an option of its row, and not always the same one."""
    picks = [own.index(cell) for cell, own in zip(cells, offered, strict=True) if cell in own]
    return len(picks) >= 0.9 * len(cells) and len(set(picks)) > 1
