"""The one reader of tables: from a file of CSV, TSV, plain text, JSON or xlsx to a `Sheet`."""

from grounding.spaces.files import limits
from grounding.spaces.files.archives import DECOMPRESSORS
from grounding.spaces.files.arrays import ARRAY_MARKS, read_array
from grounding.spaces.files.delimited import HeaderTest, read_delimited
from grounding.spaces.files.frames import FORMATS, read_frame
from grounding.spaces.files.json_tables import is_json_lines, read_json
from grounding.spaces.files.sheet import Sheet, TableFile, Unreadable
from grounding.spaces.files.workbooks import read_workbook

_JSON_ENDINGS = (".json", ".jsonl", ".ndjson")


def read_sheet(file: TableFile, is_header: HeaderTest | None = None) -> Sheet:
    """The file's rows, or `Unreadable`.

    The separator or worksheet is the one that shows a header, if `is_header` can tell one, and
    otherwise the one that shows numbers.
    """
    if not file.path.is_file():
        raise Unreadable(f"there is no such file. Check {file.group}.path.")
    ending = file.path.suffix.lower()
    if is_limited := file.is_limited or ending in (*_JSON_ENDINGS, ".xlsx"):
        limits.check_bytes(file.path)
    data = file.path.read_bytes()
    if ending in FORMATS:
        sheet = read_frame(data, file)
        limits.check_rows(len(sheet.rows))
        return sheet
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise Unreadable("it is an old or a locked Excel file. Save it as plain xlsx, or as CSV.")
    if data.startswith(tuple(DECOMPRESSORS)):
        raise Unreadable("it is compressed. Unpack it first.")
    if data.startswith(ARRAY_MARKS):
        return read_array(data, file)
    if data.startswith(b"PK\x03\x04"):
        sheet = read_workbook(data, file, is_header)
    else:
        text, encoding = _decode(data, file)
        del data
        is_json = ending in _JSON_ENDINGS or text.lstrip()[:1] == "{"
        if is_limited:
            is_one_document = is_json and not is_json_lines(text)
            check = limits.check_json if is_one_document else limits.check_lines
            check(text)
        sheet = read_json(text, file) if is_json else read_delimited(text, file, is_header)
        sheet.encoding = encoding
    if is_limited:
        limits.check_rows(len(sheet.rows))
    return sheet


def _decode(data: bytes, file: TableFile) -> tuple[str, str]:
    """The text and its encoding."""
    import chardet

    encoding, setting = file.encoding, f"{file.group}.encoding"
    if not encoding:
        # All of the bytes, or a late accent would pass for ASCII.
        era, size = chardet.EncodingEra.MODERN_WEB, max(len(data), 1)
        encoding = chardet.detect(data, encoding_era=era, max_bytes=size)["encoding"]
    try:
        text = data.decode(encoding).lstrip("\ufeff") if encoding else ""
    except (LookupError, UnicodeError) as error:
        raise Unreadable(f"{error}. Set {setting} to its encoding, such as cp1252.") from None
    if not encoding or "\0" in text:
        raise Unreadable(f"it is not text. Give CSV, TSV, JSON or xlsx, or set {setting}.")
    return text, encoding
