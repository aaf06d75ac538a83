"""What the names and the numbers of any concept space must be like, taken together."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from grounding.errors import GroundingError
from grounding.spaces.files.sheet import BadRow, Sheet, Unreadable
from grounding.spaces.files.values import (
    SPREADSHEET_ERRORS,
    Decimal,
    StoredNumber,
    is_missing,
    read_number,
)
from grounding.spaces.item_columns import NumberReader
from grounding.spaces.text import normalise

MAX_LABEL_LENGTH = 200
MAX_MAGNITUDE = 1e100  # So that squared distances stay finite.

_SMALL_COUNT = re.compile("[-−]?[1-9][0-9]{0,2}")
_CHOOSE_DECIMAL = "domain.decimal=point or domain.decimal=comma"


@dataclass
class Names:
    """Takes names one by one, so long as answers can tell them apart.

    Attributes:
        repeats: A description of each name that came again, with the same spelling.
    """

    repeats: list[str] = field(default_factory=list)
    _first: dict[str, tuple[str, str]] = field(default_factory=dict)

    def take(self, cell: str, place: str) -> str:
        """The name in a cell, tidied, or `BadRow`."""
        name = tidy(cell)
        if not normalise(name) or name in SPREADSHEET_ERRORS:
            raise BadRow("has no name" + (f", only {name!r}" if name else ""))
        if len(name) > MAX_LABEL_LENGTH:
            raise BadRow(f"has too long a name, of more than {MAX_LABEL_LENGTH} characters")
        if "\ufffd" in name or any("\ud800" <= c <= "\udfff" or c < " " for c in name):
            raise BadRow(f"has a damaged character in {name!r}")
        spelling, first_place = self._first.setdefault(normalise(name), (name, place))
        if spelling != name:
            raise BadRow(
                f"has {name!r} and {first_place} has {spelling!r}, which differ only in case or "
                "closing punctuation"
            )
        if first_place != place:
            self.repeats.append(f"{name!r} on {first_place} and {place}")
        return name


def tidy(cell: str) -> str:
    """The text as it looks, whichever spaces it has and however its accents are stored."""
    visible = cell.replace("\ufeff", "").strip("\u200b")
    return unicodedata.normalize("NFC", " ".join(visible.split()))


def tidy_id(cell: str) -> str:
    """A name or a number. pandas writes 7 as 7.0 in any column that has a gap."""
    return re.sub(r"^(\d+)[.,]0$", r"\1", tidy(cell))


def find_decimal(sheet: Sheet, rows: Sequence[object], columns: Sequence[Sequence[str]]) -> Decimal:
    """The decimal mark of the cells in these columns. `rows` has the number of each one's row."""
    decimal = sheet.file.decimal or _evident_decimal(sheet, rows, columns)
    if decimal == "comma":
        for number, cell in (pair for cells in columns for pair in zip(rows, cells, strict=True)):
            if isinstance(cell, StoredNumber) and "." in cell and read_number(cell, "comma"):
                raise Unreadable(
                    f"{cell} on {sheet.noun} {number} is stored as a number, and would pass for "
                    "thousands beside decimal commas. Store all values as numbers, and leave "
                    "domain.decimal unset."
                )
    return decimal


def _evident_decimal(
    sheet: Sheet, rows: Sequence[object], columns: Sequence[Sequence[str]]
) -> Decimal:
    placed = (pair for cells in columns for pair in zip(rows, cells, strict=True))
    proofs: Counter[Decimal] = Counter()  # Cells that are numbers with this decimal mark alone.
    groupings: Counter[Decimal] = Counter()  # Cells that this decimal mark would make thousands.
    examples: dict[tuple[str, Decimal], str] = {}
    for number, cell in placed:
        if "." not in cell and "," not in cell:
            continue
        point, comma = read_number(cell, "point"), read_number(cell, "comma")
        if point == comma:
            continue
        mark: Decimal
        if point is None or comma is None:
            role, mark = "proof", ("comma" if point is None else "point")
            proofs[mark] += 1
        else:
            role, mark = "grouping", ("point" if "," in cell else "comma")
            groupings[mark] += 1
        if (role, mark) not in examples:
            examples[role, mark] = f"{cell} on {sheet.noun} {number}"
    if len(proofs) == 2:
        raise Unreadable(
            f"it mixes decimal points ({examples['proof', 'point']}) and commas "
            f"({examples['proof', 'comma']}). Use one, or set {_CHOOSE_DECIMAL}."
        )
    decimal: Decimal = "comma" if "comma" in proofs else "point"
    # One odd cell must not turn the others into thousands.
    is_doubtful = groupings[decimal] >= max(proofs[decimal], 1)
    may_be_grouped = not proofs and groupings["comma"]
    if is_doubtful or (may_be_grouped and not _points_are_decimal(sheet, columns)):
        doubtful = examples["grouping", decimal if is_doubtful else "comma"]
        beside = f", beside {examples['proof', decimal]}" if proofs else ""
        raise Unreadable(
            f"{doubtful} could be a decimal or thousands{beside}. Set {_CHOOSE_DECIMAL}."
        )
    return decimal


def _points_are_decimal(sheet: Sheet, columns: Sequence[Sequence[str]]) -> bool:
    """Not where one column has both 1.200 and 800, as thousands do and fixed decimals do not."""
    is_mixed = (
        any("." in cell for cell in cells) and any(map(_SMALL_COUNT.fullmatch, cells))
        for cells in columns
    )
    return sheet.points_are_decimal and not (sheet.may_group_by_points and any(is_mixed))


def number_reader(sheet: Sheet) -> NumberReader:
    """Reads another of the sheet's columns when it is asked for."""
    return partial(_read_numbers, replace(sheet, rows=[], comments=(), noun="the row of"))


def _read_numbers(sheet: Sheet, names: Sequence[str], cells: Sequence[str]) -> list[float | None]:
    try:
        mark = find_decimal(sheet, list(map(repr, names)), [cells])
    except Unreadable as error:
        raise GroundingError(f"Cannot read a column of numbers: {error}") from None

    def read(cell: str) -> float | None:
        number = read_number(cell, mark)
        if is_missing(cell) or number in sheet.file.codes:
            return math.nan
        return None if number is None or abs(number) > MAX_MAGNITUDE else number

    return [read(cell) for cell in cells]
