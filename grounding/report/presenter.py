"""How a study presents its runs. The terminal, the page and W&B ask this, and know no study."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, ClassVar

from grounding.report.figures.curves import Curve
from grounding.report.figures.pictures import Picture
from grounding.report.findings.named import NamedFinding, named
from grounding.report.methods.setups import FOR_MAPPING
from grounding.report.naming.names import model_names, space_names
from grounding.report.scorecard.comparisons import best_models, comparison_table
from grounding.report.scorecard.grid import Scorecard, corrected
from grounding.report.tables.pooling import first_seeds, merge, pooled_table
from grounding.report.tables.printed import PrintedTable
from grounding.report.tables.scores import score_table
from grounding.runs.digests import slug
from grounding.runs.examples import Example
from grounding.runs.findings import MARGIN, Finding
from grounding.runs.folder import Run
from grounding.runs.grouping import group_by
from grounding.runs.ids import shipped_class
from grounding.runs.options import Record
from grounding.runs.tracking import wandb_table
from grounding.runs.verdicts import verdict
from grounding.text.lists import natural_order, with_variant
from grounding.text.sentences import entry, say

_MOST_IN_SENTENCES = 12  # With more findings, the terminal gives their table alone.
_SCORES = "Scores beside the baselines"


class Presenter:
    """Shows the findings, tables and figures that a study stored. One with more subclasses it."""

    # The id of its words, whose `page` has its title, introduction, figures and example.
    template: ClassVar[str] = ""
    # Where the study stands on the page, the lowest first.
    place: ClassVar[int] = 100
    # The settings that stay out of a model's label: its findings name, pool or ignore them.
    said: ClassVar[tuple[str, ...]] = FOR_MAPPING

    @property
    def words(self) -> Mapping[str, Any]:
        """What the page says of the study. A user's own has nothing."""
        return (self.template and entry(f"{self.template}.page")) or {}

    def example_title(self, **figures: Any) -> str:
        """The heading of its example."""
        return say(f"{self.template}.page.example", **figures)

    def findings(self, runs: Sequence[Run], margin: float) -> Iterator[tuple[Run, Finding]]:
        """Each finding with its run. A run that stored none gives its main metrics, unjudged."""
        for run in runs:
            for finding in run.findings:
                yield run, finding.with_margin(margin)
            for key in () if run.findings else self.main_metrics(run):
                asked, score = say("report.unjudged", metric=key), run.metrics[key]
                yield (
                    run,
                    Finding(question=asked, measure=key, score=score, chance=None, units="items"),
                )

    def example(self, runs: Sequence[Run]) -> Example | None:
        """One real input, for a reader who has never seen one."""
        return None

    def experiment(self, run: Run) -> list[str]:
        """The names that together say which experiment a run belongs to, in W&B."""
        return [run.titles[key] for key in ("study", "data", "domain") if key in run.titles]

    def is_complete(self, run: Run) -> bool:
        """Whether the folder has all that the other methods read."""
        has_records = run.tables is not None and run.findings is not None
        return has_records and all(path.is_file() for path in run.figures)

    def summary(self, runs: Sequence[Run]) -> list[PrintedTable]:
        """The closing tables of a sweep, for the terminal."""
        if not any(run.findings for run in runs):
            return list(self.tables(runs).values())
        findings = findings_of(runs)
        best = PrintedTable("", [], [f"\n{said}" for said in best_models(Scorecard.of(findings))])
        return [score_table("", findings, brief=True), self.verdicts(runs), best]

    def details(self, run: Run) -> list[PrintedTable]:
        """The closing tables of a single run, for the terminal."""
        work = say("report.work", computed=run.facts["computed"], cached=run.facts["cached"])
        if run.findings or not run.tables:
            scores = replace(self.scores([run]), log=[*run.facts["notes"], work])
            return [scores, self.verdicts([run])]
        scores = PrintedTable("", score_table("", findings_of([run]), brief=True).sections)
        return [*self.summary([run]), scores, self.verdicts([run])]

    def scores(self, runs: Sequence[Run]) -> PrintedTable:
        """Every finding of the runs, beside its baselines."""
        return score_table(_SCORES, findings_of(runs))

    def verdicts(self, runs: Sequence[Run]) -> PrintedTable:
        """The runs' verdicts in sentences, for the terminal."""
        judged = [finding for finding in findings_of(runs) if finding.is_main and finding.reply]
        if len(judged) > _MOST_IN_SENTENCES:
            judged = [finding for finding in judged if not finding.axis][:_MOST_IN_SENTENCES]
        sentences = [f"\n{f.label}. {f.subject}. {f.asked} {verdict(f)}" for f in judged]
        return PrintedTable("", [], sentences)

    def tables(self, runs: Sequence[Run]) -> dict[str, PrintedTable]:
        """The tables for a paper, by the end of their files' names."""
        findings = findings_of(runs)
        tests = comparison_table(Scorecard.of(findings))
        return self._tables(runs, findings) | ({"_comparisons": tests} if tests.sections else {})

    def curve(self, finding: NamedFinding) -> Curve | None:
        """A small curve that stands beside a finding's verdict on the page."""
        return None

    def figures(self, runs: Sequence[Run], metrics: Sequence[str] = ()) -> Iterator[Picture]:
        """The figures that are drawn from all the runs. `metrics` may replace the usual ones."""
        # Late: matplotlib is slow to import.
        from grounding.report.figures.charts import chart
        from grounding.report.figures.findings import pictures_of

        yield from pictures_of(findings_of(runs))
        for merged in merge(_in_order(runs)):
            if figure := chart(merged):
                yield Picture(slug(merged.heading), merged.heading, "", figure)

    def stored_figures(self, runs: Sequence[Run]) -> Iterator[Picture]:
        """The figures in the runs' folders, of one seed for each configuration."""
        for variant, run in first_seeds(_in_order(runs)):
            for path in (path for path in run.figures if path.suffix == ".png"):
                words = self.words.get("figures", {}).get(path.stem, {})
                title, caption = (
                    words.get("title", path.stem.replace("_", " ")),
                    words.get("caption", ""),
                )
                yield Picture(
                    slug(f"{path.stem} {variant}"), with_variant(title, variant), caption, path
                )

    def page_tables(
        self, runs: Sequence[Run], findings: Sequence[NamedFinding], margin: float
    ) -> list[PrintedTable]:
        """The tables behind the runs' findings, with the verdicts that the page gives those."""
        return list(self._tables(runs, findings).values())

    def browser(self, runs: Sequence[Run]) -> str:
        """HTML in which to browse the answers. It is not escaped, so a template must make it."""
        return ""

    def main_metrics(self, run: Run) -> list[str]:
        """The keys of the few metrics that sum a run up."""
        return list(run.metrics)[:3]

    def experiment_scores(self, run: Run) -> dict[str, float]:
        """Main scores under keys that name their experiment, so that a panel has only its runs."""
        where = "/".join(self.experiment(run))
        values = {f"{where}/{key}": run.metrics[key]["value"] for key in self.main_metrics(run)}
        return {key: value for key, value in values.items() if value is not None}

    def logged(self, run: Run) -> Record:
        """What W&B gets besides metrics. Figures stay here, since they may show a user's photos."""
        plain = (k for item in run.items for k, v in item.items() if not isinstance(v, list | dict))
        columns = list(dict.fromkeys(plain))
        cells = []
        for table in run.tables:
            for cell in table.cells:
                # A column of W&B's holds one type, so words and numbers stand apart.
                value = (None, cell.value) if isinstance(cell.value, str) else (cell.value, "")
                cells.append([table.title, cell.row, cell.column, *value, cell.published])
        judged = [finding for finding in findings_of([run]) if finding.is_main and finding.reply]
        return self.experiment_scores(run) | {
            "verdict": " ".join(verdict(finding) for finding in judged if not finding.axis),
            "items": wandb_table(columns, [list(map(item.get, columns)) for item in run.items]),
            "tables": wandb_table(["table", "row", "column", "value", "text", "published"], cells),
        }

    def _tables(
        self, runs: Sequence[Run], findings: Sequence[NamedFinding]
    ) -> dict[str, PrintedTable]:
        title = self.words.get("title", f"The study {runs[0].titles['study']}")
        stored = pooled_table(title, _in_order(runs))
        if stored.sections and not any(run.findings for run in runs):
            return {"": stored}
        tables = {"": score_table(_SCORES, findings), "_details": stored}
        return {suffix: table for suffix, table in tables.items() if table.sections}


def presenter_of(run: Run) -> Presenter:
    """The presenter that the run's study names. A user's own study gets the plain one."""
    study = shipped_class(run.facts["settings"]["study"]["_target_"])
    presenter: Presenter = ((study and shipped_class(study.presenter)) or Presenter)()
    return presenter


def by_study(runs: Iterable[Run]) -> list[tuple[Presenter, list[Run]]]:
    """Each study's presenter and its runs."""
    groups = group_by(runs, lambda run: run.titles["study"])
    return [(presenter_of(group[0]), group) for group in groups.values()]


def findings_of(runs: Sequence[Run], margin: float = MARGIN) -> list[NamedFinding]:
    """The findings of any studies' runs, in which each model and each space has one name.

    The correction for many properties is made here, so that every view has the same verdicts.
    """
    models, spaces = model_names(runs), space_names(runs)
    findings = [
        finding
        for presenter, group in sorted(by_study(runs), key=lambda study: study[0].place)
        for finding in named(presenter.findings(group, margin), models, spaces, presenter.said)
    ]
    return corrected(findings)


def _in_order(runs: Sequence[Run]) -> list[Run]:
    return sorted(runs, key=lambda run: natural_order(str(run.facts["settings"])))
