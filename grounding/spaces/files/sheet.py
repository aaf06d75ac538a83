"""A table as rows of text, whatever its format was."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

from grounding.spaces.files.loaded import Problems
from grounding.spaces.files.values import SPREADSHEET_ERRORS, Decimal, is_value, kind_of
from grounding.text.lists import first_few
from grounding.text.sentences import note, say

BadRowsSetting = Literal["refuse", "skip"]

_MOST_NAMED = 200


@dataclass(frozen=True)
class TableFile:
    """A file with the settings that say how to read it. Each that is None is found from the file.

    Attributes:
        group: The config group under which messages name those settings, as in `data.encoding`.
        is_limited: Whether the `limits` hold for delimited text, as they do for JSON and xlsx.
        max_columns: Delimited text with wider rows is refused before it is parsed.
        joins_words: Whether neighbouring words are one name, in text that is split at spaces.
        are_comments: What a line is that starts with # and has the shape of a row.
        codes: The numbers that mark a gap.
    """

    path: Path
    encoding: str | None = None
    group: str = "data"
    bad_rows: BadRowsSetting = "refuse"
    separator: str | None = None
    worksheet: str | None = None
    is_limited: bool = False
    max_columns: int | None = None
    joins_words: bool = True
    has_header: bool | None = None
    are_comments: bool | None = None
    decimal: Decimal | None = None
    codes: Collection[float] = ()


class Row(NamedTuple):
    """A row's cells, and its number as the user's editor counts it."""

    number: int
    cells: Sequence[str]

    def take(self, places: Iterable[int]) -> list[str]:
        """The cells at these places, counted from 0. Those past the row's end are empty."""
        return [self.cells[place] if place < len(self.cells) else "" for place in places]


class Formula(NamedTuple):
    """A cell whose formula has no stored value: its row's number, its place, and as in "C2"."""

    row: int
    column: int
    name: str


class Unreadable(Exception):
    """What is wrong with a file, and the remedy. `refusing` adds the file's name."""


class HoldsNoNumbers(Unreadable):
    """No numbers show how the file is laid out. It may still be a table of text."""


class BadRow(Exception):
    """What is wrong with one row, in words that follow its place, as in "has no name"."""


@dataclass
class Sheet:
    """The rows of a table, without empty ones.

    Attributes:
        form: The format in words, such as "text split at commas".
        noun: What the format calls a row: "line", "row" or "record".
        header: The headings, if the format itself names its columns.
        comments: The rows that start with a comment mark, which `rows` leaves out.
        points_are_decimal: Whether "1.234" is a decimal, unless other cells speak against that.
        may_group_by_points: Whether the format is one in which people also write 1234 so.
        encoding: How the bytes became text. A workbook has none.
        formulas: The cells that are empty here only because no spreadsheet has computed them.
        notes: Sentences on what the format's reader passed over or joined.
        faults: The rows that cannot be used. They are all named at once, or left out and recorded.
    """

    file: TableFile
    form: str
    rows: list[Row]
    noun: str = "line"
    header: Sequence[str] | None = None
    comments: Sequence[Row] = ()
    points_are_decimal: bool = True
    may_group_by_points: bool = False
    encoding: str | None = None
    formulas: Sequence[Formula] = ()
    notes: Sequence[str] = ()
    faults: list[tuple[int, str]] = field(default_factory=list)

    def add_fault(self, number: int, fault: object, noun: str | None = None) -> None:
        """Record the fault of the row, or of another `noun`, with this number."""
        self.faults.append((number, f"{noun or self.noun} {number} {fault}"))

    def settle_faults(self, kept: int = 0, fewest: int = 0) -> Problems:
        """What was left out, if `bad_rows` is "skip" and enough is kept. Else they are refused."""
        faults = [fault for _, fault in sorted(self.faults)]
        setting = f"{self.file.group}.bad_rows=skip"
        if not faults:
            return Problems()
        if self.file.bad_rows == "skip":
            problems = Problems({say("files.problems.bad_rows", setting=setting): faults})
            if kept < fewest:
                raise Unreadable(f"only {kept} of its rows can be used. {problems.notes()[0]}")
            return problems
        if len(faults) == 1:
            raise Unreadable(f"{faults[0]}. Mend or delete it, or set {setting} to leave it out.")
        raise Unreadable(
            f"it has {len(faults):,} faults. Mend or delete these rows, or set {setting} to leave "
            "them out.\n  " + first_few(faults, "\n  ", _MOST_NAMED)
        )

    def check_formulas(self, columns: Collection[int] | None = None) -> None:
        """Refuse uncomputed formulas in the columns at these places, or in any."""
        if names := [f.name for f in self.formulas if columns is None or f.column in columns]:
            raise Unreadable(
                f"its formulas have no stored values, in {first_few(names, most=5)}. "
                "Open it in a spreadsheet, and save it again."
            )

    def encoding_notes(self, labels: Iterable[str]) -> list[str]:
        """A sentence that names the encoding, with labels that would show a wrong one."""
        if self.encoding in (None, "ascii"):
            return []
        # One for each letter, since two encodings can agree on é and differ on ï.
        by_letter, first = dict[str, str](), ""
        for label in labels:
            first = first or label
            if not label.isascii():
                by_letter |= {letter: label for letter in label if letter > "~"}
        shown = list(dict.fromkeys(by_letter.values()))[:5] or [first]
        return [note("files.encoding", encoding=self.encoding, labels=shown, group=self.file.group)]


def is_comment(cells: Sequence[str]) -> bool:
    """Not a row that starts with a hex colour or #N/A, nor a header whose first column is #."""
    first = cells[0] if cells else ""
    if first == "#" and len(cells) > 2 and all(cells[1:]):
        return any(map(is_value, cells))
    is_marked = first.startswith(("#", "//"))
    return is_marked and first not in SPREADSHEET_ERRORS and kind_of(first) != "colour"


def is_hashtag(comment: Row) -> bool:
    """Whether a comment's mark runs on into a word, as in "#metoo"."""
    first = comment.cells[0]
    return first.startswith("#") and bool(first[1:2].strip("# "))


def used_width(cells: Sequence[str]) -> int:
    """How many cells there are, up to the last that holds anything."""
    return next((i + 1 for i in reversed(range(len(cells))) if cells[i]), 0)


def usual_width(rows: Iterable[Row]) -> int:
    """The commonest `used_width`, and of two that are as common, the larger."""
    counts = Counter(used_width(row.cells) for row in rows)
    return max(counts, key=lambda width: (counts[width], width), default=0)
