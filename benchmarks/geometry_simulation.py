"""How often the geometry study's tests, intervals and verdicts are wrong, on synthetic states.

`python -m benchmarks.geometry_simulation [measures|ranks|verdicts|controls] [REPEATS]`
"""

import argparse
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.random import Generator
from scipy.spatial.distance import cdist

from benchmarks.measuring import print_table
from grounding.instruments.arrays import Floats, Target
from grounding.instruments.controls import Controls
from grounding.instruments.folds import unit_folds
from grounding.instruments.inference import Uncertainty
from grounding.instruments.probe import cross_validate
from grounding.instruments.rank_correlation import RankCorrelation
from grounding.instruments.sample import Sample
from grounding.runs.statistics import ALPHA, spearman
from grounding.spaces.domain import Array, Indices, RatedPairs
from grounding.spaces.points import PointDomain
from grounding.studies.geometry.analysis import Analysis
from grounding.studies.geometry.checks import finding_on
from grounding.studies.geometry.design import Design
from grounding.studies.geometry.method import Method
from grounding.studies.geometry.metrics import metrics_of
from grounding.studies.geometry.outcome import Outcome

MEASURES = ("probe_r2", "rsa", "neighbours")
CONCEPTS, WIDTH = 200, 30


@dataclass(frozen=True, kw_only=True)
class Listed(PointDomain):
    """A domain of the names and points given."""

    rows: tuple[tuple[str, Any], ...]

    def points(self) -> tuple[tuple[str, Any], ...]:
        return self.rows


@dataclass(frozen=True, kw_only=True)
class FewPairs(Listed):
    """Only these pairs of its rows have a distance."""

    pairs: Any

    @cached_property
    def _rated(self) -> Array:
        points = [point for _, point in self.rows]
        rated, (first, second) = np.full((len(points),) * 2, np.nan), self.pairs
        rated[first, second] = rated[second, first] = cdist(points, points)[first, second]
        return rated

    def dissimilarities(self, indices: Indices) -> Array:
        return self._rated.take(indices, axis=0).take(indices, axis=1)

    @cached_property
    def rated_pairs(self) -> RatedPairs:
        return RatedPairs(self.pairs[0], self.pairs[1], self._rated[self.pairs])

    @cached_property
    def doubt_on_points(self) -> str:
        return "So few pairs fix no points."


def made_up(count: int, rng: Generator) -> list[str]:
    """Names of seven random letters."""
    return list(map("".join, rng.choice(list("abcdefghijklmnop"), (count, 7))))


def listed(names: Sequence[str], points: Any) -> Listed:
    """A domain with these points, which may be single numbers."""
    return Listed(
        rows=tuple(zip(names, np.reshape(points, (len(names), -1)).tolist(), strict=True))
    )


def holding(points: Any, noise: float, rng: Generator) -> Floats:
    """States that are a random linear image of the standardised points, with noise."""
    points = np.reshape(points, (len(points), -1))
    scaled = (points - points.mean(axis=0)) / points.std(axis=0)
    image: Floats = scaled @ rng.normal(size=(scaled.shape[1], WIDTH))
    return image + rng.normal(0, noise, image.shape)


def outcome_of(
    domain: PointDomain, states: Floats, controls: Sequence[Floats] = (), **settings: Any
) -> Outcome:
    """The study on one layer, whose rows are the domain's items. It writes and draws nothing."""
    concepts = Sample.of(domain, settings.get("seed", 0))
    design = Design(concepts, concepts.names, Method(permutations=39, **settings))
    layers = {"model": [states[concepts.indices]]}
    sources = [control[concepts.indices] for control in controls]
    return Outcome(Analysis(design), layers, concepts.names, sources, ["a control"] * len(sources))


def _analysis(names: list[str], points: Any, seed: int) -> Analysis:
    concepts = Sample.of(listed(names, points), seed)
    return Analysis(Design(concepts, concepts.names, Method(seed=seed, permutations=99)))


