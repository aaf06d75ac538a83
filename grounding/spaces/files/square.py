"""A square or a triangle of values, with names along its top, its side or both."""

import itertools
from collections import Counter
from collections.abc import Sequence

import numpy as np

from grounding.spaces.files.judgements import Judgements, check_count, read_values
from grounding.spaces.files.sheet import Row, Sheet, Unreadable
from grounding.spaces.files.values import is_missing, is_value
from grounding.spaces.text import normalise
from grounding.text.lists import first_few
from grounding.text.sentences import note

_MOST_TITLES = 50


def is_square(sheet: Sheet) -> bool:
    """Whether the rows are laid out as a matrix, and not as a list of pairs."""
    if len(sheet.rows) > _MOST_TITLES + max((len(row.cells) for row in sheet.rows), default=0):
        return False
    rows = _rows(sheet)
    if not rows or len(rows) > max(len(row.cells) for row in rows) + 1:
        return False
    # A list of pairs has a second name on each row.
    seconds = [cell for row in rows[1:] for cell in row.cells[1:2]]
    return 2 * sum(map(_is_word, seconds)) <= len(seconds)


def names_its_rows_again(sheet: Sheet) -> bool:
    """Whether the headings are the names of the rows, as only a matrix has them."""
    if not is_square(sheet):
        return False
    header, *body = _rows(sheet)
    shared = set(filter(_is_word, header.cells)) & {row.cells[0] for row in body}
    return len(shared) >= max(3, len(body) / 2)


def has_no_names(sheet: Sheet) -> bool:
    """Whether a square holds values alone. Its first row and column could also be numeric names."""
    rows = _rows(sheet)
    corner, *top = rows[0].cells
    edges = [corner, *top, *(row.cells[0] for row in rows)]
    if any(map(_is_word, edges)) or len(rows) != max(len(row.cells) for row in rows):
        return False
    # An empty corner is a header's, unless it starts an empty diagonal beside fractions.
    diagonal = [cell for place, row in enumerate(rows) for cell in row.take([place])]
    return bool(corner) or not (any(diagonal) or all(map(str.isdecimal, top)))


def read_square(sheet: Sheet, is_unnamed: bool) -> Judgements:
    """Every value of the matrix, its diagonal included. An unnamed one is numbered from 1."""
    rows = _rows(sheet)
    if is_unnamed:
        body = [Row(row.number, [str(name), *row.cells]) for name, row in enumerate(rows, 1)]
        columns = [row.cells[0] for row in body]
    elif _is_header(rows):
        body, columns = _under_header(rows[0].cells, rows[1:])
    else:
        body, columns = _without_header(sheet, rows)
    row_names = [row.cells[0] for row in body]
    # A heading may differ from its row's name in case, or in how an accent is stored.
    spelling = {normalise(name): name for name in row_names}
    columns = [c if c in row_names else spelling.get(normalise(c), c) for c in columns]
    _check_names(row_names, columns)
    names = list(dict.fromkeys([*row_names, *columns]))
    check_count(len(names))
    _check_alignment(sheet, body, len(columns))
    number_of = {name: number for number, name in enumerate(names)}
    first, second, cells, found_on = [], [], [], []
    for row in body:
        for column, cell in zip(columns, row.cells[1:], strict=False):
            if not is_missing(cell):
                first.append(number_of[row.cells[0]])
                second.append(number_of[column])
                cells.append(cell)
                found_on.append(row.number)
    values = read_values(sheet, cells, found_on)
    account = note("files.square", file=sheet.file.path.name, form=sheet.form, names=len(names))
    return Judgements(names, np.array(first, np.intp), np.array(second, np.intp), values, account)


def _is_word(cell: str) -> bool:
    return not (is_missing(cell) or is_value(cell))


