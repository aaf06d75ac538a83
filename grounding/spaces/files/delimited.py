"""Text with a separator between its cells, or with spaces only."""

import csv
import itertools
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from grounding.spaces.files.header import NAME_CATEGORIES
from grounding.spaces.files.sheet import (
    HoldsNoNumbers,
    Row,
    Sheet,
    TableFile,
    Unreadable,
    is_comment,
    is_hashtag,
)
from grounding.spaces.files.values import is_value
from grounding.text.sentences import note

SPLIT_AT_SPACES = "text split at spaces"  # The `form` of such a sheet.
SEPARATORS = {"tab": "\t", "semicolon": ";", "comma": ",", "bar": "|", "space": " "}
_SAMPLE_LINES = 300
_SAMPLE_CHARACTERS = 200_000
_EXCEL_HINT = re.compile('"?sep=."?')
_QUOTED = r'"(?:\\"|[^"])*+"'  # R puts a backslash before a quotation mark in a text.
_QUOTED_WORDS = re.compile(rf'\s*{_QUOTED}(\s+({_QUOTED}|[^\s"]+))*\s*')

HeaderTest = Callable[[Sequence[str]], bool]


class _Split(NamedTuple):
    rows: list[Row]
    comments: list[Row]
    notes: list[str]


def read_delimited(text: str, file: TableFile, is_header: HeaderTest | None) -> Sheet:
    """Unless it is given, the separator is the one that shows the header or the most numbers."""
    lines = text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
    if _EXCEL_HINT.fullmatch(lines[0]):
        lines[0] = ""
    sample = _sample(lines)
    if is_header:
        separator = _by_header(sample, is_header)
    else:
        separator = file.separator or _by_numbers(sample, file.path.suffix.lower() == ".csv")
    widest = max((len(row.cells) for row in _split(sample, separator, False).rows), default=0)
    if file.max_columns and widest > file.max_columns:
        raise Unreadable(f"it has {widest:,} columns, and the limit is {file.max_columns:,}.")
    rows, comments, notes = _split(lines, separator, joins_words=file.joins_words)
    if separator != "comma" and _is_from_r(rows, lines):
        rows[0] = Row(rows[0].number, ["", *rows[0].cells])
    if separator == "space" and rows and not any(map(is_value, rows[0].cells)):
        rows = [_as_title(row, rows[-1]) for row in rows]
    sheet = Sheet(file, f"text split at {separator}s", rows, comments=comments, notes=notes)
    sheet.points_are_decimal = separator != "semicolon"
    sheet.may_group_by_points = separator != "comma"
    return sheet


def _sample(lines: Sequence[str]) -> list[str]:
    """The first lines that hold anything, and fewer of them if they are long."""
    sample = [line for line in lines[: 20 * _SAMPLE_LINES] if line.strip()][:_SAMPLE_LINES]
    sizes = itertools.accumulate(map(len, sample))
    return sample[: max(20, sum(size < _SAMPLE_CHARACTERS for size in sizes))]


def _by_header(sample: Sequence[str], is_header: HeaderTest) -> str:
    """Tabs come first, so that a table of one column may hold commas."""
    splits = {s: _split(sample, s, strict=False) for s in ("tab", "comma", "semicolon", "bar")}
    lines = [(separator, split.rows) for separator, split in splits.items()]
    lines += [(separator, split.comments) for separator, split in splits.items()]
    for separator, rows in lines:
        if any(is_header(row.cells) for row in rows):
            return separator
    return "tab"


def _by_numbers(sample: Sequence[str], is_csv: bool) -> str:
    """The separator that uncovers the most numbers beside a name."""
    named_rows, numbers = {}, {}
    for separator in SEPARATORS:
        split = _split(sample, separator, strict=False)
        rows = [*split.rows, *filter(is_hashtag, split.comments)]
        counts = [(sum(map(is_value, row.cells)), sum(map(bool, row.cells))) for row in rows]
        named = [values for values, filled in counts if 0 < values < filled]
        named_rows[separator], numbers[separator] = len(named), sum(named)
        # Stimuli may be numbered, and then no row has a name.
        unnamed = [values for values, filled in counts if values == filled >= 3]
        if separator != "space" and len(unnamed) > max(2, len(sample) / 2):
            return separator
    # Spaces find the numbers of a tab-separated file too, but would take a bad cell for a name.
    marked = max(("tab", "semicolon", "comma", "bar"), key=lambda s: (named_rows[s], numbers[s]))
    best = marked if 2 * named_rows[marked] >= named_rows["space"] else "space"
    if not named_rows[best] and _is_bare_square(sample):
        return "space"
    if not named_rows[best]:
        raise HoldsNoNumbers(
            "no line has a name beside a number or a hex colour. Each row needs both. "
            f"{NAME_CATEGORIES}"
        )
    # Nobody puts one of these in every name, while a comma may be a decimal mark.
    for separator in ("tab", "semicolon", "bar"):
        if best == "comma" and named_rows[separator] >= named_rows[best]:
            return separator
    if best == "comma" and named_rows["space"] == named_rows[best] and not is_csv:
        spaced = _split(sample, "space").rows
        if any("," in cell and is_value(cell) for row in spaced for cell in row.cells):
            raise Unreadable(
                "its commas could separate cells or mark decimals. "
                "Set domain.separator=comma or domain.separator=space."
            )
    return best


