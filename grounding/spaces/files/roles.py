"""Which columns hold the names and the coordinates, where no setting says."""

import itertools
import re
from collections.abc import Sequence

from grounding.spaces.files.columns import Column, ColumnName, named
from grounding.spaces.files.header import NAME_CATEGORIES, NAME_HEADINGS, counts_up
from grounding.spaces.files.sheet import Unreadable
from grounding.spaces.files.study_columns import is_rater
from grounding.spaces.files.values import is_marked_number, is_missing, kind_of, read_colour
from grounding.text.lists import first_few

_INDEX_HEADINGS = {"#", "id", "idx", "no.", "nr", "unnamed: 0"}
_PERHAPS_INDEX_HEADINGS = {"index", "no", "row"}
RGB_HEADINGS = (["r", "g", "b"], ["red", "green", "blue"])
_LATITUDE = re.compile("latitude|(?<![a-z])lat(?![a-z])")
_LONGITUDE = re.compile("longitude|(?<![a-z])(lon|long|lng)(?![a-z])")


def latitude_and_longitude(columns: Sequence[Column]) -> list[Column]:
    """The two columns that are headed so, in that order, or none."""
    latitudes = [column for column in columns if _LATITUDE.search(column.key or "")]
    longitudes = [column for column in columns if _LONGITUDE.search(column.key or "")]
    is_clear = len(latitudes) == len(longitudes) == 1 and latitudes != longitudes
    return [*latitudes, *longitudes] if is_clear else []


def on_the_globe(chosen: list[Column], others: Sequence[Column]) -> list[Column]:
    """The latitude and the longitude: the chosen columns, or else those headed so."""
    if chosen:
        return (len(chosen) == 2 and latitude_and_longitude(chosen)) or chosen
    if found := latitude_and_longitude(others):
        return found
    raise Unreadable(
        "no headings say which column is the latitude and which the longitude. "
        f"Set domain.coordinates to those two, in that order, from {first_few(others)}."
    )


def find_label(columns: Sequence[Column]) -> Column:
    """The one column of text that can hold the names."""
    worded = [column for column in columns if column.kind == "text"]
    headed = [column for column in worded if column.key in NAME_HEADINGS]
    if len(headed) == 1:
        return headed[0]
    if len(worded) > 1:
        worded = [
            column for column in worded if not (_is_identifier(column) or is_rater(column))
        ] or worded
    if len(worded) == 1:
        return worded[0]
    problem = f"could be in {first_few(worded, ' or ')}" if worded else "are in no column of text"
    raise Unreadable(f"the names {problem}. Set domain.label to a heading or a column's number.")


def find_concept(
    columns: Sequence[Column], free: Sequence[Column], label: ColumnName | None
) -> Column | None:
    """The free column that is headed "concept", if another one holds the names."""
    if label is None:
        names = [c for c in free if c.kind == "text" and c.key in NAME_HEADINGS]
    else:
        names = [named(columns, label, "label")]
    headed = (column for column in free if column.key == "concept" and column.kind != "empty")
    return next((column for column in headed if any(c is not column for c in names)), None)


def _is_identifier(column: Column) -> bool:
    slugs = all(re.fullmatch(r"[a-z0-9_]+", cell) for cell in column.cells)
    return column.key == "id" or (slugs and any("_" in cell for cell in column.cells))


def find_coordinates(columns: Sequence[Column], label: Column) -> list[Column]:
    """All the columns of values but an index, unless they are of different kinds."""
    remedy = "Set domain.coordinates to headings or column numbers, such as [x,y] or [2,3]."
    for column in (column for column in columns if column.kind == "text"):
        if any(kind_of(cell) == "number" for cell in column.cells):
            raise Unreadable(f"{column} mixes numbers and text. {remedy}")
        marked = list(filter(is_marked_number, column.cells))
        if 2 * len(marked) > len(column.cells):
            raise Unreadable(
                f"{column} has numbers with units or marks, such as {marked[0]!r}. "
                f"Remove the marks if it is a coordinate. {remedy}"
            )
    found = [column for column in columns if column.kind not in ("text", "empty")]
    if len(found) > 1:
        leader = found[0] if found[0].index < label.index else None
        found = [column for column in found if not _is_index(column, leads=column is leader)]
    numbers = [column for column in found if column.kind == "number"]
    whole = [column for column in found if column.kind != "number"]
    if not found:
        raise Unreadable(f"no column holds numbers or hex colours. {remedy} {NAME_CATEGORIES}")
    if len(whole) == 1 and whole[0].kind == "colour" and _restates(whole[0], numbers):
        return whole
    by_heading = {column.key: column for column in found}
    channels = next((rgb for rgb in RGB_HEADINGS if set(rgb) <= set(by_heading)), None)
    if channels and len(found) == 3:
        return [by_heading[channel] for channel in channels]
    # Before the names, 1, 2, 3 under an unknown heading may be a rank as well as a coordinate.
    numbered = len(found) > 1 and found[0].index < label.index
    numbered &= _nearly_counts(found[0].cells) or found[0].key in _PERHAPS_INDEX_HEADINGS
    if (whole and len(found) > 1) or channels or numbered:
        raise Unreadable(f"the coordinates could be any of {first_few(found)}. {remedy}")
    return found


def check_gaps(found: Sequence[Column], may_skip: bool) -> None:
    """Refuse to lose many rows to a column that no setting named as a coordinate."""
    gaps = {column: sum(map(is_missing, column.cells)) for column in found}
    emptiest, rows = max(found, key=gaps.__getitem__), len(found[0].cells)
    most = rows / 2 if may_skip else rows / 10
    if gaps[emptiest] - min(gaps.values()) > max(2, most):
        raise Unreadable(
            f"{emptiest} has no value in {gaps[emptiest]:,} of the {rows:,} rows, so it may be no "
            f"coordinate. Set domain.coordinates to those that are, from {first_few(found)}."
        )


def _is_index(column: Column, leads: bool) -> bool:
    if column.heading:
        perhaps = column.key in _PERHAPS_INDEX_HEADINGS
        return column.key in _INDEX_HEADINGS or (perhaps and leads and counts_up(column.cells))
    return leads and (column.heading == "" or counts_up(column.cells))


def _nearly_counts(cells: Sequence[str]) -> bool:
    """As an index does after some rows were deleted, or a rank with ties."""
    numbers = [int(cell) for cell in cells if cell.isdecimal() and len(cell) < 10]
    steps = [b - a for a, b in itertools.pairwise(numbers)]
    is_rising = 2 * len(numbers) > len(cells) and min(steps, default=-1) >= 0
    return is_rising and numbers[0] <= len(cells) and 2 * steps.count(1) >= len(steps)


def _restates(colours: Column, numbers: Sequence[Column]) -> bool:
    """Whether three columns only spell out the colours, in the rows that have all four."""
    written = zip(*(column.cells for column in numbers), strict=True)
    rows = zip(map(read_colour, colours.cells), written, strict=True)
    return len(numbers) == 3 and all(
        [f"{channel:g}" for channel in colour] == list(cells)
        for colour, cells in rows
        if colour and all(cells)
    )
