"""A study's tables, merged over runs. Only runs that differ in their seed alone are averaged."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from statistics import fmean, stdev

from grounding.report.naming.names import variants
from grounding.report.tables.printed import Cell, PrintedTable, Section
from grounding.runs.folder import Run
from grounding.runs.grouping import group_by
from grounding.runs.measures import Measure, Measures
from grounding.runs.options import Record
from grounding.runs.statistics import Interval
from grounding.text.lists import counted, natural_order, with_variant
from grounding.text.numbers import MISSING, printed


@dataclass(frozen=True)
class Pooled:
    """One cell's measures, in the order of their seeds."""

    by_seed: list[Measure] = field(default_factory=list)

    @property
    def numbers(self) -> list[float]:
        """The values that are numbers."""
        return [m.value for m in self.by_seed if isinstance(m.value, int | float)]

    @property
    def mean(self) -> float | None:
        """Their mean over seeds."""
        return fmean(self.numbers) if self.numbers else None

    @property
    def sd(self) -> float | None:
        """Their standard deviation over seeds."""
        return stdev(self.numbers) if len(self.numbers) > 1 else None

    @property
    def interval(self) -> tuple[float, float] | None:
        """The mean ends of the runs' own intervals."""
        known = [(m.low, m.high) for m in self.by_seed if m.low is not None and m.high is not None]
        return (fmean(k[0] for k in known), fmean(k[1] for k in known)) if known else None

    @property
    def ends(self) -> tuple[float, float] | None:
        """One standard deviation each way, or a single run's interval."""
        if self.mean is not None and self.sd is not None:
            return self.mean - self.sd, self.mean + self.sd
        return self.interval


@dataclass
class Merged:
    """One table, from all the runs that share it."""

    form: Measures
    variant: str  # The settings that tell it from others with its title.
    is_synthetic: bool
    cells: dict[tuple[str, str], Pooled] = field(default_factory=dict)

    @property
    def heading(self) -> str:
        """Its title and variant."""
        source = "synthetic data" if self.is_synthetic else ""
        return with_variant(self.form.title, self.variant, source)

    @property
    def rows(self) -> list[str]:
        """The names of its rows."""
        rows = list(dict.fromkeys(row for row, _ in self.cells))
        return sorted(rows, key=natural_order) if self.form.chart == "lines" else rows

    @property
    def columns(self) -> list[str]:
        """The names of its columns."""
        return list(dict.fromkeys(column for _, column in self.cells))


def merge(runs: Sequence[Run]) -> list[Merged]:
    """The runs' tables, with the cells of runs that differ only in their seed pooled."""
    merged: dict[str, Merged] = {}
    tables = [(run, table) for run in sorted(runs, key=_seed) for table in run.tables]
    for pairs in group_by(tables, lambda pair: pair[1].title).values():
        # From all the runs, so that a table that only some have still says whose it is.
        variant = _variants(runs, pairs[0][1].shows)
        for run, table in pairs:
            empty = Merged(table, variant[run], run.facts.get("synthetic", False))
            cells = merged.setdefault(empty.heading, empty).cells
            for measure in table.cells:
                cells.setdefault((measure.row, measure.column), Pooled()).by_seed.append(measure)
    return list(merged.values())


def by_configuration(runs: Sequence[Run]) -> dict[str, list[Run]]:
    """The runs that differ in their seed alone, under the settings that tell them from others."""
    return group_by(sorted(runs, key=_seed), _variants(runs).__getitem__)


def first_seeds(runs: Sequence[Run]) -> list[tuple[str, Run]]:
    """One run of each configuration, with the settings that tell it from the others."""
    return [(variant, seeds[0]) for variant, seeds in by_configuration(runs).items()]


def over_seeds(runs: Sequence[Run], metric: str) -> Interval:
    """A metric's mean over seeds, with the mean ends of their intervals and the first one's `n`."""
    found = [run.metrics[metric] for run in runs if metric in run.metrics]
    pooled = Pooled([Measure("", "", each["value"], each["low"], each["high"]) for each in found])
    low, high = pooled.interval or (None, None)
    return Interval(value=pooled.mean, low=low, high=high, n=found[0]["n"] if found else 0)


