"""Several rows for one item, such as one for each participant, as one row with their mean."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from grounding.errors import require
from grounding.runs.grouping import group_by
from grounding.spaces.ceilings import split_half_errors
from grounding.spaces.domain import World
from grounding.spaces.files.layout import FEWEST_ROWS
from grounding.spaces.files.loaded import Concept, ConceptTable, Problems
from grounding.spaces.geometries import Geometry
from grounding.spaces.item_columns import SeveralCells
from grounding.text.sentences import Note, note, say

_DIGITS = 12  # Equal means must stay equal, whatever their sums were.
# A column with such a heading says what each row is a rating of.
_WHAT_WAS_RATED = {
    "attribute",
    "dimension",
    "feature",
    "measure",
    "property",
    "question",
    "scale",
    "task",
    "variable",
}


def averaged(table: ConceptTable, columns: Sequence[str], geometry: Geometry) -> ConceptTable:
    """One row for the rows that have the same name, group, concept and cells in these columns."""
    places = table.columns.places_of(columns)

    def key_of(row: Concept) -> tuple[str, ...]:
        return row.name, row.group, row.concept_id, *(row.cells[place] for place in places)

    sets = list(group_by(table.rows, key_of).values())
    if len(sets) == len(table.rows) and not any(map(_has_gap, table.rows)):
        return table
    means = [_mean_of(same, geometry) for same in sets]
    unrated = [row.name for row in means if _has_gap(row)]
    sets = [same for same, row in zip(sets, means, strict=True) if not _has_gap(row)]
    rows = [row for row in means if not _has_gap(row)]
    require(
        len(rows) >= FEWEST_ROWS or not unrated,
        f"Only {len(rows)} names have an answer on every property. Choose the properties that "
        "were rated together, with domain.coordinates.",
    )
    has_raters = table.has_raters and geometry.name == "euclidean"
    if errors := _errors_of(sets) if has_raters else []:
        rows = [row._replace(error_variances=own) for row, own in zip(rows, errors, strict=True)]
    differing = {
        place for row in rows for place, cell in enumerate(row.cells) if type(cell) is SeveralCells
    }
    properties = {*table.axes, *(level.category for level in table.levels.values())}
    for place in differing:
        heading = table.columns.headings[place]
        example = next(row.cells[place] for row in rows if type(row.cells[place]) is SeveralCells)
        require(
            heading.casefold() not in _WHAT_WAS_RATED or heading in properties,
            f"The rows of one name differ under {heading!r}, so their mean would mix several "
            f"properties. Choose one, as in domain.filter={heading}:{example}, or give each "
            "a column.",
        )
    account = note(
        "spaces.averaged",
        rows=sum(map(len, sets)),
        items=len(rows),
        raters=len({row.rater for row in table.rows}) if table.has_raters else 0,
        has_ceiling=bool(errors),
        differing=[table.columns.headings[place] for place in sorted(differing)],
    )
    left_out = {say("files.problems.unrated_property"): unrated} if unrated else {}
    notes = [*map(_without_repeats, table.notes), account]
    return replace(
        table, rows=rows, notes=notes, problems=Problems(table.problems.named | left_out)
    )


def _has_gap(row: Concept) -> bool:
    return any(map(math.isnan, row.point))


def _mean_of(rows: Sequence[Concept], geometry: Geometry) -> Concept:
    if len(rows) == 1:
        return rows[0]._replace(rater="")
    points = [row.point for row in rows]
    if len(set(points)) == 1:
        point = points[0]
    else:  # The mean of 350° and 10° is 0°.
        point = geometry.world_at(_means(list(map(geometry.position, points))))
    variances = tuple(v / len(rows) for v in _means([row.error_variances for row in rows]))
    by_column = zip(*(row.cells for row in rows), strict=True)
    cells = tuple(own[0] if len(set(own)) == 1 else SeveralCells(own) for own in by_column)
    return rows[0]._replace(point=point, error_variances=variances, cells=cells, rater="")


def _means(rows: Sequence[World]) -> World:
    """Each column's, over the answers that were given. With none, it is NaN."""
    given = ([x for x in column if not math.isnan(x)] for column in zip(*rows, strict=True))
    means = (math.fsum(own) / len(own) if own else math.nan for own in given)
    return tuple(float(f"{mean:.{_DIGITS}g}") for mean in means)


def _errors_of(sets: Sequence[Sequence[Concept]]) -> list[World]:
    """The error variances of each set's mean, or none if too few sets have several raters."""
    rows = [row for same in sets for row in same]
    number_of = {rater: n for n, rater in enumerate(sorted({row.rater for row in rows}))}
    items = np.repeat(np.arange(len(sets)), list(map(len, sets)))
    raters = np.array([number_of[row.rater] for row in rows])
    values = np.array([row.point for row in rows])
    errors, are_given = np.empty((len(sets), values.shape[1])), ~np.isnan(values)
    # The properties that have the same gaps, which is often all of them, are split together.
    for axes in group_by(range(values.shape[1]), lambda n: are_given[:, n].tobytes()).values():
        given = are_given[:, axes[0]]
        own = split_half_errors(items[given], raters[given], values[np.ix_(given, axes)])
        if own is None:
            return []
        errors[:, axes] = own
    # Rounded, so that the order of the rows leaves the checksum alone.
    return list(map(tuple, errors.astype(np.float32).tolist()))


def _without_repeats(said: str) -> str:
    """The account of the file, less its remark that repeated names keep all their points."""
    if isinstance(said, Note) and said.code == "files.table":
        return note(said.code, **{**said.figures, "repeats": []})
    return said
