"""A table's columns by their headings, for data whose columns are known beforehand."""

import itertools
import math
import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeVar

from grounding.spaces.files.archives import refusing
from grounding.spaces.files.loaded import Problems
from grounding.spaces.files.reader import read_sheet
from grounding.spaces.files.sheet import BadRow, Row, Sheet, TableFile, Unreadable
from grounding.spaces.files.values import SPREADSHEET_ERRORS, proven_mark, read_number
from grounding.text.lists import first_few
from grounding.text.sentences import note

T = TypeVar("T")

# Each column's name in lower case, and the other headings that it may have.
Headings = Mapping[str, Sequence[str]]

_MOST_TITLES = 5
# As R and databases write an empty cell. In lower case, some of these are words.
_NO_VALUE = ("NA", "N/A", "NaN", "NULL")
# As JSON holds several texts in one cell, and as pandas writes them to CSV.
_NESTED = re.compile(r"""\[[{"'].*[}"']\]|\{["'].*\}""", re.DOTALL)


@dataclass(frozen=True, slots=True)
class Entry:
    """A row's cells by column. `entry[column]` raises `BadRow` for an empty cell."""

    cells: Mapping[str, str]
    table: "HeadedTable"

    def __getitem__(self, column: str) -> str:
        if not self.cells.get(column):
            raise BadRow(f"has no {column}")
        cell = self.cells[column]
        if cell in SPREADSHEET_ERRORS or cell in _NO_VALUE:
            raise BadRow(f"has no {column}, only {cell}")
        if cell[0] in "[{" and _NESTED.fullmatch(cell):
            raise BadRow(f"has a list or a record under {column} (give each text its own row)")
        return cell

    def has(self, column: str) -> bool:
        """Whether a cell that may be left empty holds anything."""
        return self.cells.get(column, "") not in ("", *_NO_VALUE)

    def number(self, column: str) -> float:
        """The cell as a number. "1,234" is a decimal only if the table shows that mark's use."""
        text = self[column]
        point, comma = read_number(text, "point"), read_number(text, "comma")
        value = comma if point is None else point
        if point is not None and comma not in (None, point):
            mark = "," if "," in text else "."
            if mark != self.table.decimal_mark:
                raise BadRow(f"has {text} under {column}, which could be a decimal or thousands")
            value = comma if mark == "," else point
        if value is None or math.isinf(value):
            raise self.misfit(column, "a plain number such as 1234.5")
        return value

    def misfit(self, column: str, wanted: str) -> BadRow:
        """An error to raise for a cell that is not what is wanted."""
        return BadRow(f"has {self[column][:40]!r} under {column}, where {wanted} should be")


@dataclass
class HeadedTable:
    """The rows under a header.

    Attributes:
        columns: The name of each column, or "" for one that is not wanted.
        notes: Sentences on how the file was read.
        problems: The rows that `parse` left out.
    """

    sheet: Sheet
    columns: Sequence[str]
    rows: Sequence[Row]
    notes: list[str]
    problems: Problems = field(default_factory=Problems)

    @cached_property
    def decimal_mark(self) -> str | None:
        """The mark of most of the cells that are a number with one of the two marks only."""
        cells = {cell for entry in self.entries() for cell in entry.cells.values()}
        marks = Counter(filter(None, map(proven_mark, cells)))
        usual = "." if self.sheet.points_are_decimal else None
        return max(sorted(marks), key=marks.__getitem__, default=usual)

    def entries(self) -> Iterator[Entry]:
        """Every row, unchecked."""
        return map(self._entry, self.rows)

    def parse(self, read: Callable[[Entry], T]) -> list[T]:
        """What `read` makes of each row. Those for which it raises `BadRow` are settled at once."""
        parsed = []
        for row in self.rows:
            try:
                if any(row.cells[len(self.columns) :]):
                    raise BadRow("has too many cells (quote any that holds the separator)")
                parsed.append(read(self._entry(row)))
            except BadRow as fault:
                self.sheet.add_fault(row.number, fault)
        with refusing(self.sheet.file.path):
            self.problems = self.sheet.settle_faults(len(parsed), 1)
        return parsed

    def _entry(self, row: Row) -> Entry:
        padded = itertools.zip_longest(self.columns, row.cells, fillvalue="")
        return Entry({name: cell for name, cell in padded if name}, self)


