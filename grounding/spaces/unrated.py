"""Names that have no values yet: one on each line, or a table with columns of context."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from grounding.errors import require
from grounding.runs.digests import digest
from grounding.spaces.domain import Domain
from grounding.spaces.files.archives import refusing
from grounding.spaces.files.checks import Names, number_reader
from grounding.spaces.files.columns import Column, fit_rows, split_columns
from grounding.spaces.files.header import NAME_HEADINGS
from grounding.spaces.files.reader import read_sheet
from grounding.spaces.files.sheet import (
    BadRow,
    Row,
    Sheet,
    TableFile,
    Unreadable,
    is_hashtag,
    used_width,
)
from grounding.spaces.item_columns import ItemColumns
from grounding.text.sentences import note

_MOST_TITLES = 5
_LIKE_A_HEADING = re.compile(
    r"(.*[ _.])?(names?|words?|labels?|terms?|concepts?|items?|stimul(us|i)|stims?|lemmas?|tokens?)"
    r"|nouns?|verbs?|adjectives?|targets?|cues?|objects|text|english|wordlist|x|v1|0"
)


@dataclass(frozen=True)
class Unrated:
    """A file's names in its own order, with repeats, and its columns in the same order."""

    names: Sequence[str]
    columns: ItemColumns
    notes: Sequence[str]

    @property
    def checksum(self) -> str:
        """A hash of all its cells, so that a run on an edited list gets a folder of its own."""
        return digest([self.columns.headings, self.columns.rows])


def read_unrated(path: str | Path, like: Domain | None = None) -> Unrated:
    """The file that `predict` names.

    A table needs a heading such as "name" or "word" over its names, or the one that the domain
    `like` has. That domain's `encoding`, `decimal`, `missing` and `bad_rows` hold here too.
    """
    path = Path(path).expanduser()
    require(path.is_file(), f"There is no file {path}. Check predict.")
    file = TableFile(
        path,
        getattr(like, "encoding", None),
        "domain",
        "skip" if getattr(like, "bad_rows", None) == "skip" else "refuse",
        is_limited=True,
        decimal=getattr(like, "decimal", None),
        codes=getattr(like, "missing_codes", ()),
    )
    own_heading = getattr(like, "name_heading", "").casefold()
    wanted = list(filter(None, [own_heading, *NAME_HEADINGS]))
    with refusing(path):
        sheet, header = _sheet_and_header(file, wanted)
        start = sheet.rows.index(header) + 1 if header else 0
        rows, headings = fit_rows(sheet, start, header)
        columns = split_columns(rows, headings)
        label = _find_label(columns, wanted, len(rows))
        if not (header or sheet.header):
            _refuse_unknown_heading(label, wanted)
        sheet.check_formulas([label.index])
        names, kept = [], []
        for index, row in enumerate(rows):
            try:
                # Nothing is matched with these names, so two may differ in case alone.
                names.append(Names().take(label.cells[index], ""))
                kept.append([column.cells[index] for column in columns])
            except BadRow as fault:
                sheet.add_fault(row.number, fault)
        problems = sheet.settle_faults(len(names), 1)
    notes: list[str] = [note("files.unrated", file=path.name, names=len(names), label=str(label))]
    if passed := [row.number for row in (*sheet.rows[:start], *sheet.comments)]:
        notes.append(note("files.header_or_comment", noun=sheet.noun, numbers=passed))
    notes += [*sheet.notes, *sheet.encoding_notes(names), *problems.notes()]
    titles = [column.title for column in columns]
    return Unrated(names, ItemColumns(titles, names, kept, path.name, number_reader(sheet)), notes)


def _sheet_and_header(file: TableFile, wanted: Collection[str]) -> tuple[Sheet, Row | None]:
    def is_header(cells: Sequence[str]) -> bool:
        return any(cell.casefold() in wanted for cell in cells)

    sheet = read_sheet(file, is_header)
    if not sheet.rows:  # No worksheet has a header.
        sheet = read_sheet(file, any)
    hashtags = list(filter(is_hashtag, sheet.comments))
    comments = [row for row in sheet.comments if not is_hashtag(row)]
    rows = [row for row in sheet.rows if not row.cells[0].startswith("```")]  # Markdown's fences.
    sheet = replace(sheet, rows=sorted([*rows, *hashtags]), comments=comments)
    if sheet.header:
        return sheet, None
    # Only a table may have titles. In a list, a later "word" is one of the names.
    wide = [row for row in sheet.rows[: _MOST_TITLES + 1] if used_width(row.cells) > 1]
    tops = [*sheet.rows[:1], *wide[:1]]
    return sheet, next((row for row in tops if is_header(row.cells)), None)


def _find_label(columns: Sequence[Column], wanted: Sequence[str], rows: int) -> Column:
    if not rows:
        raise Unreadable("it holds no names.")
    for heading in wanted:
        if headed := [column for column in columns if column.key == heading]:
            return headed[0]
    first = columns[0]
    is_unsplit = rows > 1 and any(all(mark in cell for cell in first.cells) for mark in ",;|")
    if len(columns) > 1 or is_unsplit:
        raise Unreadable(
            "it may have several columns, and no heading says which holds the names. "
            f"Head them with one of: {', '.join(dict.fromkeys(wanted))}."
        )
    return first


def _refuse_unknown_heading(label: Column, wanted: Sequence[str]) -> None:
    """The first of a bare list may head it, and would then be rated as a name."""
    first, *others = label.cells
    is_capital_alone = len(others) > 2 and first[:1].isupper() and all(map(str.islower, others))
    is_code_alone = "_" in first and not any("_" in other for other in others)
    is_listed = _LIKE_A_HEADING.fullmatch(first.casefold())
    if others and (is_listed or is_capital_alone or is_code_alone):
        raise Unreadable(
            f"its first line, {first!r}, could be a heading or a name. If it is a heading, change "
            f"it to {wanted[0]}. If it is a name, put the line {wanted[0]} above it."
        )
