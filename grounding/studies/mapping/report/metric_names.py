"""What each metric is called in a table or on an axis, and which metrics a table must add."""

from collections.abc import Sequence

from grounding.runs.folder import Run
from grounding.studies.mapping.readings import READINGS

_NAMES = {
    "pair_accuracy": "Pair accuracy",
    "parsed": "Answers that are a point",
    "error": "Distance of the point given from the true one",
    "top1": "Top-1",
    "top3": "Top-3",
    "exact_top1": "Top-1, exact match",
    "exact_top3": "Top-3, exact match",
    "any_valid": "Any true label",
    "any_sample": "Top-1 of a random sample",
    "in_domain": "Answers in the domain",
    "distance": "Distance",
    "distance_in_domain": "Distance of answers in the domain",
    "false_alarm": "Held-out label given where it is false",
}
_PARTS = {
    "within": "on grids of the examples' sizes",
    "beyond": "on larger grids",
    "seen": "on grids of the labels shown",
} | {reading: f"by the rule {reading}" for reading in READINGS}
_USUAL = _NAMES | {
    f"{key}_{part}": f"{name} {where}"
    for key, name in _NAMES.items()
    for part, where in _PARTS.items()
}
# A run has these only because its user asked for them.
_ASKED_FOR = {
    "gold_rank": "Rank of the true label",
    "gold_probability": "Probability of the true label",
    "rating": "Human rating of the answer",
    "rating_of_gold": "Human rating of the true label",
    "rating_by_chance": "Human rating by chance",
}
USUAL_METRICS = ("pair_accuracy", "top1")
DISTANCES = ("distance", "distance_in_domain", "error")


def metric_name(key: str) -> str:
    """A metric in words. A user's own keeps its key."""
    if key.startswith("correlation_"):
        return f"Correlation along the axis {key.removeprefix('correlation_')}"
    return _USUAL.get(key) or _ASKED_FOR.get(key, key)


def axis_name(runs: Sequence[Run], key: str) -> str:
    """A metric in words, with its unit if it has one."""
    scale = distance_scale(runs, key)
    return metric_name(key) + (f" ({scale})" if scale else "")


def has_score(run: Run, key: str) -> bool:
    """Whether a run has a value of this metric."""
    return key in run.metrics and run.metrics[key]["value"] is not None


def chance_of(run: Run, key: str) -> float | None:
    """What a guess would score, for the metrics where that is known."""
    return {"pair_accuracy": 0.5, "top1": run.facts["chance"]}.get(key)


def extra_metrics(runs: Sequence[Run]) -> list[str]:
    """The metrics that no sweep file can foresee: a user's own, and those of a chosen option."""
    keys = (key for run in runs for key, interval in run.metrics.items() if interval["n"])
    extra = (key for key in keys if key not in _USUAL and not key.startswith("correlation_"))
    return list(dict.fromkeys(extra))


def distance_scale(runs: Sequence[Run], metric: str) -> str:
    """The unit of a distance in these runs of one space, and its penalty if it has one."""
    if metric not in DISTANCES:
        return ""
    unit = next(filter(None, (run.facts.get("distance_unit") for run in runs)), "coordinate units")
    penalties = (run.facts.get("distance_penalty") for run in runs)
    penalty = next(filter(None, penalties), None) if metric == "distance" else None
    return f"{unit}, penalty {penalty:,g}" if penalty else unit


def share_penalised(run: Run) -> float:
    """The share of a run's answers whose distance is the penalty."""
    measured = run.metrics.get("distance_in_domain")
    return 1 - measured["n"] / run.metrics["distance"]["n"] if measured else 0.0
