"""The closing tables in the terminal."""

from collections.abc import Iterable

from rich import box
from rich.console import Console
from rich.table import Table

from grounding.report.tables.printed import PrintedTable, Section


def show(tables: Iterable[PrintedTable]) -> None:
    """Print tables with their notes."""
    # No markup, since names and labels are the user's text.
    console = Console(markup=False, emoji=False, highlight=False)
    if not console.is_terminal:
        console.width = 200
    for table in tables:
        for section in table.sections:
            if section.heading:
                console.print(f"\n{section.heading}", soft_wrap=True)
            for part in section.in_parts(console.width, wrapped=20):
                console.print(_drawn(part))
        for note in table.all_notes:
            console.print(note, soft_wrap=True)


def _drawn(section: Section) -> Table:
    table = Table(box=box.SIMPLE_HEAD, collapse_padding=True)
    for place, name in enumerate(section.full_columns):
        is_text = place < section.labels
        table.add_column(name, justify="left" if is_text else "right", overflow="fold")
    for row in section.rows:
        table.add_row(*(cell.printed for cell in row))
    return table
