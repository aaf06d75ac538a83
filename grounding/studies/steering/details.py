"""What a full run shows beside its verdict: swaps, erasure, and the effects on other axes."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from grounding.models.edits import Swap
from grounding.runs.statistics import Interval
from grounding.studies.steering.directions import PATTERN, PROBE
from grounding.studies.steering.plan import Plan
from grounding.studies.steering.rater import Task
from grounding.studies.steering.trials import Push, Trials
from grounding.studies.steering.unedited import Mean

# The doses of the curve, as multiples of the run's own.
OTHER_DOSES = (0.5, 2.0, 4.0)
# How many tested concepts show one axis's effect on another's ratings.
ACROSS = 16


class Crossing(NamedTuple):
    """One axis's pattern in the question about another, perhaps with the other axes held fixed."""

    edited: str
    rated: str
    holds_others: bool


def swaps(trials: Trials, plan: Plan, layers: Mapping[str, int]) -> dict[str, dict[str, Interval]]:
    """Each axis's metrics of swapping and of erasing. A concept's donor is the one before it."""
    tasks = {}
    for axis, layer in layers.items():
        tested, directions = trials.unedited_by_axis[axis].roles.tested, trials.directions[layer]
        along = directions.of(axis, PATTERN), directions.of(axis, PROBE)
        everyone = tuple(plan.query(axis, concept).text for concept in tested)
        donors = [(everyone[place - 1],) for place in range(len(tested))]
        tasks[axis, "whole"] = Task(axis, tested, [Swap(layer, each) for each in donors])
        tasks[axis, "along"] = Task(axis, tested, [Swap(layer, each, along) for each in donors])
        tasks[axis, "erased"] = Task(axis, tested, [Swap(layer, everyone, along)] * len(tested))
    rated, metrics = trials.rater.edited(tasks), {}
    for axis in layers:
        unedited = trials.unedited_by_axis[axis]
        tested, units = unedited.roles.tested, unedited.roles.units
        before, own = (
            unedited.at(tested).ratings,
            unedited.ratings[np.searchsorted(unedited.asked, tested)],
        )
        whole, in_part = (
            np.nanmean(rated[axis, way].ratings - before, axis=0) for way in ("whole", "along")
        )
        metrics[axis] = {
            "swap_carried": Mean.slope(np.roll(own, 1) - own, whole, tested, units).interval,
            "swap_explained": Mean.slope(whole, in_part, tested, units).interval,
            "spearman_tested": unedited.spearman_of(before, tested),
            "spearman_erased": unedited.spearman_of(rated[axis, "erased"].ratings, tested),
        }
    return metrics


def crossings(trials: Trials, layers: Mapping[str, int]) -> dict[Crossing, float]:
    """Each pattern's effect at its own layer, as a share of the rated axis's natural slope."""
    pushes = {}
    for edited, layer in layers.items():
        directions = trials.directions[layer]
        vectors = {False: directions.of(edited, PATTERN), True: directions.holding_others(edited)}
        for holds_others, vector in vectors.items():
            for rated, unedited in trials.unedited_by_axis.items():
                concepts = (
                    unedited.roles.tested if rated == edited else unedited.roles.tested[:ACROSS]
                )
                if vector.any():  # An axis that the others determine has no pattern of its own.
                    push = Push(rated, concepts, layer, vector, trials.dose)
                    pushes[Crossing(edited, rated, holds_others)] = push
    return {
        crossing: float(moved.shifts.mean()) / trials.unedited_by_axis[crossing.rated].slope.value
        for crossing, moved in trials.push(pushes).items()
    }
