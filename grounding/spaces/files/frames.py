"""The formats of other programs: those that pandas reads, and those that it does not."""

import io
from typing import Any, NamedTuple

from grounding.errors import first_line
from grounding.spaces.files.sheet import Row, Sheet, TableFile, Unreadable
from grounding.spaces.files.values import StoredNumber


class _Format(NamedTuple):
    name: str
    reader: str = ""  # A function of pandas.
    package: str = ""  # What that needs.


FORMATS = {
    ".parquet": _Format("a Parquet file", "read_parquet", "pyarrow"),
    ".feather": _Format("a Feather file", "read_feather", "pyarrow"),
    ".ods": _Format("an OpenDocument spreadsheet", "read_excel", "odfpy"),
    ".dta": _Format("a Stata file", "read_stata"),
    ".sav": _Format("an SPSS file"),
    **dict.fromkeys((".rds", ".rda", ".rdata"), _Format("a file of R")),
}


def read_frame(data: bytes, file: TableFile) -> Sheet:
    """The rows of a file whose ending is one of `FORMATS`."""
    import pandas as pd  # Late: it is slow to import.

    form = FORMATS[file.path.suffix.lower()]
    if not form.reader:
        raise Unreadable(f"it is {form.name}. Save it as CSV.")
    is_spreadsheet = form.reader == "read_excel"
    settings = {"engine": "odf", "sheet_name": None, "header": None, "na_filter": False}
    try:
        frame = getattr(pd, form.reader)(io.BytesIO(data), **(settings if is_spreadsheet else {}))
    except ImportError:
        advice = f"Save it as CSV, or pip install {form.package}."
        raise Unreadable(f"it is {form.name}. {advice}") from None
    except Exception as error:  # Each engine has errors of its own.
        cause = first_line(error).rstrip(".")
        raise Unreadable(f"it fails as {form.name} ({cause}). Save it as CSV.") from None
    if is_spreadsheet:
        return Sheet(file, form.name, _rows(_only_sheet(frame, file.worksheet)), "row")
    if any(frame.index.names) or frame.index.inferred_type == "string":
        frame = frame.reset_index()
    return Sheet(file, form.name, _rows(frame), "row", list(map(str, frame.columns)))


def _only_sheet(sheets: dict[str, Any], chosen: str | None) -> Any:
    found = [frame for title, frame in sheets.items() if chosen in (None, title) and frame.size]
    if len(found) != 1:
        raise Unreadable(f"it needs one sheet of data. Set domain.sheet to: {', '.join(sheets)}.")
    return found[0]


def _rows(frame: Any) -> list[Row]:
    lines = frame.astype(object).where(frame.notna(), "").itertuples(index=False)
    rows = (Row(number, list(map(_as_text, cells))) for number, cells in enumerate(lines, 1))
    return [row for row in rows if any(row.cells)]


def _as_text(value: Any) -> str:
    value = value.tolist() if hasattr(value, "tolist") else value
    return StoredNumber(f"{value:.15g}") if isinstance(value, float) else str(value).strip()
