"""What a run records: its headline metrics, the parts that are reported apart, and its domain."""

from collections.abc import Sequence
from itertools import pairwise

from grounding.runs.digests import digest
from grounding.runs.facts import Facts, Fold
from grounding.runs.grouping import group_by
from grounding.runs.options import Record
from grounding.runs.statistics import Interval, summarise
from grounding.spaces.domain import Domain
from grounding.spaces.points import PointDomain
from grounding.studies.mapping.prompts import Prompt

_ACCURACIES = ("top1", "top3", "exact_top1", "exact_top3")
_FINGERPRINTED = 50


def headline_metrics(items: Sequence[Record], has_sizes: bool) -> dict[str, Interval]:
    """The mean of each score, and of the accuracies on parts of the queries."""
    headline = [item for item in items if item["headline"]]
    keys = list(dict.fromkeys(key for item in items for key in item["scores"]))
    # A false alarm can only be raised on a grid of another label.
    metrics = {key: _mean(items if key == "false_alarm" else headline, key) for key in keys}
    parts = {}
    if has_sizes:
        parts["within"] = [item for item in headline if item["example_sized"]]
        parts["beyond"] = [item for item in headline if not item["example_sized"]]
    if "false_alarm" in keys:
        parts["seen"] = [item for item in items if not item["headline"]]
    for name, part in parts.items():
        metrics |= {f"{key}_{name}": _mean(part, key) for key in _ACCURACIES if key in keys}
    return metrics


def fold_summaries(prompts: Sequence[Prompt], items: Sequence[Record]) -> list[Fold]:
    """Each fold's sizes and Top-1."""
    folds: list[Fold] = []
    for name, of_fold in group_by(prompts, lambda prompt: prompt.fold).items():
        scored = [item for item in items if item["fold"] == name and item["headline"]]
        keys = [key for key in ("top1", "exact_top1") if key in items[0]["scores"]]
        folds.append(
            {
                "fold": name,
                "examples": min(len(prompt.shots) for prompt in of_fold),
                "queries": len(of_fold[0].queries),
                "metrics": {key: _mean(scored, key) for key in keys},
            }
        )
    return folds


def baseline_summaries(items: Sequence[Record]) -> dict[str, dict[str, Interval]]:
    """The scores of the baselines that were computed beside a model."""
    headline = [item for item in items if item["headline"]]
    return {
        name: {
            key: summarise(headline, [item["baselines"][name][key] for item in headline])
            for key in scores
        }
        for name, scores in items[0].get("baselines", {}).items()
    }


def domain_facts(domain: Domain) -> Facts:
    """Its axes, the scale of its distances, and a fingerprint of how it writes and measures.

    A run's hash covers a domain's items but not its code. The fingerprint is taken in the original
    world, so runs in any two worlds share it unless that code was edited between them.
    """
    worlds = [item.world for item in domain.items[:: max(1, len(domain.items) // _FINGERPRINTED)]]
    facts: Facts = {"axes": getattr(domain, "axes", None), "problems": dict(domain.left_out())}
    behaviour = list(map(domain.question, worlds))
    if isinstance(domain, PointDomain):
        facts["distance_unit"] = str(domain.unit)
        facts["distance_penalty"] = float(domain.out_of_domain_distance)
        behaviour += [f"{domain.distance(a, b):.5g}" for a, b in pairwise(worlds)]
    return facts | {"domain_fingerprint": digest(behaviour)[:16]}


def _mean(items: Sequence[Record], key: str) -> Interval:
    return summarise(items, [item["scores"].get(key) for item in items])
