"""How often the steering study's verdicts and intervals are wrong, on synthetic states and ratings.

`python -m benchmarks.steering_simulation [REPEATS]`

Each of four layers has its own noise, which is the worst case for choosing among them.
"""

import math
import sys
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from benchmarks.measuring import print_table
from grounding.instruments.arrays import Floats, Indices
from grounding.instruments.folds import shuffles
from grounding.instruments.rating.agreement import Ratings
from grounding.models.edits import Add
from grounding.runs.findings import CANNOT_TELL, NEGLIGIBLE, NO, YES, Reply
from grounding.studies.steering.directions import PROBE, Directions, Training
from grounding.studies.steering.findings import finding_of
from grounding.studies.steering.outcome import Outcome
from grounding.studies.steering.rater import Edited, Exchange
from grounding.studies.steering.roles import Roles
from grounding.studies.steering.trials import ByEdits, ByGradient, Trials
from grounding.studies.steering.unedited import Unedited

LAYERS, AXIS = [0, 1, 2, 3], "value"
REPLIES: tuple[Reply, ...] = (YES, NEGLIGIBLE, NO, CANNOT_TELL)

_RATING_NOISE = 1.3


@dataclass(frozen=True)
class World:
    """The property lies along dimension 0 of the states, and the ratings' slope on it is 1.

    Attributes:
        response: How much the rating responds to that dimension, at every layer.
        correlate: How much it responds to dimension 1, which holds a correlate that is a control.
        skewed: Whether the values have a long tail, in which the states are noisier too.
        gradient: The share of the true gradient that the backward pass reports.
    """

    response: float
    correlate: float = 0.0
    skewed: bool = False
    gradient: float = 1.0
    concepts: int = 1500
    width: int = 96


WORLDS = {
    "not used": World(0.0),
    "not used, skewed values": World(0.0, skewed=True),
    "not used, 600 concepts": World(0.0, concepts=600),
    "not used, 100 concepts": World(0.0, concepts=100),
    "only a controlled correlate is used": World(0.0, correlate=1.0),
    "at the margin": World(0.19),
    "at the margin, skewed values": World(0.19, skewed=True),
    "used": World(0.5),
    "used, 100 concepts": World(0.5, concepts=100),
    "used, with a gradient of 0": World(0.5, gradient=0.0),
}


@dataclass(frozen=True)
class LinearRater:
    """An edit moves a rating by its product with the concept's own gradient at that layer."""

    ratings: Floats
    gradients: Floats

    def edited(self, axis: str, concepts: Indices, edits: Sequence[Add | Exchange]) -> Edited:
        shifts = [
            self.gradients[concept, edit.layer] @ edit.direction * edit.amount
            for concept, edit in zip(concepts, edits, strict=True)
            if isinstance(edit, Add)
        ]
        return Edited((self.ratings[concepts] + shifts)[None], np.ones((1, len(shifts))))


class Simulated(NamedTuple):
    """A run, and the effect that its directions have on endless concepts, as the layers' mean."""

    outcome: Outcome
    true_effect: float


def simulate(world: World, seed: int) -> Simulated:
    rng, count = np.random.default_rng(seed), world.concepts
    truth = rng.exponential(size=count) - 1 if world.skewed else rng.standard_normal(count)
    correlate = 0.7 * truth + 0.7 * rng.standard_normal(count)
    shape = count, len(LAYERS), world.width
    states = rng.standard_normal(shape) * np.linspace(0.5, 1.2, world.width)
    states *= np.sqrt(1 + truth / 2)[:, None, None] if world.skewed else 1
    states[..., 0] += truth[:, None]
    states[..., 1] += correlate[:, None] if world.correlate else 0
    # Ratings respond to every other dimension too, so an error in a direction has an effect.
    mean_gradients = 0.05 * rng.standard_normal(shape[1:])
    mean_gradients[:, :2] = world.response, world.correlate
    gradients = mean_gradients + 0.07 * rng.standard_normal(shape)
    gradients[..., 0] += 0.15 * rng.standard_normal((count, 1))
    ratings = truth + _RATING_NOISE * rng.standard_normal(count)

    roles = Roles.deal(np.arange(count), np.arange(count), tested=100)
    known, rated = roles.training, ratings[roles.rated]
    controls = correlate[known, None] if world.correlate else np.empty((len(known), 0))
    training = Training({AXIS: truth[known]}, controls, known, shuffles(known, 1000, rng)[1:])
    unedited = Unedited(truth, Ratings(rated), rated[None], None, roles)
    directions = {layer: Directions(states[known, layer], training) for layer in LAYERS}
    shift = np.mean([mean_gradients[n] @ directions[n].of(AXIS, PROBE) for n in LAYERS])
    gradient = ByGradient(world.gradient * gradients, np.arange(count), LAYERS)
    edits = ByEdits(LinearRater(ratings, gradients), AXIS, dose=1.0)
    outcome = Trials(AXIS, unedited, directions, gradient, edits).outcome(every_layer=False)
    return Simulated(outcome, float(shift) / math.hypot(1, _RATING_NOISE))


def rates(world: World, repeats: int) -> dict[str, float]:
    """The true effect, the share of each verdict, and that of the intervals that hold it."""
    runs = [simulate(world, seed) for seed in range(repeats)]
    effect, names = (
        np.mean([run.true_effect for run in runs]),
        list(map(str, range(world.concepts))),
    )
    findings = [finding_of(run.outcome, names) for run in runs]
    replies = Counter(finding.reply for finding in findings)
    covered = [(f.score["low"] or 0) <= effect <= (f.score["high"] or 0) for f in findings]
    shares: dict[str, float] = {reply: replies[reply] / repeats for reply in REPLIES}
    return {"true effect": float(effect), **shares, "coverage": float(np.mean(covered))}


def main() -> None:
    repeats = int(sys.argv[1]) if sys.argv[1:] else 200
    rows = ([name, *rates(world, repeats).values()] for name, world in WORLDS.items())
    print_table(["synthetic model", "true effect", *REPLIES, "coverage"], rows)


if __name__ == "__main__":
    main()
