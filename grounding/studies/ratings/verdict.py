"""Whether a property is expressed: ratings follow people's, beyond what is cheaper to know."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from grounding.instruments.rating.agreement import FEWEST_ROWS, Sampling
from grounding.instruments.rating.scales import LEAST_ON_SCALE
from grounding.runs.findings import (
    CANNOT_TELL,
    EXPRESSED,
    NO,
    YES,
    BaselineScore,
    Finding,
    reply_to,
)
from grounding.runs.grouping import group_by
from grounding.runs.statistics import Interval
from grounding.studies.ratings.scores import Agreement, AxisScores
from grounding.text.escaping import one_line
from grounding.text.lists import listed
from grounding.text.numbers import printed, with_interval

MEASURE = "Rating ρ"
MARGIN = 0.15
FEWEST_FOR_SPELLING = 1000  # Rows of the table.

_YES_IN_WORDS = "Yes in a choice between two words"


@dataclass(frozen=True)
class Judge:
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

    def axis(self, axis: str, scores: AxisScores) -> Finding:
        """One wording can hide what a model knows. So either may give a yes, and a no needs both.

        Each has a chance of 2.5% of a false yes, which leaves the two together under 5%.
        """
        findings = [self._wording(axis, scores, wording) for wording in scores.wordings]
        shown = next((finding for finding in findings if finding.reply == YES), findings[0])
        asked, remarks = list(zip(scores.wordings, findings, strict=True)), list(shown.remarks)
        for wording, finding in asked:
            if finding is not shown:
                remarks.append(_on_other_wording(wording, finding, is_main=finding is findings[0]))
        if shown is not findings[0]:
            headline = (shown.headline or "Yes.").replace("Yes", _YES_IN_WORDS)
            paired = {} if findings[0].obstacle else findings[0].parts
            shown = replace(shown, parts=paired, paired_score=findings[0].score)
            return replace(shown, headline=headline, remarks=remarks)
        if shown.reply != NO:
            return replace(shown, remarks=remarks)
        answered = [(wording, finding) for wording, finding in asked if not finding.obstacle]
        if any(finding.reply != NO for _, finding in answered):
            doubt = "One wording gives a no, but the other leaves an effect open."
            return replace(shown, doubt=doubt, headline="", remarks=remarks)
        quoted = listed(f"“{one_line(wording.wording)}”" for wording, _ in answered)
        draw = ", after one draw of examples" if scores.wordings[0].is_one_draw else ""
        remarks.append(f"This no holds for {quoted}{draw}. Other wordings may do better.")
        return replace(shown, remarks=remarks)

    def whole(self, scores: AxisScores, by_axis: Mapping[str, Finding]) -> Finding:
        """On the mean over axes, which gives a no only if each axis does."""
        finding = self._wording("", scores, scores.wordings[0])
        replies = group_by(by_axis, lambda axis: by_axis[axis].reply)
        tally = "; ".join(f"{reply} for {listed(axes)}" for reply, axes in replies.items())
        remarks = [*finding.remarks, f"These are means over {len(by_axis)} axes: {tally}."]
        if finding.reply == NO and set(replies) != {NO}:
            finding = replace(finding, doubt="Not every axis gives a no.", headline="")
        return replace(finding, remarks=remarks)

    def _wording(self, axis: str, scores: AxisScores, wording: Agreement) -> Finding:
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
            obstacle=self._obstacle(score, wording.on_scale),
            doubt=_doubt(score),
            units=self.units,
            parts=self._parts(correlation.influence[0], correlation.is_rated),
        )
        if correlation.is_flat:
            return replace(finding, remarks=[] if finding.obstacle else ["Its ratings never vary."])
        partial = self.sampling.interval(wording.correlations["spearman_partial"])
        remarks = [f"With {self.cheaper} partialled out, ρ is {with_interval(partial)}."]
        if wording.by_prompt:
            lowest, highest = printed(min(wording.by_prompt)), printed(max(wording.by_prompt))
            remarks.append(f"Single prompts give {lowest} to {highest}.")
        if finding.above_chance != YES:
            return replace(finding, remarks=remarks)
        # No fit is perfect, so a little of what the two fits explain is left in the partial ρ.
        leak = MARGIN * wording.explained
        beyond = reply_to(partial["low"], partial["high"], leak, MARGIN)
        if beyond != reply_to(partial["low"], partial["high"], 0.0, MARGIN):
            remarks.append(
                f"Up to {printed(leak)} of the partial ρ may be left over from {self.cheaper}, "
                f"from which {wording.explained:.0%} of the ratings' variance can be predicted."
            )
        headlines = {
            YES: "Yes, but so small a table cannot rule spelling out." if self.is_small else "",
            NO: f"No: its ratings follow people's no further than {self.cheaper} would.",
            CANNOT_TELL: f"We cannot tell whether it knows more than {self.cheaper}.",
        }
        if beyond == YES:  # A yes needs both tests, so a correction must go by the weaker.
            of_partial = self.sampling.p_above_zero(wording.correlations["spearman_partial"], leak)
            finding = replace(finding, p_of_conditions=of_partial or 0.0)
        conditions = {f"beyond {self.cheaper}": beyond}
        return replace(finding, conditions=conditions, headline=headlines[beyond], remarks=remarks)

    def _obstacle(self, score: Interval, on_scale: Interval) -> str:
        if (share := on_scale["value"] or 0.0) < LEAST_ON_SCALE:
            return (
                f"The scale's answers get a probability of only {share:.2g}, so the model is not "
                "answering the question. Give it examples, or reword it."
            )
        if score["value"] is None:
            return f"Fewer than {FEWEST_ROWS} {self.units} got a rating."
        return ""

    def _parts(self, influence: np.ndarray, is_rated: np.ndarray) -> dict[str, float]:
        rows = group_by(np.flatnonzero(is_rated).tolist(), self.names.__getitem__)
        return {name: float(influence[own].sum()) for name, own in rows.items()}


def _doubt(score: Interval) -> str:
    """A model that rates back to front may know the property well."""
    low, high = score["low"], score["high"]
    if low is None or high is None or high >= 0 or low > -MARGIN:
        return ""
    return "The ratings run against people's. Check that the scale goes from low to high as theirs."


def _on_other_wording(wording: Agreement, finding: Finding, is_main: bool) -> str:
    how = "On the numbered scale" if is_main else "Between two words"
    if finding.obstacle:
        return f"{how}, it gives no answer: the scale gets {wording.on_scale['value'] or 0:.2g}."
    return f"{how}, ρ is {with_interval(finding.score)}."
