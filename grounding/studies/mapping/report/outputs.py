"""What a sweep of mapping runs can name as its `output`."""

from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name

from grounding.errors import require
from grounding.report.outputs import Sweep
from grounding.report.tables.printed import PrintedTable
from grounding.studies.mapping.report.evidence import evidence
from grounding.studies.mapping.report.metric_names import extra_metrics, has_score
from grounding.studies.mapping.report.pictures import score_pictures
from grounding.studies.mapping.report.scores import score_table


@dataclass(frozen=True)
class ScoreTable:
    """A table of scores, and beside it the verdicts and tests on the same runs, and figures."""

    metrics: tuple[str, ...] = ("top1", "exact_top1", "top3")
    paper: str | int | None = None  # The table of the paper to print beside it.
    tests: bool = True
    # What the figures show. None takes the first two metrics that were scored, and a user's own.
    plotted: tuple[str, ...] | None = None

    def write(self, sweep: Sweep) -> list[Path]:
        """Write it from the sweep's runs, and return the files."""
        runs, paper = sweep.runs, None if self.paper is None else str(self.paper)
        extra = [key for key in extra_metrics(runs) if key not in self.metrics]
        paths = sweep.write(score_table(sweep.title, runs, [*self.metrics, *extra], paper))
        if self.tests:
            paths += sweep.write(evidence(f"{sweep.title}, tested", runs), "_tests")
        scored = [key for key in self.metrics if any(has_score(run, key) for run in runs)]
        plotted = [*scored[:2], *extra[:2]] if self.plotted is None else self.plotted
        return paths + (sweep.save(score_pictures(runs, plotted)) if plotted else [])


@dataclass(frozen=True)
class Description:
    """A table that describes the runs."""

    sections: str  # The path of a function from runs to sections.

    def write(self, sweep: Sweep) -> list[Path]:
        """Write it from the sweep's runs, and return the files."""
        notes = ["Any figure in parentheses is the paper's. – was not run."]
        sections = resolve_name(self.sections)(sweep.runs)
        return sweep.write(PrintedTable(sweep.title, sections, notes))


@dataclass(frozen=True)
class Plot:
    """A figure."""

    figure: str  # The path of a function from runs to a figure.
    metrics: tuple[str, ...] = ()  # Also writes these scores as a table.
    tests: bool = False  # And the verdicts.
    plotted: tuple[str, ...] = ()  # The metrics to give the function, in place of its own.

    def write(self, sweep: Sweep) -> list[Path]:
        """Write it from the sweep's runs, and return the files."""
        table = ScoreTable(self.metrics, tests=self.tests, plotted=())
        paths = table.write(sweep) if self.metrics else []
        draw = resolve_name(self.figure)
        figure = draw(sweep.runs, self.plotted) if self.plotted else draw(sweep.runs)
        require(figure, f"The runs of sweep={sweep.name} leave nothing to plot.")
        return sweep.draw(figure) + paths