def pooled_table(title: str, runs: Sequence[Run]) -> PrintedTable:
    """The merged tables, ready to print."""
    tables = merge(runs)
    seeds = len(set(map(_seed, runs)))
    spread = (
        f"Means over {seeds} seeds ± their standard deviation, unless a cell counts its own. "
        "A number with no ± is the same for every seed. "
        "Brackets hold the seeds' mean 95% interval over the test items. "
        "Words, figures and the notes on the data are from the first seed."
        if seeds > 1
        else "One seed. Brackets hold 95% intervals over the test items, for this seed only."
    )
    notes = [spread, *(merged.form.note for merged in tables)]
    if any(pooled.by_seed[0].published for merged in tables for pooled in merged.cells.values()):
        notes.insert(1, "Any figure in parentheses is the thesis's.")
    by_variant = {variant: run.facts["notes"] for variant, run in first_seeds(runs)}
    log = [
        _with_owner(n, by_variant, variant) for variant, said in by_variant.items() for n in said
    ]
    return PrintedTable(
        title,
        [_section(merged, seeds) for merged in _without_repeats(tables)],
        list(dict.fromkeys(filter(None, notes))),
        [record for merged in tables for record in _records(merged)],
        list(dict.fromkeys(log)),
    )


def _without_repeats(tables: Sequence[Merged]) -> list[Merged]:
    """A table that some setting has no bearing on is printed once, under all of its variants."""
    alike = group_by(tables, lambda m: repr((m.form.title, m.is_synthetic, m.cells))).values()
    return [replace(same[0], variant="; ".join(m.variant for m in same)) for same in alike]


def _with_owner(note: str, notes: dict[str, list[str]], variant: str) -> str:
    """A note that only some runs have, after the settings that those have in common."""
    owners = [other.split(", ") for other, said in notes.items() if note in said]
    common = ", ".join(part for part in variant.split(", ") if all(part in own for own in owners))
    return f"{common}: {note}" if common and len(owners) < len(notes) else note


def _variants(runs: Sequence[Run], shown: Sequence[str] = ()) -> dict[Run, str]:
    return variants(runs, lambda run: ["seed", *shown])


def _seed(run: Run) -> int:
    return int(run.facts["settings"].get("seed", 0))


def _section(merged: Merged, seeds: int) -> Section:
    columns = merged.columns
    rows = [
        [
            Cell(row),
            *(_cell(merged.cells.get((row, column)), seeds, merged.form) for column in columns),
        ]
        for row in merged.rows
    ]
    is_text = all(isinstance(p.by_seed[0].value, str) for p in merged.cells.values())
    labels = 1 + len(columns) if is_text else 1
    return Section(merged.heading, [merged.form.rows, *columns], rows, labels=labels)


def _cell(pooled: Pooled | None, seeds: int, form: Measures) -> Cell:
    if pooled is None:
        return Cell("")
    first, mean, ends = pooled.by_seed[0], pooled.mean, pooled.interval
    if mean is None:
        return Cell(MISSING if first.value is None else str(first.value), paper=first.published)
    is_count = all(isinstance(number, int) for number in pooled.numbers)

    def shown(value: float) -> str:
        return f"{value:,.0f}" if is_count else printed(value, like=mean)

    spread = []
    if pooled.sd:
        spread.append(f"± {shown(pooled.sd)}")
    if ends and (not pooled.sd or form.keeps_intervals):
        spread.append(f"[{shown(ends[0])}, {shown(ends[1])}]")
    if (count := len(pooled.numbers)) < seeds:
        spread.append(f"of {counted([count], 'seed')}")
    return Cell(shown(mean), " ".join(spread), first.published)


def _records(merged: Merged) -> list[Record]:
    return [
        {
            "table": merged.heading,
            "row": row,
            "column": column,
            "value": first.value if pooled.mean is None else pooled.mean,
            "sd": pooled.sd,
            "seeds": len(pooled.numbers) or None,
            "low": pooled.interval and pooled.interval[0],
            "high": pooled.interval and pooled.interval[1],
            "published": first.published,
        }
        for (row, column), pooled in merged.cells.items()
        for first in pooled.by_seed[:1]
    ]
