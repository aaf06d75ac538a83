"""Differences between findings that rest on the same concepts, and false discoveries among many.

To first order, a score's error is the sum of its concepts' influences. So the error of any weighted
sum of scores is the same sum of those, and what two scores share cancels out. The same holds
for the frames and the words that a question was asked in.
"""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from scipy.special import ndtri, stdtr, stdtrit

from grounding.runs.statistics import ALPHA, Floats, Interval

FEWEST_SHARED = 20

_Z = float(ndtri(1 - ALPHA / 2))


class Scored(Protocol):
    """A score with its concepts' influences, as a finding has them."""

    @property
    def score(self) -> Interval:
        """With its 95% interval."""

    @property
    def influences(self) -> Mapping[str, float]:
        """By concept."""

    @property
    def facets(self) -> Mapping[str, Sequence[float]]:
        """How the score changes without each frame, word or prompt, if it has any."""


@dataclass(frozen=True)
class Contrast:
    """One mean of scores minus another, with its standard error over `n` concepts."""

    value: float
    error: float
    n: int

    @property
    def p(self) -> float:
        """Two-sided. Scores that are the same but for rounding do not differ."""
        if abs(self.value) < 1e-6:
            return 1.0
        return 2 * float(stdtr(self.n - 1, -abs(self.value) / max(self.error, 1e-12)))

    @property
    def interval(self) -> Interval:
        """The 95% interval, which leaves 0 out exactly when p is below 0.05."""
        half = self.error * float(stdtrit(self.n - 1, 1 - ALPHA / 2))
        return Interval(value=self.value, low=self.value - half, high=self.value + half, n=self.n)


def difference(first: Sequence[Scored], second: Sequence[Scored] = ()) -> Contrast:
    """The mean of some scores minus the mean of any others, each on all of its own concepts."""
    influences: Counter[str] = Counter()
    value, weighted = 0.0, []
    for sign, findings in ((1, first), (-1, second)):
        for finding in findings:
            weight = sign / len(findings)
            influences.update(
                {name: weight * influence for name, influence in finding.influences.items()}
            )
            value += weight * (finding.score["value"] or 0.0)
            weighted.append((weight, finding))
    rest = _variance_besides_concepts(weighted)
    # A direction's training concepts have an influence too, though they were not scored.
    scored = max(finding.score["n"] for finding in (*first, *second))
    return Contrast(value, math.sqrt(_variance(influences) + rest), min(len(influences), scored))


def difference_on_shared(first: Sequence[Scored], second: Sequence[Scored]) -> Contrast | None:
    """The same on the concepts that all of the scores share, if those are enough.

    A concept's pseudo-value is the score plus n times its influence. Their mean over some concepts
    is, to first order, the score on those alone.
    """
    return mean_difference_on_shared([(first, second)])


def mean_difference_on_shared(
    pairs: Sequence[tuple[Sequence[Scored], Sequence[Scored]]],
) -> Contrast | None:
    """The mean of several such differences, each on its own shared concepts."""
    influences: Counter[str] = Counter()
    value, weighted = 0.0, []
    for sides in pairs:
        shared = sorted(set.intersection(*(set(f.influences) for side in sides for f in side)))
        if len(shared) < FEWEST_SHARED:
            return None
        ours, theirs = (np.mean([_pseudo_values(f, shared) for f in side], 0) for side in sides)
        gaps = (ours - theirs) / len(pairs)
        value += float(gaps.mean())
        influences.update(dict(zip(shared, (gaps - gaps.mean()) / len(shared), strict=True)))
        for sign, side in zip((1, -1), sides, strict=True):
            weighted += [(sign / len(side) / len(pairs), finding) for finding in side]
    rest = _variance_besides_concepts(weighted)
    return Contrast(value, math.sqrt(_variance(influences) + rest), len(influences))


def q_values(p_values: Sequence[float]) -> list[float]:
    """Benjamini and Hochberg's adjustment, which bounds the expected share of false claims."""
    from scipy.stats import false_discovery_control  # Late: scipy.stats is slow to import.

    return list(map(float, false_discovery_control(p_values))) if p_values else []


def _pseudo_values(finding: Scored, names: Sequence[str]) -> list[float]:
    value = finding.score["value"] or 0.0
    return [value + len(finding.influences) * finding.influences[name] for name in names]


def _variance(influences: Mapping[str, float]) -> float:
    count = len(influences)
    return sum(influence**2 for influence in influences.values()) * count / (count - 1)


def _variance_besides_concepts(weighted: Sequence[tuple[float, Scored]]) -> float:
    """That of a weighted sum of scores.

    Where a score does not say what its further error is made of, as with a fitted direction, that
    is taken to cancel neither between one side's scores nor between the sides. This errs on the
    side of no difference.
    """
    sides = {True: 0.0, False: 0.0}
    facets: dict[tuple[str, int], Floats] = {}
    for weight, finding in weighted:
        if not finding.facets:
            sides[weight > 0] += weight * _other_error(finding)
        for name, changes in finding.facets.items():
            key = name, len(changes)
            facets[key] = facets.get(key, 0.0) + weight * np.array(changes)
    return sum(error**2 for error in sides.values()) + _jackknife(list(facets.values()))


def _jackknife(facets: Sequence[Floats]) -> float:
    """The facets' variance, widened for their few members by Satterthwaite's degrees of freedom."""
    freedoms = np.array([len(changes) - 1 for changes in facets])
    variances = freedoms * np.array([changes.var() for changes in facets])
    if (total := float(variances.sum())) < 1e-20:
        return 0.0
    return total * _widening(total**2 / float((variances**2 / freedoms).sum()))


def _other_error(finding: Scored) -> float:
    """The standard error that its interval holds besides the influences."""
    whole = ((finding.score["high"] or 0.0) - (finding.score["low"] or 0.0)) / (2 * _Z)
    of_concepts = _variance(finding.influences) * _widening(len(finding.influences) - 1)
    return math.sqrt(max(whole**2 - of_concepts, 0.0))


def _widening(freedom: float) -> float:
    """By how much a variance must grow for a normal interval to be as wide as Student's."""
    return (float(stdtrit(freedom, 1 - ALPHA / 2)) / _Z) ** 2
