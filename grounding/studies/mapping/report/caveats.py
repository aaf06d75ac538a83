"""Why a run could have missed an effect. Each function gives its caveat, if it applies."""

from collections import Counter
from collections.abc import Iterator, Sequence
from statistics import fmean

import numpy as np

from grounding.runs.findings import Caveat, Check
from grounding.runs.folder import Run
from grounding.runs.grouping import group_by
from grounding.runs.statistics import summarise
from grounding.spaces.text import normalise
from grounding.studies.mapping.pairs import pair_accuracy
from grounding.studies.mapping.report.diagnostics import habits, readable_share

NEARLY_ALL = 0.9
# Answers are on another scale if their range and the truth's share less than this of their union.
_LEAST_OVERLAP = 0.25


def no_pairs(run: Run) -> Caveat:
    """Why a run has no pair accuracy."""
    if "stored.no_pair_accuracy" in run.facts.get("outdated", ()):
        return Caveat("stored.no_pair_accuracy", {"prompts": run.config["prompts"]}, "bars both")
    return Caveat("mapping.no_pairs", kind="bars both")


def on_habits(run: Run) -> Iterator[Caveat]:
    """Remarks on answers that hardly vary, or that cannot be read."""
    if (same := _share_the_same(run)) >= NEARLY_ALL:
        yield Caveat("mapping.one_answer", {"share": same})
    if (readable := readable_share(run)) < 0.5:
        are_points = "located" in run.items[0]
        yield Caveat("mapping.few_readable", {"share": readable, "are_points": are_points})


def below_chance(code: str, runs: Sequence[Run]) -> Caveat | None:
    """A score that lies below chance by more than the margin is an effect too."""
    figures = filter(None, (pair_accuracy(run.items) for run in runs))
    gap = max((0.5 - figure.ends()[1] for figure in figures), default=0.0)
    return Caveat(code, kind="bars no", hides=gap) if gap > 0 else None


def another_scale(run: Run) -> Caveat | None:
    """Two points that lie beyond both truths tie, however well they are ordered."""
    located = [item for item in run.items if item.get("located")]
    if len({tuple(item["located"]) for item in located}) < 2:
        return None
    said, true = (
        np.quantile([item[key] for item in located], [0.05, 0.95], axis=0, method="nearest")
        for key in ("located", "point")
    )
    shared = np.minimum(said[1], true[1]) - np.maximum(said[0], true[0])
    union = np.maximum(said[1], true[1]) - np.minimum(said[0], true[0])
    varying = np.flatnonzero(true[0] < true[1])
    if not len(varying) or any(shared[varying] >= _LEAST_OVERLAP * union[varying]):
        return None
    axis = varying[0]
    ranges = {"said": said[:, axis].tolist(), "truth": true[:, axis].tolist()}
    return Caveat("mapping.another_scale", ranges, "bars no")


def few_distinct_points(run: Run, check: Check) -> Caveat | None:
    """Queries at one point tie for any model, which shrinks an effect, and so must the margin."""
    if not run.facts["axes"]:
        return None
    prompts = group_by(run.items, lambda item: item["prompt"]).values()
    tied = []
    for items in (items for items in prompts if len(items) > 1):
        counts = Counter(tuple(item["point"]) for item in items).values()
        tied.append(sum(n * (n - 1) for n in counts) / (len(items) * (len(items) - 1)))
    share = fmean(tied)
    if share < 1 - NEARLY_ALL or check.largest_effect < 0:
        return None
    hides = check.largest_effect / (1 - share) if share < 1 else None
    return Caveat("mapping.few_distinct_points", {"share": share}, "bars no", hides=hides)


def mostly_ties(run: Run) -> Caveat | None:
    """For a model whose answers do vary."""
    if _share_the_same(run) >= NEARLY_ALL:
        return None
    if readable_share(run) < 1 - NEARLY_ALL:
        return Caveat("mapping.unreadable", kind="bars no")
    right, tied, wrong = np.sum([item["pairs"]["model"] for item in run.items], axis=0)
    share = float(tied / (right + tied + wrong))
    if not run.facts["axes"] or share < NEARLY_ALL:
        return None
    return Caveat("mapping.mostly_ties", {"share": share}, "bars no")


def seen_by_other_measures(run: Run) -> Iterator[Caveat]:
    """A correlation, or exact answers, can show what pair accuracy is too coarse for."""
    for name, r in run.metrics.items():
        size = max(r["low"] or 0.0, -(r["high"] or 0.0))
        if name.startswith("correlation_") and size > 0:
            yield Caveat("mapping.correlates", {"r": r["value"]}, "bars no", hides=size)
    is_among_all_labels = "located" not in run.items[0] and run.titles["decoding"] != "pairs"
    if run.facts["axes"] and is_among_all_labels and _is_exact_beyond_chance(run):
        yield Caveat("mapping.exact_answers", kind="bars no")


def scored_by_whole_words(run: Run) -> Caveat | None:
    """For a run whose controls missed the separators, inflections or synonyms in its names."""
    code = "stored.whole_words"
    return Caveat(code, kind="bars both") if code in run.facts.get("outdated", ()) else None


def _share_the_same(run: Run) -> float:
    return habits(run).gives_commonest["value"] or 0.0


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
