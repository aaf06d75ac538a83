"""How often two models of equal merit are called different, by the scorecard's paired tests.

Each synthetic model's states hold the same three axes, under noise that is partly shared and
partly its own. They go through the study's own probe, folds and intervals.
"""

import argparse

import numpy as np

from grounding.instruments.arrays import Target
from grounding.instruments.folds import unit_folds
from grounding.instruments.inference import Uncertainty
from grounding.instruments.probe import cross_validate
from grounding.instruments.rank_correlation import RankCorrelation
from grounding.runs.contrasts import difference, difference_on_shared
from grounding.runs.findings import ENCODED, Finding
from grounding.runs.statistics import ALPHA, Floats

_AXES, _WIDTH = 3, 24


def findings(states: Floats, truth: Floats) -> list[Finding]:
    """A finding for each axis."""
    names, folds = list(map(str, range(len(truth)))), unit_folds(np.arange(len(truth)))
    found = []
    for axis in truth.T:
        probe = cross_validate([states], Target(axis[:, None]), folds)
        rho = RankCorrelation(probe)
        parts = dict(zip(names, rho.as_tested.tolist(), strict=True))
        score = Uncertainty(rho.score).interval()
        found.append(Finding(question=ENCODED, measure="ρ", score=score, influences=parts))
    return found


def trial(rng: np.random.Generator, concepts: int) -> dict[str, bool]:
    """Whether each kind of test finds a difference, where there is none."""
    truth, shared = rng.normal(size=(concepts, _AXES)), rng.normal(size=(concepts, _WIDTH))
    signal = np.pad(truth, ((0, 0), (0, _WIDTH - _AXES))) + 0.6 * shared
    first, second = (findings(signal + 0.6 * rng.normal(size=signal.shape), truth) for _ in "ab")
    families = difference_on_shared(first[:1], first[1:])
    assert families
    return {
        "two models, on one property": difference(first[:1], second[:1]).p < ALPHA,
        "two models, on the mean of all": difference(first, second).p < ALPHA,
        "two families of one model": families.p < ALPHA,
    }


def main() -> None:
    """Print each rate."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=1000)
    trials, rng = parser.parse_args().trials, np.random.default_rng(0)
    for concepts in (60, 200):
        outcomes = [trial(rng, concepts) for _ in range(trials)]
        for test in outcomes[0]:
            print(f"{concepts} concepts, {test}: {np.mean([each[test] for each in outcomes]):.1%}")


if __name__ == "__main__":
    main()
