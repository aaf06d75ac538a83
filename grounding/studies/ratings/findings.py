"""Whether a property is expressed: ratings follow people's, beyond what is cheaper to know."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from grounding.instruments.rating.agreement import FEWEST_ROWS, Sampling
from grounding.instruments.rating.scales import LEAST_ON_SCALE
from grounding.runs.findings import (
    EXPRESSED,
    YES,
    BaselineScore,
    Caveat,
    Check,
    Finding,
    unless_all_are_no,
)
from grounding.runs.grouping import group_by
from grounding.runs.statistics import Interval
from grounding.studies.ratings.scores import Agreement, AxisScores

MEASURE = "Rating ρ"
MARGIN = 0.15
FEWEST_FOR_SPELLING = 1000  # Rows of the table.


@dataclass(frozen=True)
class Findings:
    """Turns scores into findings.

    Attributes:
        names: For each row, the name of the first row of its concept.
        units: What the rows are, as "concepts" or "pairs".
        cheaper: What is partialled out, as a sentence calls it.
        is_small: Whether the table has too few rows to learn what spelling gives away.
    """

    sampling: Sampling
    names: Sequence[str]
    units: str
    cheaper: str
    is_small: bool

    def on_axis(self, axis: str, scores: AxisScores) -> Finding:
        """One wording can hide what a model knows. So either may give a yes, and a no needs both.

        Each has a chance of 2.5% of a false yes, which leaves the two together under 5%.
        """
        main, *seconds = (self._on_wording(axis, scores, each) for each in scores.wordings)
        wordings = [scores.wordings[0].wording]
        for second, wording in zip(seconds, scores.wordings[1:], strict=True):
            if second.reply == YES and main.reply != YES:
                paired = {} if main.is_void else main.influences
                second = replace(second, influences=paired, paired_score=main.score)
                return second.with_caveats(_beside(main, scores.wordings[0], is_numbered=True))
            main = main.with_caveats(_beside(second, wording, is_numbered=False))
            if not second.is_void:
                main = main.with_caveats(unless_all_are_no("ratings.other_wording_open", [second]))
                wordings.append(wording.wording)
        figures = {"wordings": wordings, "is_one_draw": scores.wordings[0].is_one_draw}
        return main.with_caveats(Caveat("ratings.holds_for", figures, "on no"))

    def on_whole(self, scores: AxisScores, of_axes: Sequence[Finding]) -> Finding:
        """On the mean over axes, which gives a no only if each axis does."""
        return self._on_wording("", scores, scores.wordings[0]).with_caveats(
            Caveat("ratings.mean_of_axes", {"axes": len(of_axes)}),
            unless_all_are_no("ratings.an_axis_is_open", of_axes),
        )

    def _on_wording(self, axis: str, scores: AxisScores, wording: Agreement) -> Finding:
        correlation = wording.correlations["spearman"]
        score = self.sampling.interval(correlation)
        finding = Finding(
            question=EXPRESSED,
            measure=MEASURE,
            axis=axis,
            score=score,
            p=self.sampling.p_above_zero(correlation),
            baselines=[BaselineScore(self.cheaper, self.sampling.interval(scores.baseline))],
            ceiling=scores.ceiling,
            margin=MARGIN,
            units=self.units,
            influences=self._influences(correlation.influence[0], correlation.is_rated),
            template="ratings.expressed",
            details={"by_prompt": [] if correlation.is_flat else list(wording.by_prompt)},
        ).with_caveats(_unanswered(score, wording.on_scale), _reversed(score))
        if correlation.is_flat:
            return finding if finding.is_void else finding.with_caveats(Caveat("ratings.flat"))
        # No fit is perfect, so a little of what the two fits explain is left in the partial ρ.
        leakage, partial = MARGIN * wording.explained, wording.correlations["spearman_partial"]
        p = self.sampling.p_above_zero(partial, leakage)
        check = Check("partial", self.sampling.interval(partial), leakage, p)
        finding = replace(finding, other_checks=[check])
        if check in finding.checks and check.reply(MARGIN) != replace(check, level=0).reply(MARGIN):
            figures = {"leakage": leakage, "explained": wording.explained}
            finding = finding.with_caveats(Caveat("ratings.leakage", figures))
        small = Caveat("ratings.small_table", kind="on yes")
        return finding.with_caveats(small) if self.is_small else finding

    def _influences(self, influence: np.ndarray, is_rated: np.ndarray) -> dict[str, float]:
        rows = group_by(np.flatnonzero(is_rated).tolist(), self.names.__getitem__)
        return {name: float(influence[own].sum()) for name, own in rows.items()}


def _unanswered(score: Interval, on_scale: Interval) -> Caveat | None:
    if (share := on_scale["value"] or 0.0) < LEAST_ON_SCALE:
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


def _beside(other: Finding, wording: Agreement, is_numbered: bool) -> Caveat:
    figures = {
        "is_numbered": is_numbered,
        "score": None if other.is_void else other.score,
        "on_scale": wording.on_scale["value"] or 0.0,
    }
    return Caveat("ratings.other_wording", figures)
