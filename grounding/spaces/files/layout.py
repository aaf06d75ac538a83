"""A sheet's rows of data, and what each of its columns is for."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from grounding.runs.options import added
from grounding.spaces.files.categories import Category, holds_words
from grounding.spaces.files.columns import (
    Column,
    ColumnName,
    as_list,
    filter_rows,
    fit_rows,
    named,
    split_columns,
)
from grounding.spaces.files.header import NAME_CATEGORIES, find_start, value_columns
from grounding.spaces.files.roles import (
    RGB_HEADINGS,
    check_gaps,
    find_concept,
    find_coordinates,
    find_label,
    on_the_globe,
)
from grounding.spaces.files.sheet import Row, Sheet, Unreadable
from grounding.spaces.files.study_columns import (
    EACH_COLUMN,
    errors_of,
    is_rater,
    no_properties,
    rater_columns,
    refuse_raters_as_axes,
    refuse_raters_as_names,
)
from grounding.text.lists import first_few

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
        rater: The column that says who gave each row, or "columns" if each column is one rater.
        categories: Columns of categories, even if they hold numeric codes. They are coordinates.
    """

    label: ColumnName | None = None
    coordinates: tuple[ColumnName, ...] | ColumnName | None = None
    group: ColumnName | None = added(None)
    concept: ColumnName | None = added(None)
    filter: tuple[str, ...] | str | None = added(None)
    sd: tuple[ColumnName, ...] | ColumnName | None = added(None)
    n: tuple[ColumnName, ...] | ColumnName | None = added(None)
    rater: ColumnName | None = added(None)
    categories: tuple[ColumnName, ...] | ColumnName | None = added(None)

    @property
    def named_coordinates(self) -> list[ColumnName]:
        """Those that a setting names."""
        return [*as_list(self.coordinates), *as_list(self.categories)]

    def is_header(self, cells: Sequence[str]) -> bool:
        """Whether a row heads all the named coordinates, which is how a table of text shows it."""
        named = {name.casefold() for name in self.named_coordinates if isinstance(name, str)}
        return bool(named) and len(cells) > 1 and named <= {cell.casefold() for cell in cells}


@dataclass(frozen=True, kw_only=True)
class Layout:
    """The rows of data, the numbers of the title and header rows, and what each column is for.

    Attributes:
        sd: Each coordinate's SD, or its standard error if there is no `n`.
        is_wide: Whether the coordinates are one property, with a column for each rater.
        allows_gaps: Whether a rater's row still counts if some of its answers are missing.
        set_aside: The unused columns of numbers that are taken to be no property.
    """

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
    rater: Column | None
    is_wide: bool
    allows_gaps: bool
    categories: Mapping[Column, Category]
    set_aside: Sequence[Column]
    unused: Sequence[Column]

    @property
    def is_rgb(self) -> bool:
        """Whether the coordinates are a column of colours, or are headed red, green and blue."""
        headings = [str(column.key).rpartition(".")[2] for column in self.coordinates]
        kinds = [column.kind for column in self.coordinates]
        is_plain = not (self.categories or self.is_wide)
        return is_plain and (kinds == ["colour"] or headings in RGB_HEADINGS)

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
            "rater": str(self.rater or ""),
            "is_wide": self.is_wide,
            "categories": list(map(str, self.categories)),
            "set_aside": list(map(str, self.set_aside)),
            "filtered_out": self.filtered_out,
            "unused": [str(column) for column in self.unused if column.kind != "empty"],
            "empty": [str(column) for column in self.unused if column.kind == "empty"],
            "header": self.header,
            "titles": self.titles,
        }


def find_layout(sheet: Sheet, choices: ColumnSettings, geometry: str) -> Layout:
    """What is not chosen is found from the sheet, or refused if it is ambiguous."""
    is_sphere, is_flat = geometry == "sphere", geometry == "euclidean"
    if not choices.named_coordinates:
        sheet.check_formulas()
    start, header = _find_start(sheet, choices)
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
    coded = [named(columns, name, "categories") for name in as_list(choices.categories)]
    chosen += [column for column in coded if column not in chosen]
    is_wide = choices.rater == EACH_COLUMN
    rater = None if choices.rater is None or is_wide else named(columns, choices.rater, "rater")
    rest = [column for column in columns if column not in (*chosen, group, rater, *sd, *n)]
    # A column that was filtered on now has one value, which names and places nothing.
    free = [column for column in rest if not choices.filter or len(set(column.cells)) > 1]
    if choices.concept is None:
        concept = find_concept(columns, free, choices.label)
    if choices.label is None:
        # The rows of one word may be one concept, so that column can hold the names too.
        label = find_label([c for c in free if c is not concept or c.key != "concept"])
        refuse_raters_as_names(label)
    else:
        label = named(rest, choices.label, "label")
    free = [column for column in free if column not in (label, concept)]
    if is_sphere:
        chosen = on_the_globe(chosen, free)
    set_aside: list[Column] = []
    if not chosen:
        set_aside = no_properties(free, rater or next(filter(is_rater, free), None))
        chosen = _properties(sheet, free, set_aside, label, is_wide)
    categories = {
        column: Category(column, label, frozenset(sheet.file.codes))
        for column in chosen
        if column in coded or (holds_words(column) and is_flat and not is_wide)
    }
    are_means = choices.rater is None and all(c.kind == "number" for c in chosen) and not coded
    if are_means and is_flat and not sd:
        sd, n = errors_of(chosen, [c for c in free if c not in chosen], sheet.file.codes)
    used = [column for column in (label, *chosen, group, concept, rater, *sd, *n) if column]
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
        rater=rater,
        is_wide=is_wide,
        allows_gaps=is_flat and choices.rater is not None,
        categories=categories,
        set_aside=[c for c in set_aside if c not in used and c.kind == "number"],
        unused=[column for column in columns if column not in used],
    )


def _find_start(sheet: Sheet, choices: ColumnSettings) -> tuple[int, Row | None]:
    """A table of categories may have no numbers to show where its data starts."""
    top = sheet.rows[:300]
    headers = [at for at, row in enumerate(top) if choices.is_header(row.cells)]
    if headers and not (sheet.header or value_columns(top[headers[0] + 1 :])):
        return headers[0] + 1, top[headers[0]]
    return find_start(sheet)


def _properties(
    sheet: Sheet, free: Sequence[Column], set_aside: Sequence[Column], label: Column, is_wide: bool
) -> list[Column]:
    """The coordinates, where no setting names them."""
    others = [column for column in free if column not in set_aside]
    numbers = [str(column) for column in set_aside if column.kind == "number"]
    if numbers and all(column.kind in ("text", "empty") for column in others):
        raise Unreadable(
            f"its only numbers are in {first_few(numbers)}, which by default hold no property. "
            f"Name the property's column in domain.coordinates. {NAME_CATEGORIES}"
        )
    found = find_coordinates(others, label)
    if is_wide:
        return rater_columns(found)
    refuse_raters_as_axes(found)
    check_gaps(found, may_skip=sheet.file.bad_rows == "skip")
    return found