def read_table(file: TableFile, needed: Headings, optional: Headings | None = None) -> HeadedTable:
    """The rows under the first one that has the needed headings."""
    columns = {**needed, **(optional or {})}
    column_of = {heading: name for name in columns for heading in (name, *columns[name])}

    def named(cells: Sequence[str]) -> list[str]:
        return [column_of.get(re.sub(r"[\s_]+", "_", cell.lower()), "") for cell in cells]

    def unmarked(cells: Sequence[str]) -> list[str]:
        return [*(first.lstrip("# ") for first in cells[:1]), *cells[1:]]

    def is_header(cells: Sequence[str]) -> bool:
        return set(needed) <= set(named(unmarked(cells)))

    with refusing(file.path):
        sheet = read_sheet(file, is_header)
        # A comment is the header only if no other line is.
        lines = itertools.chain(sheet.rows, sheet.comments)
        header = Row(0, sheet.header) if sheet.header else None
        header = header or next((row for row in lines if is_header(row.cells)), None)
        if header is None or not is_header(header.cells):
            problem = f"it needs a header with the columns {', '.join(needed)}."
            advice = "Put commas, tabs or semicolons between them."
            raise Unreadable(f"{problem} {advice}" if sheet.noun == "line" else problem)
        names = named(unmarked(header.cells))
        if twice := [name for name in names if name and names.count(name) > 1]:
            raise Unreadable(f"two columns mean {twice[0]}. Remove one.")
        wanted = [index for index, name in enumerate(names) if name]
        sheet.check_formulas(wanted)
        notes = _on_rows_above(header, sheet, wanted)
        rows, more_notes = _rows_under(header, sheet)
        notes += more_notes
        if not rows:
            raise Unreadable("it has no rows under its header.")
    headings = zip(header.cells, names, strict=True)
    if unused := [cell for cell, name in headings if cell and not name]:
        notes.append(note("files.unused_columns", columns=unused))
    cells = (cell for row in rows for cell in row.take(wanted))
    notes += [*sheet.notes, *sheet.encoding_notes(cells)]
    return HeadedTable(sheet, names, rows, notes)


def _on_rows_above(header: Row, sheet: Sheet, wanted: Sequence[int]) -> list[str]:
    """A note on the titles. Sorting a file puts its header among its rows, which must not go."""
    above = list(itertools.takewhile(lambda row: row.number < header.number, sheet.rows))
    whole = [row.number for row in above if all(row.take(wanted))]
    # With one or two columns, a title or a line such as "Exported,today" has the shape of a row.
    if len(whole) > (0 if len(wanted) > 2 else _MOST_TITLES):
        raise Unreadable(
            f"its header is on {sheet.noun} {header.number}, under what could be data on "
            f"{sheet.noun} {first_few(whole)}. Move the header to the top, or start titles with #."
        )
    titles = [row.number for row in above]
    return [note("files.above_header", noun=sheet.noun, numbers=titles)] if titles else []


def _rows_under(header: Row, sheet: Sheet) -> tuple[list[Row], list[str]]:
    """The rows of data, and notes on the lines that could have been read another way."""
    marked = [row for row in sheet.comments if row.number > header.number]
    # Here a row of data may start with a hashtag.
    tagged = [row for row in marked if any(row.cells[1:]) or not row.cells[0].startswith("# ")]
    rows = [row for row in sheet.rows if row.number > header.number]
    rows = sorted([*rows, *tagged]) if tagged else rows
    headings = _as_headings(header.cells)
    again = {row.number for row in rows if _as_headings(row.cells) == headings}
    parts = {
        "files.marked_data": {row.number for row in tagged},
        "files.comment_under_header": {r.number for r in marked} - {r.number for r in tagged},
        "files.header_again": again,
    }
    notes: list[str] = [
        note(code, noun=sheet.noun, numbers=sorted(at)) for code, at in parts.items() if at
    ]
    return [row for row in rows if row.number not in again], notes


def _as_headings(cells: Sequence[str]) -> str:
    """Files that were joined end to end keep the byte-order mark before each header."""
    return "\t".join(cells).lower().lstrip("\ufeff# ").replace('"', "").rstrip()
