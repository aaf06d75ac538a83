"""`OUT/archive/` keeps what each command wrote, while `tables/` and `figures/` hold the latest."""

import filecmp
import json
import shutil
from collections.abc import Sequence
from pathlib import Path

from grounding.report.tables.printed import PrintedTable
from grounding.runs.digests import digest
from grounding.text.lists import natural_order

ARCHIVE = "archive"


def keep(paths: Sequence[Path], folder: Path) -> None:
    """Copy a command's files into its own folder, with each table's JSON for the page."""
    folder.mkdir(parents=True, exist_ok=True)
    tables = [path.with_suffix(".json") for path in paths if path.suffix == ".csv"]
    for path in (*paths, *tables):
        if path.is_file():
            shutil.copyfile(path, folder / path.name)


def keep_earlier(out: Path, name: str) -> None:
    """Keep a table that is about to be replaced, unless the archive has it."""
    table = out / "tables" / f"{name}.json"
    if table.is_file() and not _is_kept(table, out):
        files = [*table.parent.glob(f"{name}.*"), *table.parent.glob(f"{name}_tests.*")]
        keep(files, out / ARCHIVE / f"{name}-earlier-{digest(table.read_bytes().hex())[:8]}")


def sweep_tables(out: Path, problems: list[str]) -> list[PrintedTable]:
    """The latest table of each named sweep on each subject. What is damaged goes in `problems`."""
    kept = sorted(out.glob(f"{ARCHIVE}/*/*.json"), key=lambda path: path.stat().st_mtime_ns)
    latest = {(path.stem, path.parent.name.rpartition("-")[0]): path for path in kept}
    latest |= {(p.stem, ""): p for p in out.glob("tables/*.json") if not _is_kept(p, out)}
    tables = []
    for (name, _), path in sorted(latest.items(), key=lambda pair: natural_order(str(pair[0]))):
        # The page makes these itself, from all the runs.
        if not (name.endswith("_tests") or name.startswith(("run_", "sweep_", "scorecard"))):
            try:
                tables.append(PrintedTable.from_record(json.loads(path.read_bytes())))
            except (ValueError, KeyError, TypeError):
                problems.append(f"{path} is damaged. Run its sweep again.")
    return tables


def _is_kept(table: Path, out: Path) -> bool:
    copies = (folder / table.name for folder in out.glob(f"{ARCHIVE}/*"))
    return any(copy.is_file() and filecmp.cmp(table, copy, shallow=False) for copy in copies)
