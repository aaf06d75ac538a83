"""Why a run could have missed an effect. Each function gives a sentence, or nothing."""

from collections import Counter
from statistics import fmean

import numpy as np

from grounding.runs.comparison import Difference
from grounding.runs.folder import Run
from grounding.runs.grouping import group_by
from grounding.runs.statistics import summarise
from grounding.spaces.text import normalise
from grounding.studies.mapping.leakage import are_plain
from grounding.studies.mapping.report.diagnostics import readable_share

NEARLY_ALL = 0.9
# Answers are on another scale if their range and the truth's share less than this of their union.
_LEAST_OVERLAP = 0.25


def another_scale(run: Run) -> str:
    """Two points that lie beyond both truths tie, however well they are ordered."""
    located = [item for item in run.items if item.get("located")]
    if len({tuple(item["located"]) for item in located}) < 2:
        return ""
    said, true = (
        np.quantile([item[key] for item in located], [0.05, 0.95], axis=0, method="nearest")
        for key in ("located", "point")
    )
    shared = np.minimum(said[1], true[1]) - np.maximum(said[0], true[0])
    union = np.maximum(said[1], true[1]) - np.minimum(said[0], true[0])
    varying = np.flatnonzero(true[0] < true[1])
    if not len(varying) or any(shared[varying] >= _LEAST_OVERLAP * union[varying]):
        return ""
    axis = varying[0]
    return (
        f"Its answers are on another scale: most lie from {said[0, axis]:g} to {said[1, axis]:g}, "
        f"and the true values from {true[0, axis]:g} to {true[1, axis]:g}. Go by its correlation, "
        "or give the table in the model's scale."
    )


def few_distinct_points(run: Run, figure: Difference, null: float, margin: float) -> str:
    """Queries at one point tie for any model, which shrinks an effect, and so must the margin."""
    if not run.facts["axes"]:
        return ""
    prompts = group_by(run.items, lambda item: item["prompt"]).values()
    tied = []
    for items in (items for items in prompts if len(items) > 1):
        counts = Counter(tuple(item["point"]) for item in items).values()
        tied.append(sum(n * (n - 1) for n in counts) / (len(items) * (len(items) - 1)))
    share = fmean(tied)
    if share < 1 - NEARLY_ALL or figure.ends()[1] < null + margin * (1 - share):
        return ""
    return f"In {share:.0%} of the pairs both queries lie at one point, so any model ties there."


def mostly_ties(run: Run) -> str:
    """For a model whose answers do vary."""
    if readable_share(run) < 1 - NEARLY_ALL:
        return "Read some of its answers, and try another wording or decoding=pairs."
    right, tied, wrong = np.sum([item["pairs"]["model"] for item in run.items], axis=0)
    share = tied / (right + tied + wrong)
    if not run.facts["axes"] or share < NEARLY_ALL:
        return ""
    return f"Its answers lie so close together that {share:.0%} of the pairs tie."


def seen_by_another_measure(run: Run, margin: float) -> str:
    """A correlation, or exact answers, can show what pair accuracy is too coarse for."""
    for name, r in run.metrics.items():
        low, high = r["low"] or 0.0, r["high"] or 0.0
        if name.startswith("correlation_") and (low > margin or high < -margin):
            return f"Its answers do correlate with the truth (r = {r['value']:.2f})."
    is_among_all_labels = "located" not in run.items[0] and run.titles["decoding"] != "pairs"
    if run.facts["axes"] and is_among_all_labels and _is_exact_beyond_chance(run):
        return "It gives the exact label more often than a model that ignores the query could."
    return ""


def scored_by_whole_words(run: Run) -> str:
    """For a run from before the controls saw separators, scripts, inflections and synonyms."""
    if "placing" in run.facts or not run.facts["axes"] or run.titles["domain"] == "colour":
        return ""
    entries = [*run.items, *(shot for prompt in run.prompts for shot in prompt["shots"])]
    named = {(tuple(entry["point"]), entry.get("gold") or entry["label"]) for entry in entries}
    if len(named) == len(dict(named)) and are_plain(tuple(run.facts["concepts"])):
        return ""
    return (
        "An earlier version scored this run, and saw only the words between spaces. "
        "Run its command again: the answers are cached."
    )


def _is_exact_beyond_chance(run: Run) -> bool:
    """Against how often the same answer is right for the prompt's other queries."""
    places, leads = [], []
    for items in group_by(run.items, lambda item: item["prompt"]).values():
        golds = Counter(normalise(item["gold"]) for item in items)
        for item in items:
            answer = item["answers"][0]["text"]
            hits = 1 if answer == normalise(item["gold"]) else 0
            places.append(item)
            leads.append(hits - (golds[answer] - hits) / max(len(items) - 1, 1))
    return (summarise(places, leads)["low"] or 0.0) > 0