def false_findings(repeats: int) -> dict[str, Any]:
    """Each measure's rate, where six layers hold nothing and six of 24 names come twice."""
    names, outcomes = [f"c{number}" for number in range(24)], []
    for seed in range(repeats):
        rng = np.random.default_rng(seed)
        points = rng.normal(size=(24, 2))
        analysis = _analysis(names + names[:6], [*points, *(points[:6] + 0.01)], seed)
        rows = list(map(names.index, analysis.design.concepts.names))
        layers = list(rng.normal(size=(6, 24, 8))[:, rows])
        model = analysis.measure(layers, test=True)
        metrics, by_measure = metrics_of(analysis.design, model, {}), []
        for measure in MEASURES:
            is_found = finding_on(measure, metrics).above_chance == "yes"
            assert is_found == ((metrics[f"{measure}_p"]["value"] or 1) <= ALPHA)
            best = layers[int(np.argmax(model.by_layer[measure]))]
            naive_p = analysis.measure([best], test=True).scores[measure].shuffled_p or 1
            p = model.scores[measure].shuffled_p or 1
            by_measure.append([is_found, p <= ALPHA, naive_p <= ALPHA, p])
        outcomes.append(by_measure)
    tests = (
        "a reply of yes",
        "the shuffles alone",
        "shuffles that ignore the choice of layer",
        "the shuffles' mean p",
    )
    return dict(zip(tests, np.mean(outcomes, axis=0).T, strict=True))


def coverage(repeats: int) -> dict[str, Any]:
    """Each measure's rate, where a model's three layers and a baseline are all equally good."""
    names, mixing = [f"c{n}" for n in range(60)], np.random.default_rng(0).normal(size=(2, 20))
    intervals = []
    for seed in range(1, repeats + 1):
        rng = np.random.default_rng(seed)
        analysis = _analysis(names, rng.normal(size=(60, 2)), seed)
        points = analysis.design.concepts.points
        layers = list(0.4 * points @ mixing + rng.normal(size=(4, 60, 20)))
        model, baseline = analysis.measure(layers[:3]), analysis.measure(layers[3:])
        metrics = metrics_of(analysis.design, model, {"baseline": baseline})
        found = [
            metrics[m + suffix]
            for suffix in ("", "_beyond_baseline", "_baseline")
            for m in MEASURES
        ]
        intervals.append([[each["low"], each["value"], each["high"]] for each in found])
    low, value, high = np.array(intervals, dtype=float).T.reshape(3, 3, len(MEASURES), repeats)
    true_score = value[2].mean(axis=1, keepdims=True)  # No choice of layer has inflated this.
    truth = np.array([true_score, np.zeros_like(true_score), true_score])
    covered = ((low <= truth) & (truth <= high)).mean(axis=2)
    needed_width = 2 * 1.96 * value.std(axis=2)
    return {
        "a score's interval covers it": covered[0],
        "a lead's interval covers 0": covered[1],
        "a baseline's interval covers it": covered[2],
        "a false lead": (low[1] > 0).mean(axis=1),
        "any interval lies above the truth": (low > truth).mean(axis=(0, 2)),
        "the most width over what is needed": ((high - low).mean(axis=2) / needed_width).max(0),
    }


def rank_correlations(strength: float, repeats: int, concepts: int = CONCEPTS) -> list[float]:
    """The mean of `probe_spearman`, that of plain pooled predictions, and the intervals' coverage.

    Where the states hold something, the true ρ is taken to be that mean.
    """
    mixing, rows = np.random.default_rng(0).normal(size=(1, WIDTH)), []
    for seed in range(1, repeats + 1):
        rng = np.random.default_rng(seed)
        values = rng.normal(size=(concepts, 1))
        layers = strength * values @ mixing + rng.normal(size=(3, concepts, WIDTH))
        probe = cross_validate(layers, Target(values), unit_folds(np.arange(concepts)))
        rho = Uncertainty(RankCorrelation(probe).score).interval()
        pooled = spearman(probe.predictions[:, 0], values[:, 0])
        rows.append([rho["low"], rho["value"], rho["high"], pooled])
    low, value, high, plain = np.array(rows, dtype=float).T
    true = value.mean() if strength else 0.0
    return [value.mean(), plain.mean(), np.mean((low <= true) & (true <= high))]


# A kind of data gives a domain, and what the states may hold of each of its items.
Kind = Callable[[Generator], tuple[PointDomain, Any]]


def _normal(rng: Generator) -> tuple[PointDomain, Any]:
    values = rng.normal(size=CONCEPTS)
    return listed(made_up(CONCEPTS, rng), values), values


def _synonyms(rng: Generator) -> tuple[PointDomain, Any]:
    values = np.tile(rng.normal(size=CONCEPTS), 2)
    return listed(made_up(2 * CONCEPTS, rng), values), values


def _heavy_tail(rng: Generator) -> tuple[PointDomain, Any]:
    logarithms = rng.normal(size=CONCEPTS)
    return listed(made_up(CONCEPTS, rng), np.exp(3 * logarithms)), logarithms


