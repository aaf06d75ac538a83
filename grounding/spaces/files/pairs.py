"""A list of pairs, each with a value, and perhaps with who gave it."""

import itertools
import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from grounding.spaces.files.checks import tidy_id
from grounding.spaces.files.columns import Column, ColumnName, fit_rows, named, split_columns
from grounding.spaces.files.header import find_start
from grounding.spaces.files.judgements import Judgements, check_count, read_values
from grounding.spaces.files.sheet import Sheet, Unreadable
from grounding.spaces.files.values import is_missing
from grounding.text.lists import first_few
from grounding.text.sentences import note

_RATER = re.compile(r"(rater|participant|subject|annotator|judge|worker)[ _.]?(id)?")
_INDEX_HEADINGS = ("", "#", "id", "index")


def read_pairs(
    sheet: Sheet,
    pair: Sequence[ColumnName] | None,
    value: Sequence[ColumnName],
    rater: ColumnName | None,
) -> Judgements:
    """Every value of the list. Several `value` columns are one rater each.

    Columns that are not given are found from the sheet, or refused if it is ambiguous.
    """
    start, header = find_start(sheet)
    if start == len(sheet.rows):
        raise Unreadable("it holds no rows of data.")
    rows, headings = fit_rows(sheet, start, header)
    columns = split_columns(rows, headings)
    scores = [named(columns, name, "value") for name in value]
    who = _find_rater(columns) if rater is None else named(columns, rater, "rater")
    if who and len(scores) > 1:
        raise Unreadable(f"{who} names raters, so domain.value must be one column.")
    rest = [column for column in columns if column is not who and column not in scores]
    sides = [named(columns, name, "pair") for name in pair] if pair else _find_pair(rest)
    scores = scores or [_find_value([column for column in rest if column not in sides])]
    needed = [*sides, *filter(None, [who])]
    sheet.check_formulas({column.index for column in (*needed, *scores)})
    whole = []
    for place, row in enumerate(rows):
        if empty := [column for column in needed if not column.cells[place]]:
            sheet.add_fault(row.number, f"has nothing in {empty[0]}")
        else:
            whole.append(place)
    names = sorted({tidy_id(cell) for side in sides for cell in {side.cells[p] for p in whole}})
    check_count(len(names))
    given = np.array([[not is_missing(score.cells[p]) for p in whole] for score in scores])
    of_score, among_whole = np.nonzero(given)
    of_row = np.array(whole)[among_whole].tolist()
    cells = [scores[s].cells[r] for s, r in zip(of_score.tolist(), of_row, strict=True)]
    values = read_values(sheet, cells, [rows[r].number for r in of_row])
    account = note(
        "files.pairs",
        file=sheet.file.path.name,
        form=sheet.form,
        count=np.isfinite(values).sum(),
        names=len(names),
        sides=list(map(str, sides)),
        scores=list(map(str, scores)),
        unused=[str(column) for column in columns if column not in (*needed, *scores)],
        rater=str(who) if who and len(scores) == 1 else "",
    )
    first, second = (_places(side, of_row, names) for side in sides)
    if len(scores) > 1:
        return Judgements(names, first, second, values, account, raters=of_score)
    raters = np.unique(who.cells, return_inverse=True)[1][of_row] if who else None
    return Judgements(names, first, second, values, account, raters, scores[0].heading or "")


def _places(side: Column, rows: Sequence[int], names: Sequence[str]) -> NDArray[np.intp]:
    """The place among `names` of the name in each of these rows."""
    place_of = {name: place for place, name in enumerate(names)}
    of_cell = {cell: place_of.get(tidy_id(cell)) for cell in set(side.cells)}
    return np.array([of_cell[side.cells[row]] for row in rows], np.intp)


def _find_rater(columns: Sequence[Column]) -> Column | None:
    found = [column for column in columns if _RATER.fullmatch(column.key or "")]
    if len(found) > 1:
        raise Unreadable(f"the raters could be in {first_few(found, ' or ')}. Set domain.rater.")
    return found[0] if found else None


def _find_pair(columns: Sequence[Column]) -> list[Column]:
    """The only two columns of text that share names."""
    worded = [c for c in columns if c.kind == "text" and len(set(c.cells)) > 1]
    found = [(a, b) for a, b in itertools.combinations(worded, 2) if set(a.cells) & set(b.cells)]
    if len(found) != 1:
        raise Unreadable(
            "it is no square or triangle, and it is unclear which columns name a pair. "
            f"Set domain.pair to two of {first_few(columns)}, as in [first,second] or [1,2]."
        )
    return list(found[0])


def _find_value(columns: Sequence[Column]) -> Column:
    found = [c for c in columns if c.kind == "number" and c.key not in _INDEX_HEADINGS]
    if len(found) != 1:
        problem = (
            f"could be in {first_few(found, ' or ')}" if found else "are in no column of numbers"
        )
        raise Unreadable(
            f"the values {problem}. Set domain.value to a column, or to a list of one per rater."
        )
    return found[0]
