"""How often the steering study's verdicts and intervals are wrong, on synthetic states and ratings.

`python -m benchmarks.steering_simulation [REPEATS]`

Each of four layers has its own noise, which is the worst case for choosing among them.
"""

import sys
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from benchmarks.measuring import print_table
from grounding.instruments.arrays import Floats
from grounding.instruments.folds import shuffles
from grounding.models.edits import Add
from grounding.runs.findings import NO, YES
from grounding.studies.steering.directions import PATTERN, Directions, Training
from grounding.studies.steering.effects import SMALLEST
from grounding.studies.steering.findings import finding_of
from grounding.studies.steering.outcome import Outcome
from grounding.studies.steering.rater import Key, Rated, Task
from grounding.studies.steering.roles import Roles
from grounding.studies.steering.trials import Trials
from grounding.studies.steering.unedited import Unedited

LAYERS, AXIS = range(4), "value"


@dataclass(frozen=True)
class World:
    """The property lies along dimension 0 of the states, and the natural slope is 1.

    Attributes:
        effect: How much the rating responds to that dimension, at every layer.
        correlate: How much it responds to dimension 1, which holds a correlate that is a control.
        skewed: Whether the values have a long tail, in which the states are noisier too.
    """

    effect: float
    correlate: float = 0.0
    skewed: bool = False
    concepts: int = 600
    width: int = 96


WORLDS = {
    "not used": World(0.0),
    "not used, 100 concepts": World(0.0, concepts=100),
    "only a controlled correlate is used": World(0.0, correlate=1.0),
    "at the threshold": World(SMALLEST),
    "at the threshold, skewed values": World(SMALLEST, skewed=True),
    "used": World(0.35),
    "used, skewed values": World(0.35, skewed=True),
    "used, 100 concepts": World(0.35, concepts=100),
}


@dataclass(frozen=True)
class LinearRater:
    """An edit moves a rating by its product with the concept's own gradient at that layer."""

    ratings: Floats
    gradients: Floats

    def edited(self, tasks: Mapping[Key, Task]) -> dict[Key, Rated]:
        found = {}
        for key, (_, concepts, (edit, *_)) in tasks.items():
            assert isinstance(edit, Add)
            shifts = self.gradients[edit.layer, concepts] @ edit.direction * edit.amount
            found[key] = Rated((self.ratings[concepts] + shifts)[None], np.ones((1, len(shifts))))
        return found


def simulate(world: World, seed: int) -> Outcome:
    rng, count = np.random.default_rng(seed), world.concepts
    truth = rng.exponential(size=count) - 1 if world.skewed else rng.standard_normal(count)
    correlate = 0.7 * truth + 0.7 * rng.standard_normal(count)
    shape = len(LAYERS), count, world.width
    states = rng.standard_normal(shape) * np.linspace(0.5, 1.2, world.width)
    states *= np.sqrt(1 + truth / 2)[:, None] if world.skewed else 1
    states[..., 0] += truth
    states[..., 1] += correlate if world.correlate else 0
    # Ratings respond to every other dimension too, so an error in a direction has an effect.
    gradients = 0.05 * (rng.standard_normal((len(LAYERS), 1, world.width)) + np.zeros(shape))
    gradients[..., :2] = world.effect, world.correlate
    gradients += 0.07 * rng.standard_normal(shape)
    gradients[..., 0] += 0.15 * rng.standard_normal(count)
    ratings = truth + 1.3 * rng.standard_normal(count)

    roles = Roles.deal(np.arange(count), tested=64)
    known = roles.training
    controls = correlate[known, None] if world.correlate else np.empty((len(known), 0))
    training = Training({AXIS: truth[known]}, controls, known, shuffles(known, 20, rng)[1:])
    unedited = Unedited(
        truth, Rated(ratings[None, roles.rated], np.ones((1, len(roles.rated)))), roles
    )
    if unedited.obstacle:
        return Outcome(AXIS, unedited, 1.0, LAYERS)
    directions = {layer: Directions(states[layer, known], training) for layer in LAYERS}
    trials = Trials(LinearRater(ratings, gradients), {AXIS: unedited}, directions, dose=1.0)
    layers, effects = trials.for_verdict(every_layer=False)
    return Outcome(AXIS, unedited, 1.0, LAYERS, layers[AXIS], effects)


def rates(world: World, repeats: int) -> tuple[float, float, float]:
    """The shares of yes and of no, and of the pattern's intervals that hold its true effect."""
    outcomes = [simulate(world, seed) for seed in range(repeats)]
    replies = [finding_of(each, list(map(str, range(world.concepts)))).reply for each in outcomes]
    intervals = [each.effect(PATTERN).interval for each in outcomes if each.layer is not None]
    covered = [(each["low"] or 0) <= world.effect <= (each["high"] or 0) for each in intervals]
    return replies.count(YES) / repeats, replies.count(NO) / repeats, float(np.mean(covered))


def main() -> None:
    repeats = int(sys.argv[1]) if sys.argv[1:] else 300
    rows = ([name, world.effect, *rates(world, repeats)] for name, world in WORLDS.items())
    print_table(["synthetic model", "true effect", "yes", "no", "intervals that hold it"], rows)


if __name__ == "__main__":
    main()
