"""Differences between findings that rest on the same concepts, and false discoveries among many.

To first order, a score's error is the sum of its concepts' influences. So the error of any weighted
sum of scores is the same sum of those, and what two scores share cancels out.
"""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri, stdtr, stdtrit

from grounding.runs.findings import Finding
from grounding.runs.statistics import ALPHA, Interval

FEWEST_SHARED = 20

_Z = float(ndtri(1 - ALPHA / 2))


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


def difference(first: Sequence[Finding], second: Sequence[Finding]) -> Contrast:
    """The mean of some scores minus the mean of others, each on all of its own concepts."""
    influences: Counter[str] = Counter()
    value = rest = 0.0
    for sign, findings in ((1, first), (-1, second)):
        weight = sign / len(findings)
        for finding in findings:
            influences.update(
                {name: weight * influence for name, influence in finding.influences.items()}
            )
            value += weight * (finding.score["value"] or 0.0)
        rest += _other_error(findings) ** 2
    count = len(influences)
    variance = sum(influence**2 for influence in influences.values()) * count / (count - 1)
    # A direction's training concepts have an influence too, though they were not scored.
    scored = max(finding.score["n"] for finding in (*first, *second))
    return Contrast(value, math.sqrt(variance + rest), min(count, scored))


def difference_on_shared(first: Sequence[Finding], second: Sequence[Finding]) -> Contrast | None:
    """The same on the concepts that all of the scores share, if those are enough.

    A concept's pseudo-value is the score plus n times its influence. Their mean over some concepts
    is, to first order, the score on those alone.
    """
    shared = sorted(set.intersection(*(set(finding.influences) for finding in (*first, *second))))
    if len(shared) < FEWEST_SHARED:
        return None
    ours, theirs = (
        np.mean([_pseudo_values(finding, shared) for finding in side], axis=0)
        for side in (first, second)
    )
    gaps = ours - theirs
    variance = gaps.var(ddof=1) / len(gaps) + _other_error(first) ** 2 + _other_error(second) ** 2
    return Contrast(float(gaps.mean()), math.sqrt(variance), len(gaps))


def q_values(p_values: Sequence[float]) -> list[float]:
    """Benjamini and Hochberg's adjustment, which bounds the expected share of false claims."""
    from scipy.stats import false_discovery_control  # Late: scipy.stats is slow to import.

    return list(map(float, false_discovery_control(p_values))) if p_values else []


def _pseudo_values(finding: Finding, names: Sequence[str]) -> list[float]:
    value = finding.score["value"] or 0.0
    return [value + len(finding.influences) * finding.influences[name] for name in names]


def _other_error(findings: Sequence[Finding]) -> float:
    """The standard error of a mean that its intervals hold besides the influences.

    It comes from prompts or fitted directions. It is taken to cancel neither between one model's
    scores nor between two models, which errs on the side of no difference.
    """
    errors = []
    for finding in findings:
        whole = ((finding.score["high"] or 0.0) - (finding.score["low"] or 0.0)) / (2 * _Z)
        count = len(finding.influences)
        of_concepts = (
            sum(influence**2 for influence in finding.influences.values()) * count / (count - 1)
        )
        widened = of_concepts * (float(stdtrit(count - 1, 1 - ALPHA / 2)) / _Z) ** 2
        errors.append(math.sqrt(max(whole**2 - widened, 0.0)))
    return float(np.mean(errors))
