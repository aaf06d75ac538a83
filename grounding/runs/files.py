"""Writing that leaves a file whole or absent, also on a file system shared between nodes."""

import csv
import io
import json
import os
import uuid
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from grounding.text.escaping import escape_formula


def write_durably(path: Path, chunks: Iterable[str | bytes]) -> None:
    """Write a file, and wait until it is on the disk."""
    with path.open("wb") as file:
        # An API can send half of a character, which UTF-8 cannot hold but a JSON escape can.
        file.writelines(
            c.encode(errors="backslashreplace") if isinstance(c, str) else c for c in chunks
        )
        file.flush()
        os.fsync(file.fileno())


def write_atomically(path: Path, content: str | bytes) -> None:
    """Write a file under another name, and then rename it into place."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        write_durably(partial, [content])
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def save_figure(figure: Any, stem: Path) -> list[Path]:
    """Write a matplotlib figure as PNG and PDF, and return the two paths."""
    from grounding.runs.plots import encode  # Late: matplotlib is slow to import.

    paths = [stem.with_name(f"{stem.name}.{kind}") for kind in ("png", "pdf")]
    for path in paths:
        write_atomically(path, encode(figure, path.suffix[1:]))
    return paths


def to_json(value: object, indent: int | None = None) -> str:
    """One line of strict JSON, or several with `indent`."""
    return json.dumps(value, indent=indent, ensure_ascii=False, allow_nan=False) + "\n"


def to_csv(records: Sequence[Mapping[str, Any]]) -> str:
    """A row for each record, in which no text can run as a spreadsheet's formula."""
    columns = list(dict.fromkeys(key for record in records for key in record))
    buffer = io.StringIO()
    writer = csv.writer(buffer)
    writer.writerow(map(escape_formula, columns))
    writer.writerows(
        [escape_formula(record.get(column)) for column in columns] for record in records
    )
    return buffer.getvalue()
