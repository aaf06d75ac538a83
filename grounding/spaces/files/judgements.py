"""What a file of similarities or distances holds, in either of its layouts."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from grounding.errors import require
from grounding.spaces.domain import Array
from grounding.spaces.files.checks import MAX_MAGNITUDE, find_decimal, tidy_id
from grounding.spaces.files.headed import read_table
from grounding.spaces.files.loaded import Problems
from grounding.spaces.files.sheet import Sheet, TableFile, Unreadable
from grounding.spaces.files.values import read_number
from grounding.text.lists import first_few
from grounding.text.sentences import note, say

MAX_NAMES = 2000


@dataclass(frozen=True)
class Judgements:
    """Values for pairs of names. Each array has one entry for each value in the file.

    Attributes:
        names: Every name once. `first` and `second` index them, and are equal on a diagonal.
        raters: Who gave each value, numbered from 0, if the file says.
        heading: The heading of the values' column, which may say what they are.
        account: A note on how the file was laid out.
    """

    names: Sequence[str]
    first: NDArray[np.intp]
    second: NDArray[np.intp]
    values: Array
    account: str
    raters: NDArray[np.intp] | None = None
    heading: str = ""

    def name_of_pair(self, index: int) -> str:
        """The two names that the value at this index is for."""
        return f"{self.names[self.first[index]]} – {self.names[self.second[index]]}"

    def without(self, codes: Collection[float], problems: Problems) -> "Judgements":
        """Without the values that mark a gap, and the names that then have no pair."""
        is_code, differ = np.isin(self.values, list(codes)), self.first != self.second
        coded = map(self.name_of_pair, np.flatnonzero(is_code & differ).tolist())
        for pair in dict.fromkeys(coded):
            problems.add(say("files.problems.marked_missing"), pair)
        is_rated = differ & ~is_code
        paired = set(np.union1d(self.first[is_rated], self.second[is_rated]).tolist())
        for place, name in enumerate(self.names):
            if place not in paired:
                problems.add(say("files.problems.in_no_pair"), name)
        cleared = replace(self, values=np.where(is_code, np.nan, self.values))
        return cleared.renamed({place: self.names[place] for place in sorted(paired)})

    def renamed(self, names: Mapping[int, str]) -> "Judgements":
        """With only the stimuli at these places, under these names."""
        places = np.full(len(self.names), -1)
        places[list(names)] = range(len(names))
        first, second = places[self.first], places[self.second]
        kept = (first >= 0) & (second >= 0) & ~np.isnan(self.values)
        raters = self.raters
        if raters is not None:
            raters = np.unique(raters[kept], return_inverse=True)[1]
        return replace(
            self,
            names=list(names.values()),
            first=first[kept],
            second=second[kept],
            values=self.values[kept],
            raters=raters,
        )


def check_count(names: int) -> None:
    """Refuse too few names for an experiment, or too many to hold all their pairs."""
    if not 3 <= names <= MAX_NAMES:
        raise Unreadable(f"it has {names:,} names, and a matrix takes 3 to {MAX_NAMES:,}.")


def read_values(sheet: Sheet, cells: Sequence[str], rows: Sequence[int]) -> Array:
    """The number in each cell, or NaN and a fault in the sheet. `rows` has each cell's row."""
    distinct = dict(zip(reversed(cells), reversed(rows), strict=True))
    decimal = find_decimal(sheet, list(distinct.values()), [list(distinct)])
    value_of = {cell: read_number(cell, decimal) for cell in distinct}
    values = np.array([value_of[cell] for cell in cells], dtype=float)
    values[np.abs(values) > MAX_MAGNITUDE] = np.nan
    for index in np.flatnonzero(np.isnan(values)).tolist():
        sheet.add_fault(rows[index], f"has {cells[index][:40]!r} where a number should be")
    return values


def name_stimuli(
    ids: Sequence[str], labels: Sequence[str] | str | None, file: TableFile
) -> tuple[Sequence[str], list[str]]:
    """A name for each id, and notes. `labels` is a table's path, or names from the lowest id up."""
    are_numbered = all(map(str.isdecimal, ids))
    if labels is None:
        return ids, [note("files.bare_numbers")] if are_numbered else []
    if isinstance(labels, str):
        path = Path(labels).expanduser()
        require(path.is_file(), f"There is no file {path}. Check domain.labels.")
        columns = {"id": ("number", "index"), "name": ("label",)}
        table = read_table(TableFile(path, file.encoding, file.group, file.bad_rows), columns)
        entries = table.parse(lambda entry: (tidy_id(entry["id"]), entry["name"]))
        name_of, notes = dict(entries), [*table.notes, *table.problems.notes()]
        require(len(name_of) == len(entries), f"{path} has an id twice. Keep one row for each.")
    elif are_numbered and len(labels) == len(ids):
        name_of, notes = dict(zip(sorted(ids, key=int), labels, strict=True)), []
    else:
        raise Unreadable(
            f"domain.labels has {len(labels)} names, and needs one for each of the "
            f"file's numbers. It has {len(ids)} stimuli: {first_few(ids)}."
        )
    if unnamed := [stimulus for stimulus in ids if stimulus not in name_of]:
        raise Unreadable(f"domain.labels has no name for {first_few(unnamed)}.")
    return [name_of[stimulus] for stimulus in ids], notes
