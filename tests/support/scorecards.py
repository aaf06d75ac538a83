"""Synthetic scorecards. Each score is the mean of a made-up value for each concept."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
from scipy import stats

from grounding import api
from grounding.runs.digests import digest
from grounding.runs.findings import ENCODED, EXPRESSED, USED, BaselineScore, Finding
from grounding.runs.options import Option

QUESTIONS = (ENCODED, EXPRESSED, USED)
CONCEPTS = {ENCODED: 120, EXPRESSED: 60, USED: 40}  # Each sample is a start of the one before.
MEASURES = {ENCODED: "Probe ρ", EXPRESSED: "Contrast ρ", USED: "Probe's effect"}


def values_of(model, question, axis, size):
    """Their mean is `size`. Every model and question finds the same concepts hard."""

    def noise(*key):
        return np.random.default_rng(int(digest(key)[:8], 16)).normal(size=120)

    values = (0.3 * noise(axis) + 0.2 * noise(model, question, axis))[: CONCEPTS[question]]
    return values - values.mean() + size


def finding_of(values, **fields):
    count, mean = len(values), float(np.mean(values))
    low, high = map(float, stats.t.interval(0.95, count - 1, mean, stats.sem(values)))
    influences = {f"w{n}": float(value - mean) / count for n, value in enumerate(values)}
    score = {"value": mean, "low": low, "high": high, "n": count}
    return Finding(score=score, influences=influences, **fields)


@dataclass(frozen=True)
class Named(Option):
    name: str
    path: str | None = None

    @property
    def title(self):
        return self.name


@dataclass(frozen=True, kw_only=True)
class Sized(api.Study):
    """One question about some axes. `sizes` has each one's score, and is no setting."""

    model: Named
    domain: Named
    question: str
    sizes: Mapping[str, float]
    parameters: int
    seed: int = 0
    has_rho: bool = True

    operational = frozenset({"sizes", "parameters", "has_rho"})

    @property
    def title(self):
        return self.question

    def run(self, runtime):
        findings = list(map(self._finding, self.sizes))
        items = [{"id": name} for name in findings[0].influences]
        facts = {"parameters": self.parameters, "axes": list(self.sizes), "synthetic": False}
        return api.Result(items, {"first": findings[0].score}, findings=findings, facts=facts)

    def _finding(self, axis):
        values = values_of(self.model.name, self.question, axis, self.sizes[axis])
        named = {"question": self.question, "axis": axis, "margin": 0.15}
        found = finding_of(values, measure=MEASURES[self.question], **named)
        if self.question != ENCODED:
            return found
        lead = finding_of(values - 0.6, measure="", question="").score
        embeddings = BaselineScore("input embeddings", lead, lead, is_shared=False, id="embeddings")
        r2 = finding_of(0.8 * values, measure="Probe R²", baselines=[embeddings], **named)
        return replace(r2, as_correlation=found if self.has_rho else None)


def store(out, model, sizes, parameters=10**6, domain="norms", path=None, **settings):
    """A run for each question. `sizes` is by question and axis."""
    options = {"model": Named(model), "domain": Named(domain, path), "parameters": parameters}
    studies = (Sized(question=q, sizes=own, **options, **settings) for q, own in sizes.items())
    return [api._execute(study, "cpu", out) for study in studies]


def sizes(read, said=None, used=None):
    """Of three properties, of which the second and the third score lower."""
    given = zip(QUESTIONS, (read, said, used), strict=True)
    shares = {"valence": 1.0, "aoa": 0.8, "size": 0.0}
    return {q: {axis: top * share for axis, share in shares.items()} for q, top in given if top}


def narrow_yes(model, axis):
    """A size of "expressed" whose interval only just lies above 0."""
    return 2.1 * float(stats.sem(values_of(model, EXPRESSED, axis, 0.0)))
