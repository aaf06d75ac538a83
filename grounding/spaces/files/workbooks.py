"""Excel workbooks."""

import io
import warnings
import zipfile
from collections.abc import Iterator
from typing import Any

from grounding.spaces.files import limits
from grounding.spaces.files.delimited import HeaderTest
from grounding.spaces.files.sheet import (
    Formula,
    HoldsNoNumbers,
    Row,
    Sheet,
    TableFile,
    Unreadable,
    is_comment,
)
from grounding.spaces.files.values import StoredNumber, is_value

_EXCEL_ROWS = 2**20


def read_workbook(data: bytes, file: TableFile, is_header: HeaderTest | None) -> Sheet:
    """The worksheet that `file` names, or else the only one that shows a header or numbers."""
    try:
        with warnings.catch_warnings(action="ignore"):  # About styles, which do not matter here.
            titles, sheets = _read_worksheets(data, file)
    except Unreadable:
        raise
    except Exception:  # A damaged workbook fails in zipfile, in the XML parser or in openpyxl.
        raise Unreadable(
            "it is not an xlsx workbook. Unpack it if it is an archive, "
            "or save it again as xlsx or as CSV."
        ) from None
    # A sheet without the header, or with no number on it, is a note and not a rival table.
    shows_data = is_header or (lambda cells: any(map(is_value, cells)))
    found = [
        title
        for title, sheet in sheets.items()
        if any(shows_data(row.cells) for row in (*sheet.rows, *sheet.comments))
    ]
    if len(found) == 1:
        return sheets[found[0]]
    if not found:
        for sheet in sheets.values():
            sheet.check_formulas()
        if is_header:
            return Sheet(file, "a workbook", [])
    problem = "several sheets hold data" if found else "the sheet is missing or has no numbers"
    remedy = "Keep only" if is_header else "Set domain.sheet to"
    kind = Unreadable if found else HoldsNoNumbers
    raise kind(f"{problem}. {remedy} one of: {', '.join(found or titles)}.")


def _read_worksheets(data: bytes, file: TableFile) -> tuple[list[str], dict[str, Sheet]]:
    """All the titles, and the sheets that are in question."""
    archive, chosen = zipfile.ZipFile(io.BytesIO(data)), file.worksheet
    has_formulas = _survey(archive, chosen)
    pages, sheets = _pages(data, stored_values=True), {}
    written = _pages(data, stored_values=False) if has_formulas else {}
    for title in (title for title in pages if chosen in (None, title)):
        formulas = []
        if has_formulas:
            formulas = _uncomputed(pages[title], written[title], _awaits_calculation(archive))
        rows = list(_rows(pages[title], formulas))
        comments = [row for row in rows if is_comment(row.cells)]
        rows = [row for row in rows if not is_comment(row.cells)]
        form = f"sheet {title!r}"
        sheets[title] = Sheet(file, form, rows, "row", comments=comments, formulas=formulas)
    return list(pages), sheets


def _survey(archive: zipfile.ZipFile, chosen: str | None) -> bool:
    """Whether any sheet has formulas. It also counts rows, which openpyxl takes minutes over."""
    has_formulas = False
    for name in (name for name in archive.namelist() if "worksheets/" in name):
        rows, rest = 0, b""
        with archive.open(name) as part:
            while chunk := part.read(2**20):
                has_formulas |= b"f>" in (xml := rest[-(2**20) :] + chunk)
                *whole, rest = xml.split(b"row>")
                rows += sum(b"v>" in row or b"is>" in row for row in whole)
                # A full sheet may stand beside the chosen one.
                if chosen is None or rows > _EXCEL_ROWS:
                    limits.check_rows(rows)
                if part.tell() > 5 * limits.MAX_BYTES:
                    break
    if sum(part.file_size for part in archive.filelist) > (most := 5 * limits.MAX_BYTES):
        raise Unreadable(f"it unpacks to over {most // 2**20} MB. Use a part of it.")
    return has_formulas


def _pages(data: bytes, stored_values: bool) -> dict[str, Any]:
    import openpyxl

    book: Any = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=stored_values)
    for page in book.worksheets:
        page.reset_dimensions()  # Some writers get them wrong.
    return {page.title: page for page in book.worksheets}


def _awaits_calculation(archive: zipfile.ZipFile) -> bool:
    books = (archive.read(name) for name in archive.namelist() if name.endswith("workbook.xml"))
    return any(b'fullCalcOnLoad="1"' in book for book in books)


def _uncomputed(stored: Any, written: Any, awaits_calculation: bool) -> list[Formula]:
    """The formulas whose value no spreadsheet has stored. One alone on its row is a title."""
    found = []
    for values, cells in zip(stored.iter_rows(), written.iter_rows(), strict=True):
        if sum(cell.value is not None for cell in cells) > 1:
            found += [v for v, cell in zip(values, cells, strict=True) if cell.data_type == "f"]
    # openpyxl stores no value for a formula, and XlsxWriter stores 0 for each.
    if not (awaits_calculation and all(cell.value == 0 for cell in found)):
        found = [cell for cell in found if cell.value is None and cell.data_type != "str"]
    return [Formula(cell.row, cell.column - 1, cell.coordinate) for cell in found]


def _rows(page: Any, formulas: list[Formula]) -> Iterator[Row]:
    unknown = {(formula.row, formula.column) for formula in formulas}
    for number, line in enumerate(page.iter_rows(values_only=True), 1):
        if number > _EXCEL_ROWS:
            limits.check_rows(number)
        cells = ["" if (number, i) in unknown else _as_text(value) for i, value in enumerate(line)]
        if any(cells):
            yield Row(number, cells)


def _as_text(value: object) -> str:
    if isinstance(value, float):
        # Excel stores 0.30000000000000004 for what it shows as 0.3.
        return StoredNumber(f"{value:.15g}")
    return "" if value is None else str(value).strip()
