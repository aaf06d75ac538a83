"""What else a table says of each row, for sentences that name a column and for controls."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from grounding.errors import GroundingError, require
from grounding.runs.digests import digest

# From the rows' names and one column's cells to its numbers: NaN for a gap, and None for text.
NumberReader = Callable[[Sequence[str], Sequence[str]], Sequence[float | None]]


class SeveralCells(str):
    """The differing cells of rows that became one. As a number it is their mean."""

    cells: Sequence[str]

    def __new__(cls, cells: Sequence[str]) -> Self:
        several = super().__new__(cls, min(filter(None, cells)))
        several.cells = cells
        return several


def _plain_numbers(names: Sequence[str], cells: Sequence[str]) -> list[float | None]:
    def number(cell: str) -> float | None:
        try:
            return float(cell or "nan")
        except ValueError:
            return None

    return [number(cell) for cell in cells]


@dataclass(frozen=True)
class ItemColumns:
    """A table's columns. Their headings are matched in upper or lower case.

    Attributes:
        headings: As the file spells them. A column without one goes by its number from 1.
        names: The name of each row.
        rows: Each row's cells, one for each heading.
        source: What messages call the table.
    """

    headings: Sequence[str] = ()
    names: Sequence[str] = ()
    rows: Sequence[Sequence[str]] = ()
    source: str = "the domain"
    read_numbers: NumberReader = _plain_numbers

    def __contains__(self, column: str) -> bool:
        return bool(self._places(column))

    def text(self, column: str, setting: str) -> list[str]:
        """Each row's cell, which may be empty. `setting` is the key that names the column."""
        places = self._places(column)
        lead = f"{setting} names the column {column!r}, but {self.source}"
        require(self.headings, f"{lead} has no columns. Use domain=table, or a set of norms.")
        require(places, f"{lead} has no such column. Choose from: {', '.join(self.headings)}.")
        require(len(places) == 1, f"{lead} has {len(places)} of that name. Rename one.")
        return [row[places[0]] for row in self.rows]

    def numbers(self, column: str, setting: str) -> NDArray[np.float64]:
        """Each row's number, with shape (rows,). It is NaN where the row has none."""
        by_row = [
            c.cells if isinstance(c, SeveralCells) else [c] for c in self.text(column, setting)
        ]
        rows = np.repeat(np.arange(len(by_row)), list(map(len, by_row)))
        names, cells = (
            [self.names[row] for row in rows.tolist()],
            [cell for own in by_row for cell in own],
        )
        numbers = self.read_numbers(names, cells)
        if None in numbers:
            row = numbers.index(None)
            raise GroundingError(
                f"{setting} needs numbers in the column {column!r}, but {names[row]!r} has "
                f"{cells[row][:40]!r} there."
            )
        values = np.array(numbers, dtype=float)
        counts = np.bincount(rows, ~np.isnan(values))
        return np.bincount(rows, np.nan_to_num(values)) / np.where(counts > 0, counts, np.nan)

    def places_of(self, columns: Iterable[str]) -> list[int]:
        """The places of those of the columns that it has."""
        return [place for column in columns for place in self._places(column)]

    def checksum(self, columns: Iterable[str]) -> str:
        """A hash of these columns, so that a run on edited ones gets a folder of its own."""
        places = self.places_of(columns)
        return digest([[row[place] for row in self.rows] for place in places])

    def _places(self, column: str) -> list[int]:
        wanted = str(column).casefold()
        return [i for i, heading in enumerate(self.headings) if heading.casefold() == wanted]
