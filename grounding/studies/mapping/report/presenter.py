"""How mapping runs appear in the terminal, on the page and in W&B."""

from collections.abc import Iterator, Sequence

from grounding.report.figures.pictures import Picture
from grounding.report.findings.named import NamedFinding
from grounding.report.presenter import Presenter
from grounding.report.tables.printed import PrintedTable
from grounding.runs.checkpoints import size_of
from grounding.runs.examples import Example
from grounding.runs.findings import Finding
from grounding.runs.folder import Run
from grounding.runs.options import Record
from grounding.runs.tracking import wandb_table
from grounding.studies.mapping.report.evidence import evidence
from grounding.studies.mapping.report.example import example
from grounding.studies.mapping.report.findings import findings
from grounding.studies.mapping.report.grouping import AXES, language_models, world_of
from grounding.studies.mapping.report.metric_names import USUAL_METRICS, extra_metrics
from grounding.studies.mapping.report.naming import by_experiment
from grounding.studies.mapping.report.pictures import score_pictures, world_pictures
from grounding.studies.mapping.report.scores import every_score
from grounding.studies.mapping.report.terminal import run_table, sweep_table
from grounding.studies.mapping.report.wordings import over_wordings


class MappingPresenter(Presenter):
    """A mapping run stores prompts and answers, and its tables are made from several runs."""

    place = 1
    template = "mapping"
    said = (*AXES, "task")

    def findings(self, runs: Sequence[Run], margin: float) -> Iterator[tuple[Run, Finding]]:
        return findings(runs, margin)

    def example(self, runs: Sequence[Run]) -> Example:
        return example(runs)

    def experiment(self, run: Run) -> list[str]:
        task = ["locate"] if "task" in run.facts["settings"] else []
        return [run.titles["domain"], run.titles["split"], *task, world_of(run)]

    def is_complete(self, run: Run) -> bool:
        return len(run.items) == run.facts["queries"] and bool(run.prompts)

    def summary(self, runs: Sequence[Run]) -> list[PrintedTable]:
        wordings = PrintedTable("", over_wordings(runs, self.main_metrics(runs[0])))
        return [sweep_table(runs), wordings, self.verdicts(language_models(runs))]

    def details(self, run: Run) -> list[PrintedTable]:
        return [run_table(run), self.verdicts(language_models([run]))]

    def tables(self, runs: Sequence[Run]) -> dict[str, PrintedTable]:
        tests = evidence("Verdicts and tests", runs)
        tables = {"": every_score("Scores", runs), "_tests": tests}
        return {suffix: table for suffix, table in tables.items() if table.sections}

    def figures(self, runs: Sequence[Run], metrics: Sequence[str] = ()) -> Iterator[Picture]:
        yield from score_pictures(runs, metrics or [*USUAL_METRICS, *extra_metrics(runs)[:2]])
        yield from world_pictures(runs)

    def page_tables(
        self, runs: Sequence[Run], findings: Sequence[NamedFinding], margin: float
    ) -> list[PrintedTable]:
        runs = _models_first(runs)
        scores = [every_score(f"Scores: {name}", own) for name, own in by_experiment(runs).items()]
        return [evidence("Verdicts and tests", runs, margin), *scores]

    def browser(self, runs: Sequence[Run]) -> str:
        from grounding.studies.mapping.report.browser import browser  # Late: it needs Jinja.

        return browser(_models_first(runs))

    def main_metrics(self, run: Run) -> list[str]:
        main = ("pair_accuracy", "top1", "exact_top1", "distance", "error")
        return [key for key in main if key in run.metrics]

    def logged(self, run: Run) -> Record:
        logged: Record = self.experiment_scores(run) | {"chance": run.facts["chance"]}
        for name, interval in run.facts["pair_baselines"].items():
            logged[f"pair_accuracy_of_{name}"] = interval["value"]
        if baselines := run.facts["baselines"].values():
            logged["best_baseline_top1"] = max(
                scores["top1"]["value"] or 0.0 for scores in baselines
            )
        texts = ["id", "prompt", "world", "gold"]
        keys = list(dict.fromkeys(key for item in run.items for key in item["scores"]))
        rows = []
        for item in run.items:
            best, *others = (answer["text"] for answer in item["answers"][:3])
            scores = [None if x is None else float(x) for x in map(item["scores"].get, keys)]
            rows.append([*map(item.get, texts), best, " | ".join(others), *scores])
        return logged | {"answers": wandb_table([*texts, "answer", "other_answers", *keys], rows)}


def _models_first(runs: Sequence[Run]) -> list[Run]:
    """By experiment, and within each from the largest model down to the baselines."""

    def place(run: Run) -> tuple[bool, int, bool]:
        return run.facts["is_baseline"], -(size_of(run) or 0), world_of(run) != "original"

    return [run for group in by_experiment(runs).values() for run in sorted(group, key=place)]
