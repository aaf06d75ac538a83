"""What one cell holds."""

import re
from typing import Literal

Kind = Literal["empty", "number", "colour", "vector", "text"]
Decimal = Literal["point", "comma"]
Separator = Literal["tab", "semicolon", "comma", "bar", "space"]

SPREADSHEET_ERRORS = {"#N/A", "#NAME?", "#REF!", "#VALUE!", "#DIV/0!", "#NUM!", "#NULL!"}


class StoredNumber(str):
    """The text of what a workbook or JSON holds as a number. Its point never groups thousands."""

    __slots__ = ()


def _number_pattern(mark: str, group: str) -> re.Pattern[str]:
    whole = rf"[0-9]+|[1-9][0-9]{{0,2}}(?:[{group}'’\u00a0\u202f][0-9]{{3}})+"
    body = rf"(?:{whole})(?:[{mark}][0-9]*)?|[{mark}][0-9]+"
    return re.compile(rf"[-+−]?(?:{body})(?:[eE][-+]?[0-9]+)?")


_NUMBER = {"point": _number_pattern(".", ","), "comma": _number_pattern(",", ".")}
_PLAIN = {"point": re.compile(r"-?[0-9]+(\.[0-9]+)?"), "comma": re.compile("-?[0-9]+(,[0-9]+)?")}
_HEX = re.compile(r"(?:#|0x)([0-9a-f]{6})|#([0-9a-f]{3})", re.IGNORECASE)
_BARE_HEX = re.compile("[0-9a-f]{6}", re.IGNORECASE)
_COLOUR_FUNCTION = re.compile(r"(rgb|hsl)a?\s*\((.*)\)", re.IGNORECASE)
_MISSING = {"", "na", "n/a", "#n/a", "nan", "null", "none", "-", "–", "—", ".", "?"}
# Not (1.5), which accountants write for -1.5.
_VECTOR = re.compile(r"(?!\([\d.]+\))(?:rgb)?[(\[](.+)[)\]]", re.IGNORECASE)
_WITH_UNIT = re.compile(r"[-+−]?[^\w\s#]{0,2} ?[-+−]?\.?\d[\d.,' ]*\D{0,5}")


def kind_of(cell: str) -> Kind:
    """What a cell holds, going by its text alone."""
    if not cell:
        return "empty"
    if _NUMBER["point"].fullmatch(cell) or _NUMBER["comma"].fullmatch(cell):
        return "number"
    if _HEX.fullmatch(cell) or _read_colour_function(cell):
        return "colour"
    return "text" if read_vector(cell) is None else "vector"


def is_value(cell: str) -> bool:
    """Whether a cell could be a coordinate: a number, a colour or a list of numbers."""
    return kind_of(cell) not in ("empty", "text") or looks_like_bare_hex(cell)


def is_marked_number(cell: str) -> bool:
    """Whether a cell is a number, perhaps with a unit or another mark, as $12 and 3 kg are."""
    return bool(_WITH_UNIT.fullmatch(cell))


def is_missing(cell: str) -> bool:
    """Whether a cell says that it has no value."""
    return cell.casefold() in _MISSING


def looks_like_bare_hex(cell: str) -> bool:
    """Letters and digits both: "facade" is a word, and "100000" a number."""
    return bool(_BARE_HEX.fullmatch(cell)) and not cell.isalpha() and not cell.isdigit()


def read_number(cell: str, decimal: Decimal) -> float | None:
    """The number in a cell with this decimal mark, or None. Thousands may be grouped."""
    if _PLAIN[decimal].fullmatch(cell):  # As nearly all are, and this way is five times as fast.
        return float(cell.replace(",", "."))
    if not _NUMBER[decimal].fullmatch(cell):
        return None
    mark = "." if decimal == "point" else ","
    plain = re.sub(rf"[^-+0-9eE{mark}]", "", cell.replace("−", "-"))
    return float(plain.replace(",", "."))


def proven_mark(cell: str) -> str | None:
    """The decimal mark without which a cell would be no number, as "," is for "0,5"."""
    if "." not in cell and "," not in cell:
        return None
    as_point, as_comma = (bool(_NUMBER[mark].fullmatch(cell)) for mark in ("point", "comma"))
    if as_point == as_comma:
        return None
    return "." if as_point else ","


def read_colour(cell: str) -> tuple[float, ...] | None:
    """The red, green and blue of a hex code, of rgb(…) or of hsl(…), from 0 to 255, or None."""
    found = _HEX.fullmatch(f"#{cell}" if _BARE_HEX.fullmatch(cell) else cell)
    if not found:
        return _read_colour_function(cell)
    digits = found[1] or "".join(2 * digit for digit in found[2])
    return tuple(map(float, bytes.fromhex(digits)))


def _read_colour_function(cell: str) -> tuple[float, ...] | None:
    if not (found := _COLOUR_FUNCTION.fullmatch(cell)):
        return None
    from PIL import ImageColor

    parts = re.split(r"[,/\s]+", found[2].strip())
    if parts[3:] not in ([], ["1"], ["1.0"], ["100%"]):
        return None  # What shows through a colour is not known.
    try:
        return tuple(map(float, ImageColor.getrgb(f"{found[1]}({','.join(parts[:3])})")))
    except ValueError:
        return None


def read_vector(cell: str) -> tuple[float, ...] | None:
    """The numbers of a list such as [1, 2] or rgb(0.1, 0.2, 0.3), or None."""
    if not (found := _VECTOR.fullmatch(cell)):
        return None
    # At commas or at spaces but never both, since [1,5 2,5] has decimal commas.
    parts = found[1].split("," if "," in found[1] else None)
    numbers = [read_number(part.strip(), "point") for part in parts]
    known = tuple(number for number in numbers if number is not None)
    return known if 0 < len(known) == len(numbers) else None
