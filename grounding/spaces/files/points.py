"""From a laid-out sheet to names with points."""

import itertools
import math
from collections.abc import Callable, Collection, Sequence

from grounding.spaces.domain import World
from grounding.spaces.files.checks import (
    MAX_MAGNITUDE,
    Names,
    find_decimal,
    number_reader,
    tidy,
    tidy_id,
)
from grounding.spaces.files.columns import Column
from grounding.spaces.files.layout import FEWEST_ROWS, Layout
from grounding.spaces.files.loaded import Concept, ConceptTable
from grounding.spaces.files.sheet import BadRow, Sheet, Unreadable
from grounding.spaces.files.summaries import find_summaries
from grounding.spaces.files.values import Decimal, is_missing, read_colour, read_number, read_vector
from grounding.spaces.item_columns import ItemColumns
from grounding.spaces.text import normalise
from grounding.text.lists import counted, first_few
from grounding.text.sentences import note, say

_OR_MOVE = " (if it is a concept, move it among them)"

# Why a point has no place in the space, or None if it has one.
Misfit = Callable[[World], str | None]


def read_points(sheet: Sheet, layout: Layout, misfit: Misfit) -> ConceptTable:
    """The sheet's concepts, without those that have a code for a missing value.

    Rows with an empty or broken value are added to its faults, which are then settled.
    """
    numbers = [row.number for row in layout.rows]
    numeric = [
        c
        for c in (*layout.coordinates, *layout.sd, *layout.n)
        if c.kind == "number" and c not in layout.categories
    ]
    levels = {axis: level for c in layout.categories.values() for axis, level in c.levels.items()}
    mark = find_decimal(sheet, numbers, [column.cells for column in numeric])
    read, left_out = _read_rows(sheet, layout, mark)
    points = {number: concept.point for number, concept in read.items()}
    is_rgb = layout.is_rgb and _are_colours(list(points.values()))
    # If none fits, a setting is at fault and no row, which the domain will say.
    some_fit = not all(map(misfit, points.values()))
    labels = dict(zip(numbers, layout.label.cells, strict=True))
    summaries, namesakes = find_summaries(labels, points)
    names, rows = Names(), []
    for number, concept in read.items():
        try:
            problem = misfit(concept.point) if some_fit else None
            if is_rgb:
                problem = problem or _outside_cube(concept.point)
            if problem:
                raise BadRow(f"puts {concept.name!r} at {concept.point}, but {problem}")
            if number in summaries:
                raise BadRow(f"({concept.name!r}) looks like a summary of the other rows{_OR_MOVE}")
            rows.append(concept._replace(name=names.take(concept.name, f"{sheet.noun} {number}")))
        except BadRow as fault:
            sheet.add_fault(number, fault)
    problems = sheet.settle_faults(len(rows), FEWEST_ROWS)
    if len(rows) < FEWEST_ROWS:
        raise Unreadable(f"domain.missing leaves {counted(len(rows), 'row')}, and 3 are needed.")

    def named_row(number: int) -> str:
        return say("files.named_row", name=labels[number], noun=sheet.noun, number=number)

    for problem, numbers in left_out.items():
        problems.named |= {say(f"files.problems.{problem}"): list(map(named_row, numbers))}
    rows = _by_rater(rows, layout) if layout.is_wide else rows
    rows = _with_one_spelling(rows) if layout.group or layout.concept else rows
    if len({row.point for row in rows}) == 1:
        raise Unreadable("all rows have the same point. Check domain.coordinates.")
    dimensions = len(rows[0].point)
    remarks = [*sheet.notes, *sheet.encoding_notes(layout.label.cells)]
    if layout.is_rgb and not is_rgb:
        remarks.append(note("files.not_colours"))
    if namesakes:
        remarks.append(note("files.not_summaries", rows=list(map(named_row, namesakes))))
    account = note(
        "files.table",
        file=sheet.file.path.name,
        form=sheet.form,
        noun=sheet.noun,
        rows=len(read) if layout.is_wide else len(rows),
        dimensions=dimensions,
        has_decimal_commas=mark == "comma",
        has_headings=bool(layout.header or sheet.header),
        comments=[row.number for row in sheet.comments],
        repeats=[] if layout.rater else names.repeats,
        remarks=remarks,
        **layout.figures,
    )
    axes = ("red", "green", "blue") if is_rgb else _axes(layout, dimensions)
    titles = [column.title for column in layout.columns]
    columns = ItemColumns(titles, source=sheet.file.path.name, read_numbers=number_reader(sheet))
    name_heading = layout.label.heading or ""
    has_raters = layout.is_wide or layout.rater is not None
    return ConceptTable(
        axes, rows, [account], problems, is_rgb, name_heading, columns, levels, has_raters
    )


def _read_rows(
    sheet: Sheet, layout: Layout, decimal: Decimal
) -> tuple[dict[int, Concept], dict[str, list[int]]]:
    """The concepts by their row's number, and by the reason the numbers of those left out."""
    read, left_out = {}, dict[str, list[int]]()
    has_raters = layout.is_wide or layout.rater
    all_cells = zip(*(column.cells for column in layout.columns), strict=True)
    for index, (row, cells) in enumerate(zip(layout.rows, all_cells, strict=True)):
        try:
            if has_raters and all(_is_gap(c, index, layout) for c in layout.coordinates):
                left_out.setdefault("unanswered", []).append(row.number)
            elif concept := _concept(layout, index, decimal, sheet.file.codes):
                read[row.number] = concept._replace(cells=cells)
            else:
                left_out.setdefault("marked_missing", []).append(row.number)
        except BadRow as fault:
            # A name alone heads nothing, and the setting would take the row under it.
            is_worded = any(column.cells[index] for column in layout.coordinates)
            may_be_header = index == 0 and is_worded and not (layout.header or sheet.header)
            advice = " (or set domain.header=true)" if may_be_header else ""
            sheet.add_fault(row.number, f"{fault}{advice}")
    return read, left_out


