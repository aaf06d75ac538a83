"""A run's answers as items, metrics, findings and a table."""

from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np

from grounding.instruments.rating.agreement import Sampling, correlate, mean_rating
from grounding.runs.findings import Finding
from grounding.runs.measures import Measures
from grounding.runs.options import Record
from grounding.studies.ratings.answers import Answered, with_gaps
from grounding.studies.ratings.explanations import Explanations
from grounding.studies.ratings.findings import FEWEST_FOR_SPELLING, Findings
from grounding.studies.ratings.scores import Agreement, AxisScores
from grounding.text.sentences import note, say

# The metrics in the table of details, and their headings.
_DETAILS = {
    "spearman": "numbered ρ",
    "spearman_words": "two-word ρ",
    "spearman_partial": "partial ρ",
    "pearson": "Pearson's r",
    "spearman_top": "likeliest-answer ρ",
    "on_scale": "on scale",
}


class Outcome:
    """Ratings beside people's values.

    Attributes:
        answered: For each axis, its wordings, the main one first. All are about the same rows.
        by_axis: Each axis's metrics, under their plain keys.
        metrics: With several axes, their means come first, and then each one's as `AXIS/METRIC`.
    """

    def __init__(
        self, explanations: Explanations, answered: Mapping[str, Sequence[Answered]]
    ) -> None:
        self.explanations, self.answered = explanations, answered
        self._stimuli = explanations.stimuli
        self._rows = list(next(iter(answered.values()))[0].asked.rows)
        self._sampling = Sampling(self._stimuli.units_among(self._rows))
        self._scores = self._score_axes()
        axes = list(self._scores.values())
        self._whole = AxisScores.mean(axes) if len(axes) > 1 else axes[0]
        baseline = "controls" if explanations.controls.values else "spelling"
        self.by_axis = {
            a: each.metrics(self._sampling, baseline) for a, each in self._scores.items()
        }
        self.metrics = self._whole.metrics(self._sampling, baseline)
        if len(axes) > 1:
            for axis, own in self.by_axis.items():
                self.metrics |= {f"{axis}/{key}": interval for key, interval in own.items()}

    @cached_property
    def findings(self) -> list[Finding]:
        """That on the whole space, and then each axis's if there are several."""
        stimuli, are_pairs = self._stimuli, self._stimuli.are_pairs
        labels = [stimuli.label(row) for row in self._rows]
        if not are_pairs:
            units = self._sampling.units[:, 0]
            labels = [labels[first] for first in np.unique(units, return_index=True)[1][units]]
        findings = Findings(
            sampling=self._sampling,
            names=labels,
            units="pairs" if are_pairs else "concepts",
            cheaper=say("ratings.cheaper", has_controls=bool(self.explanations.controls.values)),
            is_small=not are_pairs and len(stimuli.ids) < FEWEST_FOR_SPELLING,
        )
        if len(self._scores) == 1:
            return [findings.on_axis("", self._whole)]
        of_axes = [findings.on_axis(axis, scores) for axis, scores in self._scores.items()]
        return [findings.on_whole(self._whole, of_axes), *of_axes]

    @cached_property
    def items(self) -> list[Record]:
        """A record for each axis and each row that got a rating."""
        stimuli, items = self._stimuli, []
        for axis, (main, *others) in self.answered.items():
            records, by_prompt = main.records(main.offsets), main.ratings.T
            worded = [with_gaps(mean_rating(other.ratings)) for other in others]
            for place, row in enumerate(self._rows):
                item = {"id": stimuli.ids[row], "name": stimuli.label(row)}
                item |= dict(zip(stimuli.slots, stimuli.names[row], strict=True))
                record = item | {"axis": axis, "truth": float(stimuli.truth[axis][row])}
                record |= records[place] | {"by_prompt": with_gaps(by_prompt[place])}
                if worded:
                    record["rating_words"] = worded[0][place]
                items.append(record)
        return [item for item in items if item["rating"] is not None]

    def table(self) -> Measures:
        """Each axis's other figures."""
        table = Measures("Agreement with people", "axis", keeps_intervals=True)
        for axis, wordings in self.answered.items():
            metrics = self.by_axis[axis]
            headings = _DETAILS if len(wordings) > 1 else _DETAILS | {"spearman": "ρ"}
            for key in filter(metrics.__contains__, headings):
                table.add(axis, headings[key], metrics[key])
        return table

    def notes(self) -> list[str]:
        """The rows that got no rating, though their cells were filled."""
        notes: list[str] = []
        for axis, (main, *_) in self.answered.items():
            was_asked = ~np.isnan(main.probabilities[..., 0]).all(axis=0)
            lost = np.flatnonzero(was_asked & np.isnan(main.ratings).all(axis=0))
            if names := [self._stimuli.label(self._rows[place]) for place in lost]:
                notes.append(note("ratings.notes.unanswered", axis=axis, names=names))
        return notes

    def _score_axes(self) -> dict[str, AxisScores]:
        scores, rows = {}, self._rows
        ratings = [each.filled for wordings in self.answered.values() for each in wordings]
        of_ratings = iter(self.explanations.predict(rows, np.column_stack(ratings)).T)
        for axis, wordings in self.answered.items():
            truth = self._stimuli.truth[axis][rows]
            expected = self.explanations.of_truth[axis][rows]
            scores[axis] = AxisScores(
                wordings=[
                    Agreement.of(each, truth, expected, next(of_ratings)) for each in wordings
                ],
                baseline=correlate(truth, expected[None]),
                ceiling=self._ceiling(axis),
            )
        return scores

    def _ceiling(self, axis: str) -> float | None:
        if self._stimuli.are_pairs:
            return self.explanations.domain.noise_ceiling.get("rsa")
        return self.explanations.domain.axis_ceiling(axis).get("spearman")
