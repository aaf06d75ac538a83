"""Writes the tutorial's table, in which synthetic participants rate objects on ten scales.

Each answer is drawn around the mean and the SD that the raters of THINGSplus gave that object.
"""

import argparse
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from grounding.cli.failures import exit_status
from grounding.errors import GroundingError, require
from grounding.runs.files import to_csv, write_atomically
from grounding.runs.options import Record
from grounding.spaces.files.headed import Entry
from grounding.spaces.files.loaded import ConceptTable
from grounding.spaces.norms import Objects

# All of THINGSplus's scales from 1 to 7, so that none is picked for its result.
PROPERTIES = tuple(scale for scale in Objects.scales if scale not in ("size", *Objects.withdrawn))
LOWEST, HIGHEST = 1, 7
OBJECTS = 600  # As many as the scorecard's probe takes.
LISTS, PARTICIPANTS_PER_LIST = 3, 20


class Rated(NamedTuple):
    """An object with its published mean and SD on each property."""

    name: str
    means: list[float]
    sds: list[float]


class _Published(Objects):
    """THINGSplus's file, found or downloaded as `domain=objects` does it."""

    def rated(self) -> list[Rated]:
        """Less the homonyms, such as bat1 and bat2, whose name does not say which is meant."""
        of_means, of_sds = ([f"{name}_{part}" for name in PROPERTIES] for part in ("mean", "sd"))
        columns = {name: [name.replace("be_", "be.")] for name in ("uniqueid", *of_means, *of_sds)}

        def read(entry: Entry) -> Rated:
            means, sds = (list(map(entry.number, headings)) for headings in (of_means, of_sds))
            return Rated(entry["uniqueid"].replace("_", " "), means, sds)

        rows = self._rows(self.properties, columns, read, ConceptTable(PROPERTIES))
        return [row for row in rows if not row.name[-1].isdigit()]

    def _missing(self, problem: str, advice: str, name: str) -> GroundingError:
        remedy = f"Save it as FOLDER/{name}, and set the variable GROUNDING_DATA to FOLDER."
        return GroundingError(f"THINGSplus's file {problem}.\n{advice}\n{remedy}")


def trials(objects: Sequence[Rated], seed: int = 0) -> Iterator[Record]:
    """A sample is dealt into lists. Each participant rates one, in an order of their own."""
    rng = np.random.default_rng(seed)
    lists = np.array_split(rng.permutation(len(objects))[:OBJECTS], LISTS)
    for participant in range(LISTS * PARTICIPANTS_PER_LIST):
        for trial, place in enumerate(rng.permutation(lists[participant % LISTS]), 1):
            name, means, sds = objects[place]
            answers = rng.normal(means, sds).round().clip(LOWEST, HIGHEST).astype(int)
            row = {"participant": f"synthetic-{participant + 1:02}", "trial": trial, "word": name}
            yield row | dict(zip(PROPERTIES, answers.tolist(), strict=True))


def main() -> None:
    """Read the command line, and write the file."""
    parser = argparse.ArgumentParser(prog="python -m grounding.example", description=__doc__)
    parser.add_argument(
        "path", nargs="?", type=Path, default="synthetic_ratings.csv", help="default: %(default)s"
    )
    path = parser.parse_args().path
    rows = list(trials(_Published().rated()))
    content = to_csv(rows).encode()
    require(
        not path.exists() or path.read_bytes() == content,
        f"{path} exists, and holds something else. Give another file name.",
    )
    write_atomically(path, content)
    objects, participants = (len({row[key] for row in rows}) for key in ("word", "participant"))
    print(f"Wrote {path}: {participants} synthetic participants rated {objects} objects.")
    print("The answers are drawn from the means and SDs of THINGSplus's raters (CC0).")


if __name__ == "__main__":
    sys.exit(exit_status(main))
