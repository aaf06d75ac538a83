"""From the scores of test triples to study 3's metrics and tables."""

from collections import Counter
from collections.abc import Mapping, Sequence
from statistics import fmean

import numpy as np

from grounding.runs.grouping import group_by
from grounding.runs.measures import Measures
from grounding.runs.options import Record
from grounding.runs.statistics import Interval, exponentiated, mean_of, single, spearman
from grounding.studies.thesis.base import PUBLISHED
from grounding.studies.thesis.datasets.base import Triple
from grounding.studies.thesis.datasets.lexicon import FUNCTIONAL
from grounding.text.sentences import say

_TOKENS = 4  # A target, a relation, a landmark and the end, however a model spells them.
_COLUMNS = {
    "natural": "LM1",
    "balanced": "LM2",
    "natural_reversed": "LM1, reversed",
    "balanced_reversed": "LM2, reversed",
}
_PUBLISHED_ORDER = PUBLISHED["bias"]["order"]
_SUMMARY = {
    "perplexity": "Perplexity",
    "perplexity_functional": "Perplexity, functional",
    "perplexity_geometric": "Perplexity, geometric",
    "class_ratio": "Geometric over functional",
    "frequency_correlation": "ρ of perplexity with frequency",
    "order_correlation": "ρ with the published order of LM1",
    "swap_rise": "Rise when the relation is swapped",
    "order_preferred": "Prefers the true target first",
}


def tabulate(
    items: Sequence[Record], totals: Mapping[str, int], model: str
) -> tuple[dict[str, Interval], list[Measures]]:
    """The metrics, and tables with a column for each model. `totals` has each relation's count."""
    note = say("training.bias.summary_table")
    summary = Measures("Summary", "Measure", ["model"], note=note, keeps_intervals=True)
    perplexities = Measures("Perplexity per token", "Relation", ["model"], "points")
    if items[0]["reader"] == "pretrained":
        perplexities.title += ", pretrained"
        perplexities.note = say("training.bias.pretrained_table")
    title = "Times that perplexity rises when the relation is swapped"
    rises = Measures(title, "Relation", ["model"])
    metrics = {}
    for reader, scored in group_by(items, lambda item: item["reader"]).items():
        column, by_relation = _COLUMNS.get(reader, model), {}
        parts = group_by(scored, lambda item: item["relation"])
        for relation in sorted(parts, key=_PUBLISHED_ORDER.index):
            by_relation[relation] = perplexity = _perplexity(parts[relation])
            perplexities.add(_row(relation), column, perplexity)
            rises.add(_row(relation), column, _swap_rise(parts[relation]))
        suffix = reader.removeprefix("natural").removeprefix("pretrained").lstrip("_")
        for key, value in _summarise(scored, by_relation, totals).items():
            metrics[f"{key}_{suffix}".rstrip("_")] = value
            is_published = (key, reader) == ("frequency_correlation", "natural")
            summary.add(_SUMMARY[key], column, value, "magnitude 0.90" if is_published else "")
    return metrics, [summary, perplexities, rises]


def diversity(counts: Counter[Triple], relations: Sequence[str], size: int, seed: int) -> Measures:
    """How varied each relation's targets and landmarks are: in all, and in a sample of `size`."""
    table = Measures(
        "Distinct targets and landmarks for each 100 triples",
        "Relation",
        note=say("training.bias.diversity_table"),
    )
    draw = np.random.default_rng(seed)
    for relation in sorted(relations, key=_PUBLISHED_ORDER.index):
        triples = [triple for triple in counts if triple.relation == relation]
        occurrences = np.repeat(np.arange(len(triples)), [counts[triple] for triple in triples])
        sample = [triples[number] for number in draw.choice(occurrences, size, replace=False)]
        row = _row(relation)
        table.add(row, "Triples", len(occurrences))
        for name, part, total in (("", triples, len(occurrences)), (f" in {size}", sample, size)):
            table.add(row, f"Targets{name}", 100 * len({t.target for t in part}) / total)
            table.add(row, f"Landmarks{name}", 100 * len({t.landmark for t in part}) / total)
    return table


def _summarise(
    items: Sequence[Record], by_relation: Mapping[str, Interval], totals: Mapping[str, int]
) -> dict[str, Interval]:
    values = [perplexity["value"] or 0.0 for perplexity in by_relation.values()]
    is_functional = np.array([relation in FUNCTIONAL for relation in by_relation])
    turnable = [item for item in items if item["target"] != item["landmark"]]
    frequencies = [totals[relation] for relation in by_relation]
    places = list(map(_PUBLISHED_ORDER.index, by_relation))
    return {
        "perplexity": _perplexity(items),
        "perplexity_functional": _perplexity([i for i in items if i["relation"] in FUNCTIONAL]),
        "perplexity_geometric": _perplexity([i for i in items if i["relation"] not in FUNCTIONAL]),
        "class_ratio": _ratio(np.log(values)[~is_functional], np.log(values)[is_functional]),
        "frequency_correlation": single(spearman(values, frequencies), len(values)),
        "order_correlation": single(spearman(values, places), len(values)),
        "swap_rise": _swap_rise(items),
        "order_preferred": _mean([item["logprob"] > item["exchanged"] for item in turnable]),
    }


def _ratio(above: np.ndarray, below: np.ndarray) -> Interval:
    """The claim is about relations, so Welch's interval counts those and not their triples."""
    from scipy.stats import ttest_ind

    count = len(above) + len(below)
    if not (len(above) and len(below)):
        return single(None, count)
    gap = single(float(above.mean() - below.mean()), count)
    if min(len(above), len(below)) > 1:
        low, high = ttest_ind(above, below, equal_var=False).confidence_interval()
        gap["low"], gap["high"] = float(low), float(high)
    return exponentiated(gap)


def _perplexity(items: Sequence[Record]) -> Interval:
    return exponentiated(_mean([-item["logprob"] / _TOKENS for item in items]))


def _swap_rise(items: Sequence[Record]) -> Interval:
    falls = [(item["logprob"] - fmean(item["swapped"].values())) / _TOKENS for item in items]
    return exponentiated(_mean(falls))


def _mean(values: Sequence[float]) -> Interval:
    # Test triples are drawn as they occur, so two equal ones are two draws.
    return mean_of(values, range(len(values)))


def _row(relation: str) -> str:
    return f"{relation} ({'functional' if relation in FUNCTIONAL else 'geometric'})"
