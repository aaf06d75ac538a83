"""Whether a property is expressed: the ratings follow people's, and need the question to do so."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from grounding.instruments.rating.agreement import FEWEST_ROWS, Correlation, Sampling
from grounding.instruments.rating.answers import Asked
from grounding.instruments.rating.contrasts import FramedRows
from grounding.instruments.rating.scales import LEAST_ON_SCALE
from grounding.runs.findings import (
    CANNOT_TELL,
    CHANCE,
    EXPRESSED,
    BaselineScore,
    Caveat,
    Check,
    Finding,
    unless_all_are_no,
)
from grounding.runs.grouping import group_by
from grounding.runs.statistics import Interval
from grounding.studies.ratings.scores import Scores

MARGIN = 0.15

_CHEAPER = {"spearman_spelling": "spelling", "spearman_controls": "the controls"}


@dataclass(frozen=True)
class Findings:
    """Turns scores into findings.

    Attributes:
        names: For each row, the name of the first row of its concept.
        units: What the rows are, as "concepts" or "pairs".
        has_vectors: Whether a control is a file of vectors.
    """

    sampling: Sampling
    names: Sequence[str]
    units: str
    has_vectors: bool

    def on_axis(self, axis: str, scores: Scores, asked: Asked, line_for_ends: str) -> Finding:
        """`line_for_ends` shows a user how to ask for a contrast instead."""
        if isinstance(asked, FramedRows):
            words = {"low_words": asked.contrast.low_words, "high_words": asked.contrast.high_words}
            alone = Caveat("ratings.one_word_each", words, "on yes") if not scores.ends else None
            caveats = [Caveat("ratings.holds_for_words", words, "on no"), alone]
        else:
            is_one_draw = len(asked.prompts) == 1 and bool(asked.prompts[0].examples)
            figures = {"question": asked.question.text, "is_one_draw": is_one_draw}
            caveats = [Caveat("ratings.holds_for_question", figures, "on no")]
        return self._finding(axis, scores, line_for_ends).with_caveats(*caveats)

    def on_category(self, axis: str, scores: Scores, levels: int) -> Finding:
        """On the mean over its levels."""
        return self._finding(axis, scores, "").with_caveats(
            Caveat("verdicts.mean_of_levels", {"levels": levels}),
            Caveat("ratings.holds_for_levels", kind="on no"),
        )

    def on_whole(self, scores: Scores, of_axes: Sequence[Finding]) -> Finding:
        """On the mean over axes, which gives a no only if each axis does."""
        return self._finding("", scores, "").with_caveats(
            Caveat("ratings.mean_of_axes", {"axes": len(of_axes)}),
            unless_all_are_no("ratings.an_axis_is_open", of_axes),
        )

    def _finding(self, axis: str, scores: Scores, line_for_ends: str) -> Finding:
        correlation = scores.correlations["spearman"]
        score = self.sampling.interval(correlation)
        finding = Finding(
            question=EXPRESSED,
            measure="Rating ρ" if scores.on_scale else "Contrast ρ",
            axis=axis,
            score=score,
            p=self.sampling.p_above(correlation),
            baselines=[
                BaselineScore(name, self.sampling.interval(scores.correlations[key]))
                for key, name in _CHEAPER.items()
                if key in scores.correlations
            ],
            ceiling=scores.ceiling,
            margin=MARGIN,
            needs_size=True,
            units=self.units,
            influences=self._influences(correlation),
            facets={
                ": ".join(filter(None, facet)): changes[:, 0].tolist()
                for facet, changes in correlation.changes.items()
            },
            template="ratings.expressed",
            details={"by_draw": list(scores.by_draw), "has_frames": not scores.on_scale},
        ).with_caveats(_unanswered(score, scores.on_scale), _reversed(score))
        if correlation.is_flat:
            return finding if finding.is_void else finding.with_caveats(Caveat("ratings.flat"))
        if scores.ends:
            finding = _needing(finding, Check("ends", scores.ends.interval, p=scores.ends.p))
            finding = finding.with_caveats(Caveat("ratings.any_words", {}, "bars no", ["ends"]))
            finding = finding.with_caveats(self._wide_by_wording(correlation, score))
        if scores.named:
            finding = self._beside_unnamed(finding, scores, scores.named, line_for_ends)
        if partial := scores.correlations.get("spearman_partial"):
            # A ridge fit of vectors is never perfect, and leaves a little of what it explains.
            level = MARGIN * scores.explained if self.has_vectors else 0.0
            p = self.sampling.p_above(partial, level)
            finding = _needing(finding, Check("partial", self.sampling.interval(partial), level, p))
        return finding

    def _beside_unnamed(
        self, finding: Finding, scores: Scores, named: Correlation, line_for_ends: str
    ) -> Finding:
        """Without a lead, the examples may be all that the model goes by. That is no no."""
        unnamed = scores.correlations["spearman_unnamed"]
        lead, _ = self.sampling.lead(named, unnamed)
        control = BaselineScore(
            "the unnamed control",
            self.sampling.interval(unnamed),
            lead,
            must_be_beaten=True,
            is_shared=False,
            id="unnamed",
        )
        line = line_for_ends if self.units == "concepts" else ""
        caveat = Caveat("ratings.learns_from_examples", {"line": line}, "bars no", ["unnamed"])
        return replace(finding, baselines=[control, *finding.baselines]).with_caveats(caveat)

    def _wide_by_wording(self, correlation: Correlation, score: Interval) -> Caveat | None:
        """If only the choice of words and frames leaves the score open, more data will not help."""
        as_asked = self.sampling.interval(replace(correlation, changes={}))
        whole, fixed = (Check(CHANCE, each).reply(MARGIN) for each in (score, as_asked))
        is_mostly_wording = _width(score) > 1.5 * _width(as_asked)
        if whole == CANNOT_TELL and (fixed != CANNOT_TELL or is_mostly_wording):
            figures = {"as_asked": as_asked}
            return Caveat("ratings.wide_by_wording", figures, "bars no", [CHANCE], score["high"])
        return None

    def _influences(self, correlation: Correlation) -> dict[str, float]:
        rows = group_by(np.flatnonzero(correlation.is_rated).tolist(), self.names.__getitem__)
        return {name: float(correlation.influence[own].sum()) for name, own in rows.items()}


def _width(score: Interval) -> float:
    return (score["high"] or 0.0) - (score["low"] or 0.0)


def _needing(finding: Finding, check: Check) -> Finding:
    return replace(finding, other_checks=[*finding.other_checks, check])


def _unanswered(score: Interval, on_scale: Interval | None) -> Caveat | None:
    if on_scale and (share := on_scale["value"]) is not None and share < LEAST_ON_SCALE:
        return Caveat("ratings.off_scale", {"on_scale": share}, "bars both")
    if score["value"] is None:
        return Caveat("ratings.few_rated", {"needed": FEWEST_ROWS}, "bars both")
    return None


def _reversed(score: Interval) -> Caveat | None:
    """A model that rates back to front may know the property well."""
    low, high = score["low"], score["high"]
    if low is None or high is None or high >= 0:
        return None
    return Caveat("ratings.reversed", kind="bars no", hides=-low)
