"""Lines that start with #, which may be comments, a header, or rows whose name is a hashtag."""

import re
from collections.abc import Sequence
from dataclasses import replace

from grounding.spaces.files.header import could_be_header, has_headings, value_columns
from grounding.spaces.files.sheet import (
    Row,
    Sheet,
    Unreadable,
    is_hashtag,
    used_width,
    usual_width,
)
from grounding.spaces.files.values import is_missing, is_value
from grounding.text.lists import first_few


def settle_comments(sheet: Sheet) -> Sheet:
    """The sheet, with those of its comments that are rows or its header put among its rows."""
    if not sheet.comments:
        return sheet
    sample = [*sheet.rows[:300], *filter(is_hashtag, sheet.comments[:300])]
    numeric = value_columns(sample)
    if not numeric:
        return sheet
    width = usual_width([row for row in sample if any(map(is_value, row.cells))])
    marked = [row for row in sheet.comments if row.cells[0].startswith("#")]
    header = _marked_header(sheet, marked, numeric, width)
    marked = [row for row in marked if header is None or row.number != header.number]
    with_values = [row for row in marked if any(map(is_value, row.take(numeric)))]
    doubtful = [row for row in with_values if is_hashtag(row) and _is_whole(row, numeric, width)]
    if doubtful and sheet.file.are_comments is None:
        places = [f"{sheet.noun} {row.number} ({row.cells[0]!r})" for row in doubtful]
        raise Unreadable(
            f"what starts with # on {first_few(places)} could be a comment or a row. "
            "Set domain.comments=true or domain.comments=false."
        )
    rows = sheet.rows
    if sheet.file.are_comments is False:
        # Above the table, "# Made in May, 2024" is still no row.
        top = rows[0].number if rows else 0
        rows = sorted([*rows, *(r for r in with_values if is_hashtag(r) or r.number > top)])
    if header:
        under = [row for row in rows if row.number > header.number][:300]
        if could_be_header(under, numeric):
            raise Unreadable(
                f"{sheet.noun}s {header.number} and {under[0].number} could both be the header. "
                f"Delete {sheet.noun} {header.number} if it is a comment, or else remove its #."
            )
        rows = sorted([header, *rows])
    taken = {row.number for row in rows}
    comments = [row for row in sheet.comments if row.number not in taken]
    return replace(sheet, rows=rows, comments=comments)


def _is_whole(row: Row, numeric: Sequence[int], width: int) -> bool:
    is_as_wide = max(numeric) < len(row.cells) and not any(row.cells[width:])
    return is_as_wide and all(is_value(cell) or is_missing(cell) for cell in row.take(numeric))


def _marked_header(
    sheet: Sheet, comments: Sequence[Row], numeric: Sequence[int], width: int
) -> Row | None:
    """The last comment above the data that heads each column, if no row is the header."""
    rows, has_header = sheet.rows, sheet.file.has_header
    first = next((i for i, row in enumerate(rows) if any(map(is_value, row.take(numeric)))), None)
    if has_header is False or first is None or any(has_headings(r, numeric) for r in rows[:first]):
        return None

    def is_header(row: Row) -> bool:
        if used_width(row.cells) != width or not all(row.cells[1:width]):
            return False
        # Numbers are headings only if a header was promised, which would otherwise cost a row.
        may_be_numbered = has_header is True and len(numeric) > 1
        return has_headings(row, numeric) or (
            may_be_numbered and could_be_header([row, *rows[first : first + 300]], numeric)
        )

    above = [_unmarked(row, width) for row in comments if row.number < rows[first].number]
    return next(filter(is_header, reversed(above)), None)


def _unmarked(row: Row, width: int) -> Row:
    first, *others = row.cells
    if first == "#" and used_width(row.cells) > width:
        return Row(row.number, others)
    return Row(row.number, [re.sub(r"^#+\s*", "", first), *others])
