"""A table that is ready to print, and its Markdown and CSV."""

import itertools
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from grounding.runs.files import to_csv
from grounding.text.escaping import escape_markdown


@dataclass(frozen=True)
class Cell:
    """A value as text, with its interval and the published figure if it has them."""

    text: str
    interval: str = ""
    paper: str = ""

    @property
    def printed(self) -> str:
        """All of it on one line."""
        return " ".join(filter(None, [self.text, self.interval, self.paper and f"({self.paper})"]))

    @property
    def below(self) -> list[str]:
        """The small lines under the value: its spread, its interval and its marks."""
        return re.split(r" (?=[(\[]|of \d+ seed)", self.interval) if self.interval else []


@dataclass(frozen=True)
class Section:
    """One grid of cells under a heading."""

    heading: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    groups: Sequence[str] = ()  # A heading above each column; equal neighbours share one.
    labels: int = 1  # How many columns are text, set flush left.

    @classmethod
    def of_text(
        cls, heading: str, columns: Sequence[str], rows: Iterable[Sequence[Any]], labels: int = 0
    ) -> "Section":
        """A section from plain values. By default every column is set flush left."""
        cells = [[c if isinstance(c, Cell) else Cell(str(c)) for c in row] for row in rows]
        return cls(heading, columns, cells, labels=labels or len(columns))

    @property
    def full_columns(self) -> list[str]:
        """Each column's name after that of its group."""
        groups = self.groups or [""] * len(self.columns)
        return [f"{group} {name}".strip() for group, name in zip(groups, self.columns, strict=True)]

    @property
    def spans(self) -> list[tuple[str, int]]:
        """Each group's heading, and how many columns it stands over."""
        return [(group, len(list(same))) for group, same in itertools.groupby(self.groups)]

    @property
    def text(self) -> str:
        """All of its words, in which to look for terms."""
        cells = (cell.printed for row in self.rows for cell in row)
        return " | ".join(dict.fromkeys([self.heading, *self.groups, *self.columns, *cells]))

    @property
    def widths(self) -> list[int]:
        """About how many characters each column takes, if its heading wraps."""
        widths = [max(map(len, name.split()), default=0) for name in self.columns]
        for row in self.rows:
            for place, cell in enumerate(row):
                value = len(cell.text) + (len(cell.paper) + 3 if cell.paper else 0)
                widths[place] = max(widths[place], value, *(len(x) * 3 // 4 for x in cell.below))
        return widths

    def in_parts(self, width: int, wrapped: int = 30) -> list["Section"]:
        """The section cut between its groups of numbers, into parts of about `width` characters.

        A column of text is taken to wrap at `wrapped` characters.
        """
        widths, parts = self.widths, [list[int]()]
        room = width - sum(min(each, wrapped) + 2 for each in widths[: self.labels])
        places = range(self.labels, len(widths))
        for _, same in itertools.groupby(places, lambda n: (self.groups and self.groups[n]) or n):
            group = list(same)
            for unit in [group] if sum(widths[n] + 2 for n in group) <= room else zip(group):
                if parts[-1] and sum(widths[n] + 2 for n in (*parts[-1], *unit)) > room:
                    parts.append([])
                parts[-1] += unit
        return [self._with_columns([*range(self.labels), *part]) for part in parts]

    def _with_columns(self, places: Sequence[int]) -> "Section":
        rows = [[row[place] for place in places] for row in self.rows]
        groups = [self.groups[place] for place in places] if self.groups else []
        return replace(self, columns=[self.columns[n] for n in places], rows=rows, groups=groups)


@dataclass(frozen=True)
class PrintedTable:
    """Sections of cells that are ready to print, with the words that belong around them.

    Attributes:
        notes: What a reader needs, to read the numbers rightly.
        records: For the CSV: a row per number, unrounded. Without them it has the printed cells.
        log: How the data was read and the runs were made, which a paper does not print.
        caption: What its rows and its cells are.
        terms: The meaning of each term that it uses.
        subject: The spaces or data sets that tell it from others with its title.
        is_one_page: Whether LaTeX should set it tightly, and never split it between rows.
    """

    title: str
    sections: Sequence[Section]
    notes: Sequence[str] = ()
    records: Sequence[dict[str, Any]] = field(default_factory=list)
    log: Sequence[str] = ()
    caption: str = ""
    terms: Mapping[str, str] = field(default_factory=dict)
    subject: str = ""
    is_one_page: bool = False

    @property
    def all_notes(self) -> list[str]:
        """Its notes, and then its log."""
        return [*self.notes, *self.log]

    @property
    def text(self) -> str:
        """Its cells, headings and config keys, in which to look for terms."""
        keys = (word for note in self.all_notes for word in note.split() if "=" in word)
        return " | ".join([*(section.text for section in self.sections), *keys])

    @classmethod
    def from_record(cls, record: Mapping[str, Any]) -> "PrintedTable":
        """The reverse of `dataclasses.asdict`."""
        sections = [
            Section(**each | {"rows": [[Cell(**cell) for cell in row] for row in each["rows"]]})
            for each in record["sections"]
        ]
        return cls(**{**record, "sections": sections})


def as_markdown(table: PrintedTable) -> str:
    """A heading and a pipe table for each section."""

    def line(cells: Iterable[str]) -> str:
        return "| " + " | ".join(cells) + " |"

    def cell(content: Cell) -> str:
        return replace(content, text=escape_markdown(content.text)).printed

    lines = [f"# {escape_markdown(table.title)}"]
    for section in table.sections:
        lines += ["", f"## {escape_markdown(section.heading)}"] if section.heading else []
        lines += ["", line(map(escape_markdown, section.full_columns))]
        lines += [line("---" for _ in section.columns)]
        lines += [line(map(cell, row)) for row in section.rows]
    terms = [f"{term.rstrip('=')}: {meaning}" for term, meaning in table.terms.items()]
    notes = filter(None, [table.caption, *table.all_notes, *terms])
    lines += ["", *(f"- {escape_markdown(note)}" for note in notes)]
    return "\n".join(lines).rstrip() + "\n"


def as_csv(table: PrintedTable) -> str:
    """Its records, or else its cells as printed."""
    records = table.records or [
        ({"section": section.heading} if len(table.sections) > 1 else {})
        | {column: cell.printed for column, cell in zip(section.full_columns, row, strict=True)}
        for section in table.sections
        for row in section.rows
    ]
    return to_csv(records)
