"""Where a sheet's titles and header end, and its data starts."""

import itertools
import re
from collections import Counter
from collections.abc import Sequence

from grounding.spaces.files.sheet import Row, Sheet, Unreadable, usual_width
from grounding.spaces.files.values import is_missing, is_value, proven_mark, read_number

NAME_HEADINGS = ("name", "word", "label", "term", "concept")
NAME_CATEGORIES = "A column of categories is read only if domain.coordinates names its heading."
_BROKEN_HEX = re.compile("#[0-9a-f]+", re.IGNORECASE)
_YEARS = range(1800, 2101)


def find_start(sheet: Sheet) -> tuple[int, Row | None]:
    """The first row of data, and the header. A doubtful row is data, so that it is not lost."""
    if sheet.header:
        return 0, None
    rows, has_header = sheet.rows[:300], sheet.file.has_header
    numeric = value_columns(rows)
    if not numeric:
        raise Unreadable(
            "it holds no numbers or hex colours. Each row needs a name and a point. "
            f"{NAME_CATEGORIES}"
        )
    first = max(range(len(rows)), key=lambda i: len(_values(rows[i], numeric)))
    above = [i for i in range(first) if _filled(rows[i]) > 1]
    worded = [i for i in above if has_headings(rows[i], numeric)]
    if worded and has_header is not False:
        at = max(worded, key=lambda i: (_filled(rows[i]), -i))
        # The other may be a row of units.
        width = len(rows[at].cells) - 1
        rivals = [i for i in worded if i == at + 1 or (i == at - 1 and any(rows[i].cells[width:]))]
        is_below = rivals == [at + 1]
        if rivals and not (has_header and is_below):
            upper, lower = sorted([rows[at].number, rows[rivals[0]].number])
            setting = " If the lower is a row, set domain.header=true." if is_below else ""
            raise Unreadable(
                f"{sheet.noun}s {upper} and {lower} both look like a header, since neither has "
                f"a number. Mend or delete one, or start it with #.{setting}"
            )
        return at + 1, rows[at]
    at = min(above, default=first)
    if has_header or (has_header is None and _numbers_its_columns(rows[at:], numeric)):
        return at + 1, rows[at]
    if has_header is None and could_be_header(rows[at:], numeric):
        raise Unreadable(
            f"{sheet.noun} {rows[at].number} could be a header or data. "
            "Set domain.header=true or domain.header=false."
        )
    while at and _is_name_alone(rows[at - 1], rows[at:]):
        at -= 1
    return at, None


def value_columns(rows: Sequence[Row]) -> list[int]:
    """The places of the columns that hold numbers, colours or lists in many of these rows."""
    counts = Counter(i for row in rows for i, cell in enumerate(row.cells) if is_value(cell))
    most = max(counts.values(), default=0)
    return sorted(i for i, count in counts.items() if 2 * count > most)


def has_headings(row: Row, numeric: Sequence[int]) -> bool:
    """Whether a row has words above the columns of values, and not only marks for missing ones."""
    words = [c for c in row.take(numeric) if not (is_missing(c) or _BROKEN_HEX.fullmatch(c))]
    return bool(words) and not any(map(is_value, words)) and _filled(row) >= max(2, len(numeric))


def could_be_header(rows: Sequence[Row], numeric: Sequence[int]) -> bool:
    """Whether the first of these rows, though it has numbers, is unlike the data under it."""
    return not _words(rows[0]).isdisjoint(NAME_HEADINGS) or _stands_out(rows, numeric)


def counts_up(cells: Sequence[str]) -> bool:
    """Whether the cells run 0, 1, 2 or 1, 2, 3, as an index does."""
    run = [str(number) for number in range(len(cells) + 1)]
    return len(cells) > 1 and list(cells) in (run[:-1], run[1:])


def _values(row: Row, numeric: Sequence[int]) -> list[str]:
    return list(filter(is_value, row.take(numeric)))


def _words(row: Row) -> set[str]:
    return {cell.casefold() for cell in row.cells if cell and not is_value(cell)}


def _filled(row: Row) -> int:
    return sum(map(bool, row.cells))


def _numbers_its_columns(rows: Sequence[Row], numeric: Sequence[int]) -> bool:
    """As pandas heads columns that have no names: ",0,1" or "name,0,1"."""
    return _words(rows[0]).issubset(NAME_HEADINGS) and counts_up(_values(rows[0], numeric))


def _stands_out(rows: Sequence[Row], numeric: Sequence[int]) -> bool:
    """Whether the first row alone has numbers like headings: years, wavelengths or 1, 2, 3."""
    numeric = [place for place in numeric if is_value(rows[0].take([place])[0])]
    has_points = any(proven_mark(cell) == "." for row in rows for cell in row.take(numeric))
    first, *below = (_numbers(row, numeric, has_points) for row in rows)
    others = [numbers for numbers in below if numbers]
    if not (first and others):
        return False
    if len(first) == 1:
        is_year = first[0] in _YEARS
        among_fractions = _is_whole(first) and 2 * sum(map(_is_whole, others)) < len(others)
        return (is_year or among_fractions) and _is_far(first, others, 1 if is_year else 10)
    if not _is_ordered(first):
        return False
    signs = [_are_years]
    if len(first) > 2:
        signs += [_is_evenly_spaced, _is_whole]
    elif first[1] - first[0] == 1:
        signs.append(_is_whole)
    return _is_far(first, others, 1) or any(s(first) and not any(map(s, others)) for s in signs)


def _numbers(row: Row, numeric: Sequence[int], has_points: bool) -> list[float]:
    """The row's numbers, or none unless it has them all."""
    read = (
        read_number(cell, "point" if has_points or "," not in cell else "comma")
        for cell in row.take(numeric)
    )
    numbers = [number for number in read if number is not None]
    return numbers if len(numbers) == len(numeric) else []


def _steps(numbers: Sequence[float]) -> set[float]:
    return {round(b - a, 9) for a, b in itertools.pairwise(numbers)}


def _is_ordered(numbers: Sequence[float]) -> bool:
    return min(_steps(numbers)) > 0 or max(_steps(numbers)) < 0


def _is_evenly_spaced(numbers: Sequence[float]) -> bool:
    return _is_ordered(numbers) and len(_steps(numbers)) == 1


def _is_whole(numbers: Sequence[float]) -> bool:
    return all(number.is_integer() for number in numbers)


def _are_years(numbers: Sequence[float]) -> bool:
    return _is_ordered(numbers) and all(number in _YEARS for number in numbers)


def _is_far(first: Sequence[float], others: Sequence[Sequence[float]], ranges: float) -> bool:
    """Whether each number lies outside its column's range by more than so many such ranges."""
    spans = [(min(column), max(column)) for column in zip(*others, strict=True)]
    return len(others) > 3 and all(
        max(low - number, number - high) > ranges * (high - low)
        for number, (low, high) in zip(first, spans, strict=True)
    )


def _is_name_alone(row: Row, below: Sequence[Row]) -> bool:
    """Whether a lone cell right above data with no header is a row without values, or a title."""
    if len(below) < 2 or below[0].number - row.number > below[1].number - below[0].number:
        return False
    place, cell = next((i, cell) for i, cell in enumerate(row.cells) if cell)
    names = [name for other in below for name in other.take([place]) if name]
    if not names or 2 * sum(map(is_value, names)) > len(names):
        return False
    has_empty_cells = len(row.cells) >= usual_width(below)
    is_as_short = len(cell.split()) <= max(len(name.split()) for name in names)
    return has_empty_cells or (is_as_short and any(n.islower() == cell.islower() for n in names))
