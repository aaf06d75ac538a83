"""A run's answers as items, metrics, findings and tables."""

from functools import cached_property

import numpy as np

from grounding.instruments.rating.agreement import Sampling
from grounding.instruments.rating.answers import Answered, records_of, with_gaps
from grounding.runs.findings import Finding
from grounding.runs.grouping import group_by
from grounding.runs.measures import Measures
from grounding.runs.options import Record
from grounding.runs.statistics import Interval
from grounding.studies.ratings.across_axes import AcrossAxes
from grounding.studies.ratings.explanations import Explanations
from grounding.studies.ratings.findings import Findings
from grounding.studies.ratings.scores import Scores
from grounding.studies.ratings.survey import Replies, Survey
from grounding.text.sentences import note

# The metrics in the table of details, and their headings.
_DETAILS = {
    "spearman": "ρ",
    "spearman_worst_frame": "worst frame",
    "spearman_best_frame": "best frame",
    "spearman_unnamed": "unnamed ρ",
    "spearman_partial": "partial ρ",
    "pearson": "Pearson's r",
    "spearman_top": "likeliest-answer ρ",
    "on_scale": "on scale",
}


class Outcome:
    """Ratings beside people's values.

    Attributes:
        rated: By axis. All are about the same rows.
        properties: Each property's axes. A category has one for each level, and scores their mean.
        by_axis: The metrics of each axis and each category, under their plain keys.
    """

    def __init__(self, explanations: Explanations, survey: Survey, replies: Replies) -> None:
        self.explanations, self.rated, self._survey = explanations, replies.scored, survey
        self._stimuli = explanations.stimuli
        self._rows = list(next(iter(self.rated.values())).asked.rows)
        self._truth = {axis: self._stimuli.truth[axis][self._rows] for axis in self.rated}
        self._sampling = Sampling(self._stimuli.units_among(self._rows))
        self._scores = self._score_axes(replies)
        levels = explanations.domain.level_of
        self.properties = group_by(self.rated, lambda a: levels[a].category if a in levels else a)
        self._of_properties = {
            name: self._scores.get(name) or Scores.mean([self._scores[axis] for axis in axes])
            for name, axes in self.properties.items()
        }
        every = self._of_properties | self._scores
        self.by_axis = {axis: each.metrics(self._sampling) for axis, each in every.items()}

    @cached_property
    def metrics(self) -> dict[str, Interval]:
        """With several axes, their means come first, and then each one's as `AXIS/METRIC`."""
        if not self.across_axes:
            return dict(*self.by_axis.values())
        own = {f"{a}/{key}": each for a in self.by_axis for key, each in self.by_axis[a].items()}
        return self._whole.metrics(self._sampling) | own

    @cached_property
    def across_axes(self) -> AcrossAxes | None:
        """What a run of several axes also shows."""
        if len(self.rated) == 1:
            return None
        ratings = {axis: each.ratings for axis, each in self.rated.items()}
        own = {axis: each.correlations["spearman"] for axis, each in self._scores.items()}
        return AcrossAxes(self._sampling, self._truth, ratings, own)

    @cached_property
    def findings(self) -> list[Finding]:
        """That on the whole space, and then each property's if there are several."""
        stimuli, across = self._stimuli, self.across_axes
        labels = [stimuli.label(row) for row in self._rows]
        if not stimuli.are_pairs:
            units = self._sampling.units[:, 0]
            labels = [labels[first] for first in np.unique(units, return_index=True)[1][units]]
        noun = "pairs" if stimuli.are_pairs else "concepts"
        findings = Findings(self._sampling, labels, noun, bool(self.explanations.vectors))
        of_axes, are_several = [], len(self.properties) > 1
        for name, scores in self._of_properties.items():
            axis = name if are_several else ""
            if name in self.rated:
                line = self._survey.line_for_ends(name)
                finding = findings.on_axis(axis, scores, self.rated[name].asked, line)
                of_axes.append(finding.with_caveats(across.caveat_on(name) if across else None))
            else:
                of_axes.append(findings.on_category(axis, scores, len(self.properties[name])))
        return [findings.on_whole(self._whole, of_axes), *of_axes] if are_several else of_axes

    @cached_property
    def items(self) -> list[Record]:
        """A record for each axis and each row that got a rating."""
        stimuli, items = self._stimuli, []
        for axis, rated in self.rated.items():
            draws = "by_prompt" if isinstance(rated, Answered) else "by_frame"
            for row, record, by_draw in zip(
                self._rows, records_of(rated), rated.by_draw.T, strict=True
            ):
                item = {"id": stimuli.ids[row], "name": stimuli.label(row)}
                item |= dict(zip(stimuli.slots, stimuli.names[row], strict=True))
                known = {"axis": axis, "truth": float(stimuli.truth[axis][row])}
                items.append(item | known | record | {draws: with_gaps(by_draw)})
        return [item for item in items if item["rating"] is not None]

    def tables(self) -> list[Measures]:
        """Each axis's other figures, and those across the axes."""
        table = Measures("Agreement with people", "axis", keeps_intervals=True)
        for axis, metrics in self.by_axis.items():
            for key in filter(metrics.__contains__, _DETAILS):
                table.add(axis, _DETAILS[key], metrics[key])
        return [table, *(self.across_axes.tables() if self.across_axes else ())]

    def notes(self) -> list[str]:
        """The rows that were asked about, and got no rating."""
        notes: list[str] = []
        for axis, rated in self.rated.items():
            lost = [place for place in rated.asked.places if np.isnan(rated.ratings.mean[place])]
            if names := [self._stimuli.label(self._rows[place]) for place in lost]:
                notes.append(note("ratings.notes.unanswered", axis=axis, names=names))
        return notes

    @cached_property
    def _whole(self) -> Scores:
        return Scores.mean(list(self._of_properties.values()))

    def _score_axes(self, replies: Replies) -> dict[str, Scores]:
        explained, rows, of_controls = self.explanations, self._rows, {}
        if explained.controls.values:
            ratings = np.column_stack([each.ratings.filled for each in self.rated.values()])
            for axis, own in zip(self.rated, explained.by_controls(rows, ratings).T, strict=True):
                of_controls[axis] = [explained.truth_by_controls[axis][rows], own]
        return {
            axis: Scores.of(
                rated,
                replies.unnamed.get(axis),
                self._truth[axis],
                explained.truth_by_spelling[axis][rows],
                of_controls.get(axis, ()),
                self._ceiling(axis),
            )
            for axis, rated in self.rated.items()
        }

    def _ceiling(self, axis: str) -> float | None:
        if self._stimuli.are_pairs:
            return self.explanations.domain.noise_ceiling.get("rsa")
        return self.explanations.domain.axis_ceiling(axis, with_rsa=False).get("spearman")
