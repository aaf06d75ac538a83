"""Which row and which column of a table of scores each run goes into."""

from collections.abc import Hashable, Mapping, Sequence
from typing import NamedTuple

from grounding.report.naming.names import in_words, space_keys, telling_keys, variant_keys
from grounding.runs.folder import Run
from grounding.runs.grouping import group_by
from grounding.runs.settings import settings_of, spell
from grounding.studies.mapping.report.grouping import AXES, WORLDS, world_of
from grounding.studies.mapping.report.published import Published
from grounding.text.lists import natural_order, with_variant


class Row(NamedTuple):
    """A model or a baseline, and the settings that tell it from another row."""

    model: str
    variant: str = ""

    @property
    def name(self) -> str:
        """As it is printed."""
        return with_variant(self.model, self.variant)


class Column(NamedTuple):
    """An experiment in one world."""

    space: str
    split: str
    world: str


class Layout:
    """The rows and columns of some runs, and of the paper's `printed` figures, run or not.

    A setting that has one value in each column is named in the headings, and splits no row.
    """

    def __init__(self, runs: Sequence[Run], printed: Sequence[Published] = ()) -> None:
        of_space = space_keys(runs, lambda run: run.titles["domain"])
        spaces = {r: with_variant(r.titles["domain"], in_words(r, of_space[r])) for r in runs}
        column = {run: Column(spaces[run], run.titles["split"], world_of(run)) for run in runs}
        of_experiments = _constant_within({run: column[run][:2] for run in runs})
        of_worlds = [key for key in _constant_within(column) if key not in of_experiments]
        of_rows = variant_keys(runs, lambda r: [*AXES, *of_space[r], *of_experiments, *of_worlds])
        self.cells: dict[tuple[Row, Column], Run] = {}
        self.settings: dict[Run, str] = {}  # All that the table says of a run's, as typed.
        self._of_experiment: dict[tuple[str, ...], str] = {}
        self._of_world: dict[Column, str] = {}
        for run in runs:
            flat, own = settings_of(run), of_rows[run]
            shared = [key for key in of_experiments if key not in of_space[run]]
            self.cells[Row(run.titles["model"], in_words(run, own)), column[run]] = run
            self.settings[run] = spell(flat, [*own, *shared, *of_worlds])
            self._of_experiment[column[run][:2]] = in_words(run, shared)
            self._of_world[column[run]] = in_words(run, of_worlds)
        self.of_space = group_by(runs, spaces.__getitem__)
        self.rows = _rows(self.cells, [figure.model for figure in printed])
        self.columns = _in_order(
            [*(Column(f.domain, f.split, f.world) for f in printed), *column.values()]
        )

    def group(self, column: Column, unit: str = "") -> str:
        """The heading that an experiment's columns share."""
        has_splits = len({each.split for each in self.columns}) > 1
        name = f"{column.space}, {column.split}" if has_splits else column.space
        return with_variant(name, self._of_experiment.get(column[:2], ""), unit)

    def heading(self, column: Column) -> str:
        """A column's own heading."""
        return with_variant(column.world, self._of_world.get(column, ""))


def _constant_within(places: Mapping[Run, Hashable]) -> list[str]:
    """The telling settings that never differ within a place. A model's own stay with the model."""
    groups = [list(map(settings_of, runs)) for runs in group_by(places, places.get).values()]
    return [
        key
        for key in telling_keys(list(places))
        if key not in AXES
        and not key.startswith("model.")
        and all(len({spell(flat, [key]) for flat in group}) == 1 for group in groups)
    ]


def _in_order(found: Sequence[Column]) -> list[Column]:
    experiments = list(dict.fromkeys(column[:2] for column in found))
    worlds = list(dict.fromkeys([*WORLDS, *(column.world for column in found)]))
    return sorted(set(found), key=lambda c: (experiments.index(c[:2]), worlds.index(c.world)))


def _rows(cells: Mapping[tuple[Row, Column], Run], printed: Sequence[str]) -> list[Row]:
    """Baselines first. Within each kind, the paper's rows in its order and then ours."""
    rows = list(dict.fromkeys(row for row, _ in cells))
    rows += [Row(m) for m in dict.fromkeys(printed) if all(m != row.model for row in rows)]
    order = list(dict.fromkeys([*printed, *(row.model for row in rows)]))
    baselines = {row.model for (row, _), run in cells.items() if run.facts["is_baseline"]}
    baselines |= {"random_vocab", "random_domain"}
    rows.sort(key=lambda row: natural_order(row.variant))
    return sorted(rows, key=lambda row: (row.model not in baselines, order.index(row.model)))