def _rows(sheet: Sheet) -> list[Row]:
    """The rows under any titles, without an empty margin on the left or on the right."""
    rows = [Row(0, sheet.header), *sheet.rows] if sheet.header else sheet.rows
    rows = list(itertools.dropwhile(lambda row: sum(map(bool, row.cells)) < 2, rows))
    filled = [[i for i, cell in enumerate(row.cells) if cell] or [0] for row in rows]
    margin = min((places[0] for places in filled), default=0)
    return [
        Row(row.number, row.cells[margin : places[-1] + 1] or [""])
        for row, places in zip(rows, filled, strict=True)
    ]


def _is_header(rows: Sequence[Row]) -> bool:
    corner, *headings = rows[0].cells
    # Names may be numbers too.
    repeats_rows = headings == [row.cells[0] for row in rows[1:]]
    return not corner or repeats_rows or any(map(_is_word, headings))


def _under_header(header: Sequence[str], body: list[Row]) -> tuple[list[Row], list[str]]:
    """The rows, each starting with its name, and the names of the columns."""
    starts = [row.cells[0] for row in body]
    if all(map(_is_word, header[1:])) and header[0] and not any(map(_is_word, starts)):
        if len(body) != len(header):
            raise Unreadable(
                f"it has {len(header)} named columns, but {len(body)} rows that start with no "
                "name. Put the rows' names in the first column."
            )
        named = zip(header, body, strict=True)
        return [Row(row.number, [name, *row.cells]) for name, row in named], list(header)
    # R leaves the corner's cell out.
    is_short = bool(header[0]) and all(len(header) < len(row.cells) for row in body[-1:])
    return body, list(header if is_short or header[0] in starts else header[1:])


def _without_header(sheet: Sheet, body: list[Row]) -> tuple[list[Row], list[str]]:
    """The columns are taken to be in the order of the rows."""
    if not any(_is_word(row.cells[0]) for row in body):
        raise Unreadable("it has no names. Put them in a first row or a first column.")
    is_triangle = len(body[0].cells) == 2 and len(body[-1].cells) == len(body) + 1
    if is_triangle and len({row.cells[-1] for row in body}) > 1:
        # It has no diagonal, so its first row is a name alone, which passed for a title.
        above = [row for row in sheet.rows if row.number < body[0].number]
        if not above:
            raise Unreadable("its triangle has no diagonal. Put the first name on a row above it.")
        body = [Row(above[-1].number, list(filter(None, above[-1].cells))), *body]
    return body, [row.cells[0] for row in body]


def _check_names(rows: Sequence[str], columns: Sequence[str]) -> None:
    for side, names in (("row", rows), ("column", columns)):
        if "" in names:
            raise Unreadable(f"{side} {names.index('') + 1} of the matrix has no name.")
        if twice := [name for name, count in Counter(names).items() if count > 1]:
            raise Unreadable(f"more than one {side} is named {first_few(twice)}. Rename them.")
    # A triangle without its diagonal lacks the first name on one side, and the last on the other.
    if set(rows) == set(columns) or rows[1:] == columns[:-1] or rows[:-1] == columns[1:]:
        return
    only_rows = [repr(name) for name in rows if name not in columns]
    only_columns = [repr(name) for name in columns if name not in rows]
    raise Unreadable(
        f"its rows and columns have different names. Only a row: {first_few(only_rows) or 'none'}. "
        f"Only a column: {first_few(only_columns) or 'none'}. Give both the same names."
    )


def _check_alignment(sheet: Sheet, body: Sequence[Row], columns: int) -> None:
    for row in body:
        if len(row.cells) > columns + 1:
            raise Unreadable(
                f"{sheet.noun} {row.number} has {len(row.cells) - 1} values, but the matrix has "
                f"{columns} columns."
            )
    lengths = [len(row.cells) for row in body]
    if all(longer == shorter + 1 for longer, shorter in itertools.pairwise(lengths)):
        raise Unreadable(
            "its rows grow shorter, so its values are not under their columns. "
            "Start each row of an upper triangle with empty cells."
        )