def _is_bare_square(sample: Sequence[str]) -> bool:
    """As numpy.savetxt writes one."""
    rows = _split(sample, "space").rows
    return bool(rows) and len(rows[0].cells) >= len(rows) >= 3 and is_value(rows[0].cells[-1])


def _split(
    lines: Sequence[str], separator: str, strict: bool = True, joins_words: bool = True
) -> _Split:
    """Without `strict`, a line with a stray quotation mark is split as if it had none."""
    mark, rows, comments, joined, end = SEPARATORS[separator], [], [], [], 0
    while end < len(lines):
        start, end = end, end + 1
        line = lines[start]
        cells = line.split() if separator == "space" else [c.strip() for c in line.split(mark)]
        if is_comment(cells[:1] if separator == "space" else cells):
            # Its quotation marks never reach into the next line.
            if separator == "space":
                cells = _join_names(cells) if joins_words else cells
            elif quoted := _read_quoted([line], 0, mark):
                cells = quoted[0]
            comments.append(Row(start + 1, cells))
            continue
        if separator == "space":
            are_apart = not joins_words or _QUOTED_WORDS.fullmatch(line)
            cells = _unquoted(line) if are_apart else _join_names(cells)
        elif '"' in line and (quoted := _read_quoted(lines, start, mark)):
            cells, end = quoted
            if end > start + 1:
                joined.append(f"{start + 1} to {end}")
        elif '"' in line and strict and separator != "tab":  # Most writers of TSV quote nothing.
            raise Unreadable(
                f"line {start + 1} has a stray or unclosed quotation mark. "
                "Inside a quoted cell, write it twice."
            )
        if any(cells) and not (separator == "bar" and set(line) <= set("|-: ")):
            rows.append(Row(start + 1, cells))
    notes: list[str] = [note("files.joined_lines", lines=joined)] if joined else []
    return _Split(rows, comments, notes)


def _read_quoted(lines: Sequence[str], start: int, mark: str) -> tuple[list[str], int] | None:
    """The cells of the row at `start` and the line after it, unless its quotes are stray."""
    following = (lines[index].rstrip(" ") + "\n" for index in range(start, len(lines)))
    reader = csv.reader(following, delimiter=mark, strict=True, skipinitialspace=True)
    try:
        cells = next(reader)
    except csv.Error:
        return None
    if any("\t" in cell and "\n" in cell for cell in cells):
        return None  # Two stray quotes have swallowed the rows between them.
    return [cell.strip() for cell in cells], start + reader.line_num


def _unquoted(line: str) -> list[str]:
    words = re.findall(rf"{_QUOTED}|\S+", line)
    return [word[1:-1].replace('\\"', '"').strip() if _is_quoted(word) else word for word in words]


def _is_quoted(word: str) -> bool:
    return len(word) > 1 and word[0] == word[-1] == '"'


def _is_from_r(rows: Sequence[Row], lines: Sequence[str]) -> bool:
    """R's write.table quotes its headings and its rows' names, and gives those no heading."""
    if len(rows) < 2 or len(rows[0].cells) < 2 or not lines[rows[0].number - 1].endswith('"'):
        return False
    is_quoted = all(lines[row.number - 1].startswith('"') for row in rows)
    return is_quoted and all(len(row.cells) == len(rows[0].cells) + 1 for row in rows[1:])


def _join_names(words: list[str]) -> list[str]:
    """With spaces alone, all from the first word that is no value to the last is one name."""
    plain = [index for index, word in enumerate(words) if not is_value(word)]
    if not plain or len(plain) == len(words):
        return words
    name = " ".join(words[plain[0] : plain[-1] + 1])
    if re.fullmatch('".*"', name):
        name = name[1:-1]
    return [*words[: plain[0]], name, *words[plain[-1] + 1 :]]


def _as_title(row: Row, typical: Row) -> Row:
    """A line of words alone is a header only if it has a word for each column."""
    if len(row.cells) != len(typical.cells) and not any(map(is_value, row.cells)):
        return Row(row.number, [" ".join(row.cells)])
    return row
