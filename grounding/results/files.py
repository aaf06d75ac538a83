"""Writing that leaves a file whole or absent, also on a file system shared between nodes."""

import json
import os
import uuid
from collections.abc import Iterable
from pathlib import Path


def write_durably(path: Path, chunks: Iterable[str | bytes]) -> None:
    with path.open("wb") as file:
        # An API can send half of a character, which UTF-8 cannot hold but a JSON escape can.
        file.writelines(
            c.encode(errors="backslashreplace") if isinstance(c, str) else c for c in chunks
        )
        file.flush()
        os.fsync(file.fileno())


def write_atomically(path: Path, content: str | bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        write_durably(partial, [content])
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def to_json(value: object, indent: int | None = None) -> str:
    return json.dumps(value, indent=indent, ensure_ascii=False, allow_nan=False) + "\n"
