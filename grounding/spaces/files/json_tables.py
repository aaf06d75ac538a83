"""JSON and JSON Lines."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

from grounding.spaces.files.sheet import Row, Sheet, TableFile, Unreadable
from grounding.spaces.files.values import StoredNumber
from grounding.text.sentences import note


def is_json_lines(text: str) -> bool:
    """Whether each line has an object or a list, where JSON would need a comma between them."""
    return bool(re.match(r"\s*[{\[].*[}\]][^\S\n]*\n\s*[{\[]", text))


def json_lines(text: str) -> Iterator[tuple[int, Any]]:
    """The number and the record of each line that holds anything."""
    return ((n, _parse(line, n)) for n, line in enumerate(text.split("\n"), 1) if line.strip())


def read_json(text: str, file: TableFile) -> Sheet:
    """A list of records or rows, an object from names to points or of columns, or JSON Lines."""
    if is_json_lines(text):
        return _from_records(file, "JSON Lines", "line", list(json_lines(text)))
    document, beside = _unwrapped(_parse(text))
    if isinstance(document, dict):
        pairs = document.items()
        document = _split_form(document) or _by_columns(document) or [_named(*p) for p in pairs]
    if not isinstance(document, list):
        raise Unreadable("it must hold a list of records, or an object from names to points.")
    sheet = _from_records(file, "JSON", "record", list(enumerate(document, 1)))
    if beside:
        sheet.notes = [*sheet.notes, note("files.keys_beside_records", keys=beside)]
    return sheet


def _unwrapped(document: Any) -> tuple[Any, list[str]]:
    """The records of {"title": "...", "colours": [...]}, and the other keys."""
    beside = []
    while isinstance(document, dict):
        inner = [key for key, value in document.items() if isinstance(value, dict | list)]
        if len(inner) != 1 or len(document[inner[0]]) < 3:
            break
        beside += [repr(key) for key in document if key != inner[0]]
        document = document[inner[0]]
    return document, beside


def _split_form(document: dict[str, Any]) -> list[dict[str, Any]] | None:
    """Records from what pandas writes with orient="split"."""
    if not {"columns", "data"} <= set(document) <= {"columns", "index", "data"}:
        return None
    if not all(isinstance(part, list) for part in document.values()):
        return None
    rows, headings = document["data"], document["columns"]
    if not all(isinstance(row, list) for row in rows):
        return None
    if "index" in document:
        rows = [[key, *row] for key, row in zip(document["index"], rows, strict=True)]
        headings = ["", *headings]
    return [_without_repeats(list(zip(map(str, headings), row, strict=True))) for row in rows]


def _named(name: str, value: object) -> dict[str, Any]:
    if not isinstance(value, dict):
        return {"name": name, "value": value}
    # A record that has a name of its own is listed under its id.
    return value | {"id": value.get("id", name)} if "name" in value else {"name": name, **value}


def _by_columns(document: dict[str, Any]) -> list[dict[str, Any]] | None:
    """Records from a column under each key, as pandas writes them; one must be all names."""
    columns = {k: list(v.values()) if isinstance(v, dict) else v for k, v in document.items()}
    if not all(isinstance(column, list) for column in columns.values()):
        return None
    worded = [all(type(cell) is str for cell in column) for column in columns.values()]
    by_index = all(isinstance(v, list) or all(map(str.isdigit, v)) for v in document.values())
    if not (any(worded) and by_index) or len({len(column) for column in columns.values()}) != 1:
        return None
    indices = [list(column) for column in document.values() if isinstance(column, dict)]
    if any(index != indices[0] for index in indices):
        raise Unreadable("its columns do not list the same rows in the same order.")
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def _parse(text: str, first_line: int = 1) -> Any:
    try:
        return json.loads(text, object_pairs_hook=_without_repeats)
    except json.JSONDecodeError as error:
        line = first_line + error.lineno - 1
        raise Unreadable(f"line {line} is not valid JSON ({error.msg}).") from None


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    record: dict[str, Any] = {}
    for key, value in pairs:
        if key in record:
            raise Unreadable(f"the key {key!r} occurs twice in one object. Rename or remove one.")
        record[key] = value
    return record


def _from_records(file: TableFile, form: str, noun: str, records: list[tuple[int, Any]]) -> Sheet:
    notes = _on_inner_records([record for _, record in records])
    if all(isinstance(record, list) for _, record in records):
        rows = [Row(number, list(map(_as_text, cells))) for number, cells in records]
        return Sheet(file, form, [row for row in rows if any(row.cells)], noun, notes=notes)
    for number, record in records:
        if not isinstance(record, dict):
            raise Unreadable(f"{noun} {number} is not an object like the others.")
    flat = [(number, _flatten(record)) for number, record in records]
    header = list(dict.fromkeys(key for _, record in flat for key in record))
    if len(header) > 2 * max(len(record) for _, record in flat) + 10:
        raise Unreadable('its records have different keys. Write {"name": ..., "point": [...]}.')
    rows = [Row(number, [record.get(key, "") for key in header]) for number, record in flat]
    return Sheet(file, form, [row for row in rows if any(row.cells)], noun, header, notes=notes)


def _on_inner_records(records: Sequence[Any]) -> list[str]:
    """A note on the records that lie in lists inside the records, and so are no rows."""

    def count(value: object) -> int:
        if isinstance(value, dict):
            return sum(map(count, value.values()))
        return sum(isinstance(v, dict) + count(v) for v in value) if isinstance(value, list) else 0

    inner = sum(map(count, records))
    return [note("files.inner_records", count=inner)] if inner else []


def _flatten(record: dict[str, Any]) -> dict[str, str]:
    flat: dict[str, str] = {}
    for key, value in record.items():
        is_point = isinstance(value, dict) and value.get("type") == "Point"
        if is_point and isinstance(value.get("coordinates"), list):
            # GeoJSON has the longitude first, where a sphere's points have the latitude.
            axes = ("longitude", "latitude", "altitude")
            flat |= dict(zip(axes, map(_as_text, value["coordinates"]), strict=False))
        elif isinstance(value, dict):
            flat |= {f"{key}.{name}": _as_text(inner) for name, inner in value.items()}
        else:
            flat[key] = _as_text(value)
    return flat


def _as_text(value: object) -> str:
    if isinstance(value, str):
        return value.strip()
    if isinstance(value, float):
        return StoredNumber(json.dumps(value))
    return "" if value is None else json.dumps(value)