def _clusters(rng: Generator) -> tuple[PointDomain, Any]:
    values = rng.choice(rng.normal(size=6), CONCEPTS) + rng.normal(0, 0.05, CONCEPTS)
    return listed(made_up(CONCEPTS, rng), values), values


def _outlier(rng: Generator) -> tuple[PointDomain, Any]:
    values = rng.normal(5, 1.5, CONCEPTS)
    return listed(made_up(CONCEPTS, rng), [-999, *values[1:]]), values


def _sparse_pairs(rng: Generator) -> tuple[PointDomain, Any]:
    points, every = rng.normal(size=(CONCEPTS, 3)), np.array(np.triu_indices(CONCEPTS, 1))
    pairs = tuple(rng.choice(every, 300, replace=False, axis=1))
    return FewPairs(rows=listed(made_up(CONCEPTS, rng), points).rows, pairs=pairs), points


KINDS: Mapping[str, Kind] = {
    "normal values": _normal,
    "two names for each point": _synonyms,
    "a heavy tail": _heavy_tail,
    "six clusters": _clusters,
    "one value of -999": _outlier,
    "300 rated pairs": _sparse_pairs,
}
# The states' noise beside a signal of 1. At 8, the best linear reading explains about a third.
NOISES = {"strong": 1.0, "weak": 8.0}


def verdicts(kind: Kind, repeats: int) -> dict[str, list[str | None]]:
    """The replies where the states hold nothing, and where they hold the values."""
    replies: dict[str, list[str | None]] = {name: [] for name in ("nothing", *NOISES)}
    for seed in range(repeats):
        rng = np.random.default_rng(seed)
        domain, held = kind(rng)
        # Names at one point get nearly the same state, whatever else it holds.
        own = np.unique(held, axis=0, return_inverse=True)[1]
        noise = rng.normal(size=(len(own), WIDTH))[own] + rng.normal(0, 0.2, (len(own), WIDTH))
        signal = holding(held, 0, rng)
        states = {"nothing": noise} | {name: signal + size * noise for name, size in NOISES.items()}
        for name, layer in states.items():
            replies[name].append(outcome_of(domain, layer, seed=seed).findings[0].reply)
    return replies


def added(repeats: int) -> dict[str, list[str | None]]:
    """The replies where the values are a control plus something else, in equal parts."""
    replies: dict[str, list[str | None]] = {}
    for seed in range(repeats):
        rng = np.random.default_rng(seed)
        control, rest = rng.normal(size=(2, CONCEPTS, 1))
        domain, vectors = listed(made_up(CONCEPTS, rng), control + rest), holding(control, 3, rng)
        every_row = Sample(domain, list(range(CONCEPTS)))
        cases = {
            "only the control, a column": (holding(control, 1, rng), control),
            "only the control, a skewed column": (holding(control, 1, rng), np.exp(control / 2)),
            "only the control, a file of vectors": (
                vectors @ holding(np.eye(WIDTH), 0, rng),
                vectors,
            ),
            "the control and the rest": (holding(np.hstack([control, rest]), 3, rng), control),
        }
        for name, (states, given) in cases.items():
            sources = Controls({name: given}).sources(every_row)
            finding = outcome_of(domain, states, sources, seed=seed).findings[0]
            replies.setdefault(name, []).append(finding.reply)
    return replies


def _print_replies(rows: Iterable[tuple[str, list[str | None]]], repeats: int) -> None:
    given = ("yes", "cannot tell", "no")
    shares = ([name, *(replies.count(r) / repeats for r in given)] for name, replies in rows)
    print_table([f"rate in {repeats}", *given], shares)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=["measures", "ranks", "verdicts", "controls"])
    parser.add_argument("repeats", nargs="?", type=int)
    given = parser.parse_args()
    if given.part in (None, "measures"):
        repeats = given.repeats or 1000
        rates = false_findings(repeats) | coverage(repeats)
        print_table([f"rate in {repeats}", *MEASURES], ([row, *r] for row, r in rates.items()))
    repeats = given.repeats or 200
    if given.part in (None, "ranks"):
        by_signal = ([s, *rank_correlations(s, repeats)] for s in (0.0, 0.05, 0.1, 0.4))
        print_table(["signal", "mean ρ", "with the folds' means left in", "coverage"], by_signal)
    if given.part in (None, "verdicts"):
        by_kind = {name: verdicts(kind, repeats) for name, kind in KINDS.items()}
        rows = ((f"{k}: {held}", r) for k, found in by_kind.items() for held, r in found.items())
        _print_replies(rows, repeats)
    if given.part in (None, "controls"):
        _print_replies(added(repeats).items(), repeats)


if __name__ == "__main__":
    main()
