"""Spatial templates: how well people think that a relation fits each cell around a landmark."""

import io
import pickle
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from grounding.errors import require
from grounding.runs.digests import digest
from grounding.runs.facts import DataSize
from grounding.spaces.files.checks import tidy
from grounding.spaces.files.finding import Download, Pinned
from grounding.spaces.files.headed import Entry, read_table
from grounding.spaces.files.loaded import Loaded
from grounding.spaces.files.sheet import BadRow, TableFile
from grounding.text.sentences import note

GRID_SIDE = 7
# The row and column of every cell but the landmark's.
CELLS = [(r, c) for r in range(GRID_SIDE) for c in range(GRID_SIDE) if (r, c) != (3, 3)]
_COLUMNS = {"relation": (), "row": (), "col": ("column",), "rating": ()}

# For each relation, how well it fits each of CELLS, from 0 to 1.
Templates = Mapping[str, Sequence[float]]
_Ratings = dict[str, dict[tuple[float, float], float]]


class RatedTemplates(Pinned):
    """An option that reads the templates rated by the informants of Logan and Sadler (1996)."""

    download = Download(
        "templates/logan_sadler.npy",
        "https://raw.githubusercontent.com/GU-CLASP/spatial_relations_vectors_sltc2018/"
        "db4e3f1193f95c3da1cc8f7650117991f3f556b9/logan_sadler.npy",
        "d7abd5d02c658f5d6375fa024059088989293a5964d3230bad5d1e18e18e1d02",
    )

    def templates(self) -> Loaded[Templates]:
        """The templates, from the published pickle or from a table of them."""
        path, notes = self._obtain(self.download, "templates/logan_sadler_1996.csv")
        if path.suffix.lower() != ".npy":
            return read_templates(self._table(path))
        require(
            not notes,
            f"{path} is a pickle, and its SHA-256 is not {self.download.sha256}. "
            f"Fetch it again from {self.download.address}, or give the ratings as a table.",
        )
        ratings: _Ratings = {}
        for name, grid in _unpickle(path).items():
            relation = f"{name}_of" if name in ("left", "right") else name
            ratings[relation] = {cell: float(grid[cell]) for cell in CELLS}
        return _scaled(ratings, path)


def read_templates(file: TableFile) -> Loaded[Templates]:
    """Templates from a table with a rating from 1 to 9 for each relation, row and column."""
    ratings: _Ratings = {}

    def add(entry: Entry) -> None:
        name = "_".join(tidy(entry["relation"]).lower().split())
        cell = (entry.number("row"), entry.number("col"))
        if cell == (3, 3):
            return  # The landmark's own cell.
        if cell not in CELLS:
            raise BadRow("has a row or a col that is no whole number from 0 to 6")
        if cell in ratings.get(name, ()):
            raise BadRow(f"is for a cell that {name} has a rating for already")
        if not 1 <= entry.number("rating") <= 9:
            raise entry.misfit("rating", "a number from 1 to 9")
        ratings.setdefault(name, {})[cell] = entry.number("rating")

    table = read_table(file, _COLUMNS)
    table.parse(add)
    return replace(_scaled(ratings, file.path, *table.notes), problems=table.problems)


def _scaled(ratings: _Ratings, path: Path, *notes: str) -> Loaded[Templates]:
    require(len(ratings) >= 2, f"{path} needs at least two relations.")
    for name, rated in ratings.items():
        lacking = [cell for cell in CELLS if cell not in rated]
        require(not lacking, f"{path} has no rating for {name} at the row and col {lacking[:3]}.")
    scores = {name: [(ratings[name][c] - 1) / 8 for c in CELLS] for name in sorted(ratings)}
    size = DataSize(count=len(scores), units="templates")
    origin = note("datasets.size", origin=path.name, **size)
    return Loaded(scores, digest(scores), [origin, *notes], size=size)


class _ArraysOnly(pickle.Unpickler):
    """A pickle can call any function that it names."""

    def find_class(self, module: str, name: str) -> Any:
        wanted = f"{module}.{name}".replace("numpy.core", "numpy._core")
        allowed = "numpy._core.multiarray._reconstruct numpy.ndarray numpy.dtype _codecs.encode"
        require(wanted in allowed.split(), f"The templates call {wanted}, so they are not opened.")
        return super().find_class(*wanted.rsplit(".", 1))


def _unpickle(path: Path) -> Any:
    file = io.BytesIO(path.read_bytes())
    np.lib.format.read_magic(file)
    np.lib.format.read_array_header_1_0(file)
    return _ArraysOnly(file).load().item()
