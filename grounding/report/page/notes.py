"""A table in a file carries all of its runs' notes. On the page, each is said once."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from grounding.report.findings.named import NamedFinding
from grounding.report.tables.printed import PrintedTable
from grounding.runs.grouping import group_by


def notes_on_data(findings: Sequence[NamedFinding]) -> dict[str, list[str]]:
    """For each space that several studies read, the notes that all of its runs share."""
    shared = {}
    for space, own in group_by(findings, lambda finding: finding.space).items():
        runs = list(dict.fromkeys(finding.run for finding in own))
        first, *others = (run.facts["notes"] for run in runs)
        notes = [note for note in first if all(note in other for other in others)]
        if notes and len({run.titles["study"] for run in runs}) > 1:
            shared[space] = notes
    return shared


def without_repeats(
    tables: Sequence[PrintedTable], on_data: Mapping[str, Sequence[str]]
) -> list[PrintedTable]:
    """One study's tables, less the notes on the data and those that an earlier one has."""
    said = [f"{space}: {note}" for space, notes in on_data.items() for note in notes]
    shortened = []
    for table in tables:
        # One table puts the space's name before a note, and another does not.
        log = [n for n in table.log if not any(s == n or s.endswith(f": {n}") for s in said)]
        shortened.append(replace(table, log=log))
        said += log if table.sections else []
    return shortened
