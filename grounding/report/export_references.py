"""Writes the scorecards in some results folders as the file of reference scores."""

import argparse
import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from grounding.errors import GroundingError, require
from grounding.report.frames import load_results
from grounding.report.presenter import findings_of
from grounding.report.scorecard import references
from grounding.report.scorecard.grid import Scorecard
from grounding.runs.checkpoints import short_names
from grounding.runs.files import to_csv, write_atomically
from grounding.runs.settings import distinct


def export(folders: Sequence[Path], path: Path) -> int:
    """Write the file, and return its number of rows. Runs of an earlier method are left out."""
    runs = distinct(run for folder in folders for run in load_results(folder).runs)
    names = short_names(runs)
    records = []
    for model in dict.fromkeys(names.values()):
        # Each model is judged alone, so that its rows do not depend on the others' settings.
        own = [run for run in runs if names[run] == model]
        findings = references.publishable(Scorecard.of(findings_of(own)).findings)
        keys = {run: references.key_of(run) for run in {finding.run for finding in findings}}
        # So is its name, since its precision has a column of its own.
        name = short_names(own)[own[0]]
        records += [references.record_of(each, name, keys[each.run]) for each in findings]
    require(records, "These runs have no cell of a scorecard. Run `sweep=scorecard` first.")
    cells = Counter((r["model"], r["family"], r["property"], r["question"]) for r in records)
    (model, _, name, question), count = cells.most_common(1)[0]
    require(
        count == 1,
        f"{count} runs ask whether {name} is {question} in {model}. Keep only one of them.",
    )
    records.sort(key=lambda record: record["parameters"] or 0)
    write_atomically(path, to_csv(records).replace("\r\n", "\n"))
    return len(records)


def main() -> None:
    """Read the command line, and write the file."""
    program = "python -m grounding.report.export_references"
    parser = argparse.ArgumentParser(prog=program, description=__doc__)
    parser.add_argument("out", nargs="+", type=Path, help="folders that hold `runs`")
    parser.add_argument(
        "--to", type=Path, default=str(references.FILE), help="default: the package's own file"
    )
    arguments = parser.parse_args()
    try:
        print(f"Wrote {export(arguments.out, arguments.to)} scores to {arguments.to}")
    except GroundingError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
