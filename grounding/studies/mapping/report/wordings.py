"""How much a score depends on the wording."""

from collections.abc import Sequence
from statistics import fmean, stdev

from grounding.report.tables.printed import Section
from grounding.runs.folder import Run
from grounding.runs.settings import alike_but_for, settings_of
from grounding.studies.mapping.report.grouping import language_models, world_of
from grounding.studies.mapping.report.naming import answerer_names, experiment_titles
from grounding.text.numbers import number

_COLUMNS = ("model", "experiment", "metric", "wordings", "mean", "SD", "lowest", "highest")


def over_wordings(runs: Sequence[Run], metrics: Sequence[str]) -> list[Section]:
    """The mean and spread of each metric, over runs that differ only in their wording."""
    groups = [group for group in alike_but_for(language_models(runs), "wording") if len(group) > 1]
    firsts = [group[0] for group in groups]
    models, titles, rows = answerer_names(firsts), experiment_titles(firsts), []
    for group in groups:
        model, experiment = models[group[0]], f"{titles[group[0]]}, {world_of(group[0])}"
        for metric in metrics:
            scored = [
                (value, settings_of(run)["wording"])
                for run in group
                if metric in run.metrics and (value := run.metrics[metric]["value"]) is not None
            ]
            if len(values := [value for value, _ in scored]) > 1:
                spread = [number(fmean(values), metric), number(stdev(values), metric)]
                ends = [f"{number(x, metric)} ({name})" for x, name in (min(scored), max(scored))]
                rows.append([model, experiment, metric, len(values), *spread, *ends])
    return [Section.of_text("Over wordings", _COLUMNS, rows, labels=3)] if rows else []
