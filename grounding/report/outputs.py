"""What a sweep file can name as its `output`. Each is filled from that sweep's runs alone."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from grounding.report.archive import ARCHIVE, keep, keep_earlier
from grounding.report.figures.pictures import Picture
from grounding.report.methods.paragraphs import Methods, methods_of
from grounding.report.naming.glossary import glossary_of
from grounding.report.naming.names import file_name
from grounding.report.presenter import by_study
from grounding.report.scorecard.refusals import Refusal
from grounding.report.tables.latex import as_latex
from grounding.report.tables.printed import PrintedTable, as_csv, as_markdown
from grounding.runs.digests import digest, slug
from grounding.runs.files import save_figure, to_json, write_atomically
from grounding.runs.folder import Run
from grounding.runs.grouping import group_by

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class Sweep:
    """A finished sweep, as its `output` gets it."""

    name: str
    title: str
    runs: Sequence[Run]
    notes: Sequence[str]  # Its failures.
    out: Path
    log: Sequence[str] = ()  # Its overrides.
    refusals: Sequence[Refusal] = ()  # The questions that a scorecard could not ask.

    @property
    def subject(self) -> str:
        """Its spaces or data sets, if they are few enough to name."""
        titles = {run.titles.get("domain") or run.titles.get("data", "") for run in self.runs}
        return " and ".join(sorted(filter(None, titles))) if len(titles) < 3 else ""

    @property
    def subject_in_words(self) -> str:
        """The same for a caption, in which a user's file goes by its name."""
        names = {file_name(run) for run in self.runs}
        return " and ".join(sorted(names)) if all(names) and len(names) < 3 else self.subject

    def write(self, table: PrintedTable, suffix: str = "") -> list[Path]:
        """Write a table into `OUT/tables/`, and return the files that are meant for people."""
        terms: dict[str, str] = {}
        for _, runs in by_study(self.runs):
            terms |= glossary_of(runs[0]).beside(self.runs).explain(table.text)
        notes, log = [*table.notes, *self.notes], [*table.log, *self.log]
        table = replace(table, notes=notes, log=log, terms=terms, subject=self.subject_in_words)
        stem = self.out / "tables" / f"{self.name}{suffix}"
        latex = as_latex(table, f"{self.name}{suffix} {self.subject}")
        texts = {"md": as_markdown(table), "tex": latex, "csv": as_csv(table)}
        # The page reads this one, and so shows each table as its own sweep made it.
        write_atomically(Path(f"{stem}.json"), to_json(asdict(table)))
        for ending, text in texts.items():
            write_atomically(Path(f"{stem}.{ending}"), text)
        return [Path(f"{stem}.{ending}") for ending in texts]

    def draw(self, figure: "Figure", suffix: str = "") -> list[Path]:
        """Write a figure into `OUT/figures/`, and return its files."""
        return save_figure(figure, self.out / "figures" / f"{self.name}{suffix}")

    def save(self, pictures: Iterable[Picture]) -> list[Path]:
        """Write pictures into `OUT/figures/`, and return their files."""
        folder = self.out / "figures"
        return [
            path for each in pictures for path in each.save(folder / f"{self.name}_{each.name}")
        ]


class Output(Protocol):
    """Whatever a sweep file names as its `output`."""

    def write(self, sweep: Sweep) -> list[Path]:
        """Write it from the sweep's runs, and return the files."""


@dataclass(frozen=True)
class StudyTables:
    """Each study's own tables, merged over its runs, and its figures."""

    def write(self, sweep: Sweep) -> list[Path]:
        """Write it from the sweep's runs, and return the files."""
        paths, studies = [], by_study(sweep.runs)
        for presenter, runs in studies:
            own = f"_{slug(runs[0].titles['study'])}" if len(studies) > 1 else ""
            of_study = replace(sweep, name=sweep.name + own, runs=runs)
            for suffix, table in presenter.tables(runs).items():
                paths += of_study.write(replace(table, title=sweep.title or table.title), suffix)
            if not all(run.facts["settings"].get("verdict_only") for run in runs):
                paths += of_study.save([*presenter.figures(runs), *presenter.stored_figures(runs)])
        return paths


def write_outputs(output: Output, sweep: Sweep, methods: Methods | None = None) -> list[Path]:
    """Write a sweep's output and its methods, keep a copy of both, and return the files."""
    keep_earlier(sweep.out, sweep.name)
    paths = output.write(sweep)
    paths += (methods or methods_of(sweep.runs)).write(
        sweep.out / "tables" / f"{sweep.name}_methods"
    )
    runs = digest(sorted(run.path.name for run in sweep.runs))[:8]
    folder = "-".join(filter(None, [sweep.name, slug(sweep.subject), runs]))
    keep(paths, sweep.out / ARCHIVE / folder)
    return paths


def write_unnamed(
    kind: str, runs: Sequence[Run], out: Path, notes: Sequence[str] = (), log: Sequence[str] = ()
) -> list[Path]:
    """The outputs of a "run" or a "sweep" with no file, under that word and its study's name."""
    paths = []
    for _, group in by_study(runs):
        name = f"{kind}_{slug(group[0].titles['study'])}"
        paths += write_outputs(StudyTables(), Sweep(name, "", group, notes, out, log))
    return paths


def file_names(paths: Iterable[Path]) -> str:
    """The files in short, as a shell would take them: `tables/table2.{md,tex,csv}`."""
    by_stem = group_by(paths, lambda path: path.with_suffix(""))
    return ", ".join(
        f"{stem}.{{{','.join(path.suffix[1:] for path in same)}}}" if same[1:] else str(same[0])
        for stem, same in by_stem.items()
    )
