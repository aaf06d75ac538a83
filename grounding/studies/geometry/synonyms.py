"""Whether a yes rests on synonyms or translations that no column ties together."""

from collections.abc import Sequence
from statistics import mode

import numpy as np

from grounding.instruments.arrays import Floats, Indices, Target
from grounding.instruments.folds import Folds, Partition, can_train, tie
from grounding.instruments.inference import Statistic, Uncertainty
from grounding.instruments.lookalikes import lookalikes
from grounding.instruments.probe import CrossValidation, cross_validate
from grounding.runs.findings import YES, Caveat, Check, Finding
from grounding.runs.statistics import Interval
from grounding.studies.geometry.analysis import Measured
from grounding.studies.geometry.design import Design
from grounding.studies.geometry.method import key_of
from grounding.studies.geometry.similarity import TrueDistances, cosine_distances


class SynonymCheck:
    """Scores the model again, with names whose states nearly coincide counted as one concept."""

    def __init__(self, design: Design, model: Measured, layers: Sequence[Floats]) -> None:
        self._design, self._model, self._layers = design, model, design.at_home(layers)
        self._lookalikes: dict[int, Indices] = {}

    def caveat(self, finding: Finding) -> Caveat | None:
        """For the main finding of the space or of an axis."""
        design, probe = self._design, self._model.probes.get(key_of(finding.axis, "probe_r2"))
        if finding.reply != YES or design.is_sparse or design.concepts.domain.doubt_on_points:
            return None
        layer = mode(probe.layers) if probe else self._similarity(finding).layer
        units = self._units(layer, design.targets[finding.axis])
        is_joined = np.bincount(units)[units] > np.bincount(design.twins)[design.twins]
        are_most = is_joined.mean() > 0.5
        needed = [check for check in finding.checks if check.is_needed]
        least = min(map(_effect, needed))
        if not are_most and not (
            probe and _gain(probe, is_joined) > min(least, finding.margin) / 2
        ):
            return None
        score = (
            self._probed(probe, layer, units) if probe else self._compared(finding, layer, units)
        )
        if score is None:
            return None
        again = Uncertainty(score).interval(highest=1.0)
        fall = (finding.score["value"] or 0.0) - score.value
        figures = {"names": int(is_joined.sum()), "score": again}
        # Other folds alone move a score a little, which must not cost a narrow yes its verdict.
        if (are_most or fall > least / 2) and not all(_holds(c, fall, again) for c in needed):
            return Caveat("geometry.rests_on_synonyms", figures, "bars yes")
        if fall > finding.margin:
            return Caveat("geometry.raised_by_synonyms", figures, "on yes")
        return None

    def _similarity(self, finding: Finding) -> Statistic:
        return self._model.similarities[key_of(finding.axis, "rsa")]

    def _units(self, layer: int, target: Target) -> Indices:
        if layer not in self._lookalikes:
            self._lookalikes[layer] = lookalikes(self._layers[layer])
        sets = _without_levels(self._lookalikes[layer], target)
        return tie(sets.tolist(), self._design.twins.tolist())

    def _probed(self, probe: CrossValidation, layer: int, units: Indices) -> Statistic | None:
        """Each name moves to the fold of its unit's first name, and the rest stay put."""
        firsts = np.unique(units, return_index=True)[1][units]
        each = [
            Partition(*(np.flatnonzero(np.isin(firsts, side)) for side in fold))
            for fold in probe.folds.each
        ]
        folds = Folds([fold for fold in each if len(fold.test)], units)
        if not can_train(folds):
            return None
        return cross_validate([self._layers[layer]], probe.target, folds).score

    def _compared(self, finding: Finding, layer: int, units: Indices) -> Statistic:
        """Without a probe, the similarity among one name from each unit."""
        firsts = np.unique(units, return_index=True)[1]
        true = self._design.distances_along(finding.axis)[np.ix_(firsts, firsts)]
        found = cosine_distances(self._layers[layer][firsts])
        return TrueDistances(true, 0, self._design.method.seed).compare([found])["rsa"]


def _without_levels(sets: Indices, target: Target) -> Indices:
    """A set that holds most of a flag's rarer level is that level, and not one concept."""
    for column in target.points.T:
        levels, counts = np.unique(column, return_counts=True)
        if len(levels) == 2:
            held = np.bincount(sets, column == levels[counts.argmin()])
            apart = sets.max() + 1 + np.arange(len(sets))
            sets = np.where(held[sets] > counts.min() / 2, apart, sets)
    return sets


def _gain(probe: CrossValidation, is_joined: np.ndarray) -> float:
    """How far R² lies above that of the other names alone, which no lookalike gives away."""
    errors = np.square((probe.target.points - probe.predictions) / probe.target.scales)
    spread = np.square(probe.target.scaled)[~is_joined].mean()
    return probe.score.value - float(1 - errors[~is_joined].mean() / max(spread, 1e-12))


def _effect(check: Check) -> float:
    return (check.estimate["value"] or 0.0) - check.level


def _holds(check: Check, fall: float, again: Interval) -> bool:
    """Whether the check would pass with a score that is lower by `fall`, and as sure as `again`."""
    doubt = max((each["value"] or 0.0) - (each["low"] or 0.0) for each in (check.estimate, again))
    return _effect(check) - fall > doubt
