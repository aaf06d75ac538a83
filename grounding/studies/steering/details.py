"""What a full run shows beside its verdict: doses, swaps, erasure and the effects on other axes."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from grounding.instruments.rating.agreement import Ratings, mean_rating
from grounding.models.edits import Add
from grounding.runs.statistics import Interval
from grounding.studies.steering.directions import PATTERN, PROBE
from grounding.studies.steering.outcome import Outcome
from grounding.studies.steering.rater import Exchange
from grounding.studies.steering.trials import Trials
from grounding.studies.steering.unedited import Mean

# The doses of the curve, as multiples of the run's own.
DOSES = (0.5, 1.0, 2.0, 4.0)


class Crossing(NamedTuple):
    """One axis's direction in the question about another.

    It is the probe's direction, or else the pattern with the other axes held fixed.
    """

    edited: str
    rated: str
    holds_others: bool


def in_full(outcome: Outcome, trials: Trials) -> Outcome:
    """The outcome with its real edits at each dose, its swaps and its erasure."""
    assert outcome.layer is not None
    by_dose = {outcome.dose * times: trials.confirmation(outcome.layer, times) for times in DOSES}
    swaps = {} if outcome.levels else _swaps(trials, outcome.layer)  # A swap is along one axis.
    return replace(outcome, by_dose=by_dose, details=swaps)


def crossings(
    trials: Mapping[str, Trials], outcomes: Mapping[str, Outcome]
) -> dict[Crossing, float]:
    """Each direction's effect at its own layer, on each axis whose gradient was confirmed."""
    found = {}
    for edited, of_edited in trials.items():
        layer = outcomes[edited].layer
        assert layer is not None
        directions = of_edited.directions[layer]
        vectors = {False: directions.of(edited, PROBE), True: directions.holding_others(edited)}
        for holds_others, vector in vectors.items():
            for rated, each in trials.items():
                # An axis that the others determine has no pattern of its own.
                if vector.any() and not outcomes[rated].is_from_edits:
                    shift = each.gradient.shifts(layer, [vector], each.unedited.roles.tested).mean()
                    effect = float(shift) / each.unedited.spread.value
                    found[Crossing(edited, rated, holds_others)] = effect
    return found


def _swaps(trials: Trials, layer: int) -> dict[str, Interval]:
    """The metrics of swapping and of erasing. A concept's donor is the one before it."""
    axis, unedited, directions = trials.axis, trials.unedited, trials.directions[layer]
    tested, units = unedited.roles.tested, unedited.roles.units
    along, donors = (directions.of(axis, PATTERN), directions.of(axis, PROBE)), np.roll(tested, 1)
    edits: list[Add | Exchange] = [Exchange(layer, [donor]) for donor in donors]
    edits += [Exchange(layer, [donor], along) for donor in donors]
    edits += [Exchange(layer, tested.tolist(), along)] * len(tested)
    rated = trials.edits.editor.edited(axis, np.tile(tested, 3), edits).ratings
    swapped, partly, erased = np.split(rated, 3, axis=1)
    before = np.where(np.isnan(swapped), np.nan, unedited.by_draw_of(tested))
    whole, in_part = (np.nanmean(each - before, axis=0) for each in (swapped, partly))
    own = unedited.ratings[np.searchsorted(unedited.asked, tested)]
    return {
        "swap_carried": Mean.slope(np.roll(own, 1) - own, whole, tested, units).interval,
        "swap_explained": Mean.slope(whole, in_part, tested, units).interval,
        "spearman_tested": unedited.spearman_of(Ratings(mean_rating(before)), tested),
        "spearman_erased": unedited.spearman_of(Ratings(mean_rating(erased)), tested),
    }
