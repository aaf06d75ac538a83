"""A sheet's columns, and the settings that name them."""

import itertools
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar, cast

from grounding.spaces.files.header import counts_up
from grounding.spaces.files.sheet import Row, Sheet, Unreadable, used_width, usual_width
from grounding.spaces.files.values import (
    Kind,
    is_missing,
    kind_of,
    looks_like_bare_hex,
    read_colour,
    read_vector,
)
from grounding.text.lists import first_few

# A heading, or a column's number from 1.
ColumnName = str | int
Name = TypeVar("Name", bound=ColumnName)


@dataclass(frozen=True, eq=False)
class Column:
    """A column's place from 0, its heading if it has one, and its cells of data."""

    index: int
    heading: str | None
    cells: Sequence[str]
    kind: Kind

    @property
    def key(self) -> str | None:
        """The heading as settings match it."""
        return None if self.heading is None else self.heading.casefold()

    @property
    def title(self) -> str:
        """Its heading, or else its number from 1."""
        return self.heading or str(self.index + 1)

    @cached_property
    def list_length(self) -> int:
        """How many numbers a cell usually holds, in a column of lists."""
        lengths = Counter(map(len, filter(None, map(read_vector, self.cells[:1000]))))
        return max(lengths, key=lengths.__getitem__, default=0)

    def __str__(self) -> str:
        return f"column {self.index + 1}" + (f" ({self.heading})" if self.heading else "")


def fit_rows(
    sheet: Sheet, start: int, header_row: Row | None
) -> tuple[list[Row], Sequence[str] | None]:
    """The rows from `start` that fit the columns, and their headings. The others are faults."""
    rows, header = sheet.rows[start:], header_row.cells if header_row else sheet.header
    width = usual_width(rows)
    if header and len(header) == width - 1 and counts_up([row.cells[0] for row in rows]):
        header = ["", *header]  # R leaves the heading of its row numbers out.
    width = max(width, used_width(header or ()))
    if header and len(header) < width:
        raise Unreadable(
            f"the header has {len(header)} cells, but {sheet.noun} {rows[0].number} and most "
            f"others have {width}. Name every column, and quote cells that hold the separator."
        )
    fitting = []
    for row in rows:
        if (used := used_width(row.cells)) > width:
            fault = f"has {used} cells where the others have {width}"
            sheet.add_fault(row.number, f"{fault} (quote a name that holds the separator)")
        else:
            fitting.append(row)
    return fitting, header


def split_columns(rows: Sequence[Row], header: Sequence[str] | None) -> list[Column]:
    """The columns that have a heading or hold anything."""
    columns = []
    for index in range(max(used_width(header or ()), *(used_width(row.cells) for row in rows), 0)):
        cells = [row.cells[index] if index < len(row.cells) else "" for row in rows]
        heading = header[index] if header else None
        if heading or any(cells):
            columns.append(Column(index, heading, cells, _kind(cells, heading)))
    return columns


def _kind(cells: Sequence[str], heading: str | None) -> Kind:
    """What most cells hold, so that one odd cell is named and does not change the others."""
    given = itertools.islice(itertools.filterfalse(is_missing, cells), 1000)
    sample = list(given) or list(itertools.islice(filter(None, cells), 1))
    colours = list(filter(read_colour, sample))
    # Six digits alone are a number, unless many of their neighbours have letters too.
    lettered = sum(looks_like_bare_hex(cell) or cell.startswith("0") for cell in colours)
    are_bare = any(map(looks_like_bare_hex, colours)) and 3 * lettered >= len(colours)
    says_hex = "hex" in (heading or "").casefold()
    if (says_hex and colours) or (are_bare and 2 * len(colours) > len(sample)):
        return "colour"
    kinds = Counter(map(kind_of, sample))
    if kinds["colour"] and kinds["vector"] > max(1, len(sample) / 10):
        return "vector"  # As rgb(1, 0, 0) is, among rgb(0.5, 0.2, 0).
    return max(kinds, key=lambda kind: (kinds[kind], kind != "text"), default="empty")


def named(columns: Sequence[Column], name: ColumnName, setting: str) -> Column:
    """The one column that `domain.SETTING` names."""
    found = [column for column in columns if column.key == str(name).casefold()]
    found = found or [column for column in columns if column.index + 1 == name]
    if len(found) != 1:
        problem = "more than one column has that name" if found else "there is no such column"
        raise Unreadable(
            f"domain.{setting} names {name!r}, but {problem}. Choose from: {first_few(columns)}."
        )
    return found[0]


def as_list(setting: Sequence[Name] | Name | None) -> Sequence[Name]:
    """A setting that names no column, one or several, as a list."""
    return cast("Sequence[Name]", [setting] if isinstance(setting, str | int) else setting or [])


def filter_rows(
    rows: Sequence[Row], columns: Sequence[Column], conditions: Sequence[str]
) -> list[Row]:
    """The rows that meet each COLUMN:VALUE. Of several values for a column, any will do."""
    wanted: dict[int, set[str]] = {}
    for condition in conditions:
        if not (parts := re.fullmatch(r"(.+?)\s*[:=](.*)", condition)):
            raise Unreadable(f"domain.filter is {condition!r}. Write COLUMN:VALUE, as in lang:en.")
        name, value = parts.groups()
        column = named(columns, int(name) if name.isdecimal() else name, "filter")
        if _plain(value) not in map(_plain, column.cells):
            held = first_few([repr(cell) for cell in dict.fromkeys(column.cells)], most=20)
            raise Unreadable(f"domain.filter wants {value!r}, but {column} has only {held}.")
        wanted.setdefault(column.index, set()).add(_plain(value))
    tested = [column for column in columns if column.index in wanted]
    return [
        row
        for place, row in enumerate(rows)
        if all(_plain(column.cells[place]) in wanted[column.index] for column in tested)
    ]


def _plain(cell: str) -> str:
    return " ".join(cell.casefold().split())
