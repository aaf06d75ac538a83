"""Experiments, models and baselines in words, for sentences and figures."""

from collections.abc import Sequence

from grounding.report.naming.names import model_keys, model_names, space_keys, space_names, variants
from grounding.runs.folder import Run
from grounding.runs.grouping import group_by
from grounding.studies.mapping.report.grouping import AXES, examples_kept, weight, world_of
from grounding.text.lists import with_variant
from grounding.text.sentences import say

BASELINES = {
    "nearest": "copying the nearest example",
    "shared_words": "going by shared words",
    "nearest_anchor": "naming the nearest landmark",
    "best_constant": "the best constant answer",
    "unused_label": "a random unused label",
    "random_domain": "a random label",
    "random_vocab": "a random token",
}
# For the margin of a figure.
SHORT_BASELINES = {
    "nearest": "nearest example",
    "shared_words": "shared words",
    "nearest_anchor": "nearest landmark",
    "best_constant": "best constant",
    "unused_label": "unused label",
}
_SPLITS = {
    "unseen_concepts": "unseen labels",
    "unseen_worlds": "unseen grids",
    "subspace": "examples from one region",
    "compositions": "unseen compounds",
    "zero_shot": "no examples",
}


def task_title(run: Run) -> str:
    """A run's split and task, such as "unseen labels"."""
    split = _SPLITS.get(run.titles["split"], run.titles["split"].replace("_", " "))
    return f"{split}, name to point" if "task" in run.facts["settings"] else split


def experiment_titles(runs: Sequence[Run]) -> dict[Run, str]:
    """Each run's space, split and task, such as "Colours, unseen labels"."""
    return {run: f"{space}, {task_title(run)}" for run, space in space_names(runs).items()}


def by_experiment(runs: Sequence[Run]) -> dict[str, list[Run]]:
    """The runs under their experiments' titles. The one with the most to show comes first."""
    experiments = group_by(runs, experiment_titles(runs).__getitem__)
    return dict(sorted(experiments.items(), key=lambda pair: weight(pair[1]), reverse=True))


def world_title(run: Run) -> str:
    """Such as "inverted world, shuffled labels"."""
    world, comma, shuffled = world_of(run).partition(",")
    return f"{world} world{comma}{shuffled}"


def on_intervals(run: Run) -> str:
    """A note on what the run's intervals cover."""
    return say("mapping.notes.intervals", is_one_draw=run.facts["intervals"] == "queries")


def other_settings(runs: Sequence[Run], *shown: str) -> dict[Run, str]:
    """In words, what tells each run from others besides its model, its experiment and `shown`."""
    of_space = space_keys(runs)
    return variants(runs, lambda run: [*AXES, "task", *of_space[run], *model_keys(run), *shown])


def answerer_names(runs: Sequence[Run], in_prose: bool = False) -> dict[Run, str]:
    """Each run's model, with any lost examples and what tells it from others in its experiment."""
    models, names = model_names(runs), {}
    for group in by_experiment(runs).values():
        for run, said in other_settings(group).items():
            name = BASELINES.get(models[run], models[run]) if in_prose else models[run]
            names[run] = with_variant(name, said, examples_kept(run))
    return names
