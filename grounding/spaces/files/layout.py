"""A sheet's rows of data, and what each of its columns is for."""

from collections.abc import Sequence
from dataclasses import dataclass

from grounding.runs.options import added
from grounding.spaces.files.columns import (
    Column,
    ColumnName,
    as_list,
    filter_rows,
    fit_rows,
    named,
    split_columns,
)
from grounding.spaces.files.header import find_start
from grounding.spaces.files.roles import (
    RGB_HEADINGS,
    check_gaps,
    find_concept,
    find_coordinates,
    find_label,
    on_the_globe,
)
from grounding.spaces.files.sheet import Row, Sheet, Unreadable

FEWEST_ROWS = 3


@dataclass(frozen=True, kw_only=True)
class ColumnSettings:
    """The settings of `Table` that pick rows and columns. Empty ones are left to the sheet.

    Attributes:
        label: The column of names, by its heading or its number from 1.
        coordinates: The column or columns of coordinates, named in the same way.
        group: A column that sorts the concepts into groups.
        concept: A column whose value is shared by the rows that are one concept.
        filter: One or more of "COLUMN:VALUE", which a row must meet to be read.
        sd: If coordinates are mean ratings, the column of each one's standard deviation.
        n: The column of their number of raters, or one for each. With `sd` it gives a ceiling.
    """

    label: ColumnName | None = None
    coordinates: tuple[ColumnName, ...] | ColumnName | None = None
    group: ColumnName | None = added(None)
    concept: ColumnName | None = added(None)
    filter: tuple[str, ...] | str | None = added(None)
    sd: tuple[ColumnName, ...] | ColumnName | None = added(None)
    n: tuple[ColumnName, ...] | ColumnName | None = added(None)


@dataclass(frozen=True, kw_only=True)
class Layout:
    """The rows of data, the numbers of the title and header rows, and what each column is for."""

    rows: Sequence[Row]
    filtered_out: int
    titles: Sequence[int]
    header: int | None
    columns: Sequence[Column]
    label: Column
    coordinates: Sequence[Column]
    group: Column | None
    concept: Column | None
    sd: Sequence[Column]
    n: Sequence[Column]
    unused: Sequence[Column]

    @property
    def is_rgb(self) -> bool:
        """Whether the coordinates are a column of colours, or are headed red, green and blue."""
        headings = [str(column.key).rpartition(".")[2] for column in self.coordinates]
        kinds = [column.kind for column in self.coordinates]
        return kinds == ["colour"] or headings in RGB_HEADINGS

    @property
    def figures(self) -> dict[str, object]:
        """What a note says of it."""
        return {
            "label": str(self.label),
            "first_name": self.label.cells[0],
            "coordinates": list(map(str, self.coordinates)),
            "group": str(self.group or ""),
            "concept": str(self.concept or ""),
            "sd_and_n": [str(column) for column in (*self.sd, *self.n)],
            "filtered_out": self.filtered_out,
            "unused": [str(column) for column in self.unused if column.kind != "empty"],
            "empty": [str(column) for column in self.unused if column.kind == "empty"],
            "header": self.header,
            "titles": self.titles,
        }


def find_layout(sheet: Sheet, choices: ColumnSettings, is_sphere: bool) -> Layout:
    """What is not chosen is found from the sheet, or refused if it is ambiguous."""
    if not as_list(choices.coordinates):
        sheet.check_formulas()
    start, header = find_start(sheet)
    fitting, headings = fit_rows(sheet, start, header)
    rows = fitting
    if choices.filter and rows:
        rows = filter_rows(rows, split_columns(rows, headings), as_list(choices.filter))
    if len(rows) < FEWEST_ROWS:
        sheet.settle_faults(len(rows), FEWEST_ROWS)
        holds = "domain.filter leaves" if choices.filter else "it holds"
        raise Unreadable(f"{holds} {len(rows)} rows of data, and an experiment needs 3 or more.")
    columns = split_columns(rows, headings)
    group = None if choices.group is None else named(columns, choices.group, "group")
    concept = None if choices.concept is None else named(columns, choices.concept, "concept")
    sd = [named(columns, name, "sd") for name in as_list(choices.sd)]
    n = [named(columns, name, "n") for name in as_list(choices.n)]
    chosen = [named(columns, name, "coordinates") for name in as_list(choices.coordinates)]
    rest = [column for column in columns if column not in (*chosen, group, *sd, *n)]
    # A column that was filtered on now has one value, which names and places nothing.
    free = [column for column in rest if not choices.filter or len(set(column.cells)) > 1]
    if choices.concept is None:
        concept = find_concept(columns, free, choices.label)
    if choices.label is None:
        # The rows of one word may be one concept, so that column can hold the names too.
        label = find_label([c for c in free if c is not concept or c.key != "concept"])
    else:
        label = named(rest, choices.label, "label")
    free = [column for column in free if column not in (label, concept)]
    if is_sphere:
        chosen = on_the_globe(chosen, free)
    if not chosen:
        chosen = find_coordinates(free, label)
        check_gaps(chosen, may_skip=sheet.file.bad_rows == "skip")
    used = [column for column in (label, *chosen, group, concept, *sd, *n) if column]
    sheet.check_formulas({column.index for column in used})
    return Layout(
        rows=rows,
        filtered_out=len(fitting) - len(rows),
        titles=[row.number for row in sheet.rows[:start] if row is not header],
        header=header.number if header else None,
        columns=columns,
        label=label,
        coordinates=chosen,
        group=group,
        concept=concept,
        sd=sd,
        n=n,
        unused=[column for column in columns if column not in used],
    )
