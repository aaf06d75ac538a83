"""One model under every reading of the paper's matching rule, decoding and prompt."""

from collections.abc import Sequence

from grounding.report.tables.printed import Cell, Section
from grounding.runs.folder import Run
from grounding.runs.grouping import group_by
from grounding.studies.mapping.readings import READINGS
from grounding.studies.mapping.report import published
from grounding.studies.mapping.report.naming import answerer_names
from grounding.text.numbers import number

_SCORES = {"top1": "Top-1", "any_sample": "Top-1 of a random sample", "top3": "Top-3"}
_OURS = "either is a run of the other's words, which is the default"


def by_reading(runs: Sequence[Run]) -> list[Section]:
    """For each domain and score: a row for each run, and a column for each rule."""
    sections = []
    for domain, group in group_by(runs, lambda run: run.titles["domain"]).items():
        names = answerer_names(group)
        for key, heading in _SCORES.items():
            rows = [_row(run, names[run], key) for run in group if run.metrics[key]["n"]]
            columns = ["run", "words", *READINGS, "paper"]
            sections.append(Section.of_text(f"{domain}: {heading}", columns, rows, labels=1))
    rules = [["words", _OURS], *([name, rule[0]] for name, rule in READINGS.items())]
    rules_section = Section.of_text("The rules", ["rule", "an answer is right if"], rules)
    return [section for section in sections if section.rows] + [rules_section]


def _row(run: Run, name: str, key: str) -> list[Cell | str]:
    keys = [key, *(f"{key}_{reading}" for reading in READINGS)]
    experiment = (run.titles[axis] for axis in ("domain", "split", "world_transform", "model"))
    domain, split, world, model = experiment
    figure = published.lookup(domain, split, world, model, "top3" if key == "top3" else "top1")
    paper = figure.value + ("†" if figure.erratum else "") if figure else ""
    return [name, *(number(run.metrics[each]["value"]) for each in keys), paper]
