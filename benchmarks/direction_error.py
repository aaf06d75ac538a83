"""Is the error of a probe's direction as large as its jackknife says, on a real model?

`python -m benchmarks.direction_error [--concepts 875,1700] [--deals 12]`

The Glasgow words are dealt into training sets that share no word. Each set's direction is applied
to one mean gradient of gpt2, so the effects differ by the direction's error alone.
"""

import argparse
import tempfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from benchmarks.geometry import MODEL
from benchmarks.measuring import print_table
from grounding import api
from grounding.instruments.arrays import Floats, Indices
from grounding.instruments.carriers import CARRIERS
from grounding.instruments.controls import Controls
from grounding.instruments.rating.design import Design
from grounding.instruments.states import read_rows
from grounding.studies.steering.directions import PROBE, Directions, Training
from grounding.studies.steering.plan import Plan
from grounding.studies.steering.rater import Rater
from grounding.studies.steering.trials import REFITS

LAYER = 6


@dataclass(frozen=True)
class Measured:
    """The training words' states, and by axis their values and the gradient of an effect."""

    states: Floats
    units: Indices
    truth: Mapping[str, Floats]
    gradients: Mapping[str, Floats]


def measure(runtime: api.Runtime) -> Measured:
    model, domain = api.Causal(name=MODEL), api.Norms(coordinates="all")
    plan = Plan(Design(), domain, Controls({}), CARRIERS, None, tested=100, takes_contrasts=True)
    rater, training = Rater(model, plan, runtime), plan.roles.training
    rated, gradients = rater.unedited(), rater.gradients(list(plan.asked), [LAYER])
    return Measured(
        read_rows(model, plan.rows, runtime, depth=LAYER).layers["model"][LAYER][training],
        plan.roles.units[training],
        {axis: values[training] for axis, values in plan.truth.items()},
        {a: gradients[a][:, 0].mean(axis=0) / rated[a].ratings.mean.std() for a in gradients},
    )


def effects(measured: Measured, size: int, seed: int) -> Iterator[Floats]:
    """For each training set of one deal, (axes, 2): the effect, and its jackknife's variance."""
    units = np.random.default_rng(seed).permutation(measured.units.max() + 1)[measured.units]
    for own in np.argsort(units)[: len(units) // size * size].reshape(-1, size):
        truth = {axis: values[own] for axis, values in measured.truth.items()}
        training = Training(truth, np.empty((size, 0)), units[own], np.empty((0, size), np.intp))
        directions, found = Directions(measured.states[own], training), []
        for axis, gradient in measured.gradients.items():
            refitted = np.array(directions.refitted(axis, PROBE, REFITS)) @ gradient
            found.append([directions.of(axis, PROBE) @ gradient, refitted.var() * (REFITS - 1)])
        yield np.array(found)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--concepts", default="875,1700")
    parser.add_argument("--deals", type=int, default=12)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as cache:
        measured = measure(api.Runtime(Path(cache), "cpu"))
    for size in map(int, given.concepts.split(",")):
        deals = np.array([list(effects(measured, size, seed)) for seed in range(given.deals)])
        between_sets = deals[..., 0].var(axis=1, ddof=1).mean(axis=0)
        variances = np.column_stack([between_sets, deals[..., 1].mean(axis=(0, 1))])
        by_axis = dict(zip(measured.gradients, variances, strict=True))
        by_axis["root mean square"] = variances.mean(axis=0)
        print_table(
            [f"{size} training words", "SD between sets", "the jackknife's"],
            ([axis, *np.sqrt(own).tolist()] for axis, own in by_axis.items()),
        )


if __name__ == "__main__":
    main()