def _is_gap(column: Column, index: int, layout: Layout) -> bool:
    cell = column.cells[index]
    return is_missing(cell) and not (column in layout.categories and cell.casefold() == "none")


def _point(layout: Layout, index: int, decimal: Decimal, codes: Collection[float]) -> World | None:
    """A missing answer is NaN. It is None if the row lacks an answer that it needs, or has none."""
    point: World = ()
    for column in layout.coordinates:
        category, part = layout.categories.get(column), None
        if not (layout.allows_gaps and _is_gap(column, index, layout)):
            part = category.indicators(index) if category else _value(column, index, decimal)
        if part is None or (not category and any(code in part for code in codes)):
            if not layout.allows_gaps or layout.is_rgb:
                return None
            part = (math.nan,) * (len(category.levels) if category else column.list_length or 1)
        point += part
    return None if all(map(math.isnan, point)) else point


def _by_rater(rows: Sequence[Concept], layout: Layout) -> list[Concept]:
    """A row for each answer, from rows that have a column for each rater."""
    raters = [column.title for column in layout.coordinates]
    return [
        row._replace(point=(answer,), rater=rater)
        for row in rows
        for rater, answer in zip(raters, row.point, strict=True)
        if not math.isnan(answer)
    ]


def _concept(
    layout: Layout, index: int, decimal: Decimal, codes: Collection[float]
) -> Concept | None:
    def numbers(columns: Sequence[Column]) -> World:
        return tuple(x for column in columns for x in _value(column, index, decimal))

    def text(column: Column | None, role: str) -> str:
        if column and not column.cells[index]:
            raise BadRow(f"has no {role} in {column}")
        return tidy(column.cells[index]) if column else ""

    if (point := _point(layout, index, decimal, codes)) is None:
        return None
    group, concept_id = text(layout.group, "group"), text(layout.concept, "concept")
    rater = tidy_id(text(layout.rater, "rater")) if layout.rater else ""
    concept = Concept(layout.label.cells[index], point, group, concept_id=concept_id, rater=rater)
    if not layout.sd:
        return concept
    sd, n = numbers(layout.sd), numbers(layout.n)
    if any(code in (*sd, *n) for code in codes):
        return None
    n = n or (1.0,)  # These are standard errors.
    if len(sd) != len(point) or len(n) not in (1, len(point)):
        raise Unreadable(
            f"the coordinates are {first_few(layout.coordinates)}. Give domain.sd a column "
            "for each, in that order, and domain.n as many or one for all."
        )
    if min(sd) < 0 or min(n) < 1:
        raise BadRow("has an SD below 0 or an n below 1")
    variances = (deviation**2 / raters for deviation, raters in zip(sd, itertools.cycle(n)))
    return concept._replace(error_variances=tuple(variances))


def _value(column: Column, index: int, decimal: Decimal) -> World:
    cell = column.cells[index]
    if column.kind == "colour":
        value, wanted = read_colour(cell), "a colour"
    elif column.kind == "vector":
        value, wanted = read_vector(cell), f"a list of {column.list_length} numbers"
        if value and len(value) != column.list_length:
            value = None
    else:
        number = read_number(cell, decimal)
        value, wanted = None if number is None else (number,), "a number"
    if not value or max(map(abs, value)) > MAX_MAGNITUDE:
        found = repr(cell[:40]) if cell else "nothing"
        raise BadRow(f"has {found} in {column}, where {wanted} should be")
    return value


def _with_one_spelling(rows: Sequence[Concept]) -> list[Concept]:
    """As two groups or concepts, "Norway" and "norway" could fall on both sides of a split."""

    def spellings(texts: set[str]) -> dict[str, str]:
        first = {normalise(text): text for text in sorted(texts, reverse=True)}
        return {text: first[normalise(text)] for text in texts}

    groups, ids = spellings({row.group for row in rows}), spellings({r.concept_id for r in rows})
    return [row._replace(group=groups[row.group], concept_id=ids[row.concept_id]) for row in rows]


def _are_colours(points: Sequence[World]) -> bool:
    """An odd row or a few must not turn all the others from colours into plain points."""
    odd = sum(bool(_outside_cube(point)) or any(x % 1 for x in point) for point in points)
    are_shares = odd > 0 and all(x <= 1 for point in points for x in point)
    return odd <= max(1, len(points) / 10) and not are_shares


def _outside_cube(point: World) -> str | None:
    return None if all(0 <= x <= 255 for x in point) else "a colour's channels run from 0 to 255"


def _axes(layout: Layout, dimensions: int) -> tuple[str, ...]:
    if layout.is_wide:
        return ("rating",)
    headings = tuple(
        heading
        for column in layout.coordinates
        for heading in (
            layout.categories[column].levels
            if column in layout.categories
            else [column.heading or ""]
        )
    )
    are_named = len(set(headings) - {""}) == dimensions
    if layout.categories and not are_named:
        raise Unreadable(
            "beside a category, each coordinate must be one column with its own heading."
        )
    return headings if are_named else tuple(str(i + 1) for i in range(dimensions))
