"""From ratings to their correlations with people's values, and to the run's metrics."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from grounding.instruments.arrays import Floats
from grounding.instruments.rating.agreement import (
    FEWEST_ROWS,
    Correlation,
    Ratings,
    Sampling,
    correlate,
    mean_of_axes,
)
from grounding.instruments.rating.answers import Answered, Rated
from grounding.instruments.rating.ends import EndsApart
from grounding.runs.statistics import Interval, single, spearman


@dataclass(frozen=True)
class Scores:
    """How the ratings follow people's on one axis, or on the mean of several.

    Attributes:
        correlations: By their keys in the metrics.
        named: What the control `spearman_unnamed` is compared with: the axes that have one.
        on_scale: The probability that a scale's answers get. A contrast has none.
        ends: Whether a contrast's words follow the truth as their ends say.
        by_draw: Spearman's ρ for each frame or prompt alone, if there are several.
        explained: The share of the ratings' variance that the controls predict.
    """

    correlations: Mapping[str, Correlation]
    ceiling: float | None
    named: Correlation | None = None
    on_scale: Interval | None = None
    ends: EndsApart | None = None
    by_draw: Sequence[float] = ()
    explained: float = 0.0

    @classmethod
    def of(
        cls,
        rated: Rated,
        unnamed: Answered | None,
        truth: Floats,
        of_spelling: Floats,
        of_controls: Sequence[Floats],
        ceiling: float | None,
    ) -> "Scores":
        """`of_controls` has what any controls predict of the truth, and then of the ratings.

        The first alone leaves whatever its fit missed to the credit of a model that goes by the
        controls. With both, only what both fits missed is left.
        """
        ratings, explained = rated.ratings, 0.0
        correlations = {
            "spearman": correlate(truth, ratings),
            "pearson": correlate(truth, ratings, ranked=False),
            "spearman_spelling": correlate(truth, Ratings(of_spelling)),
        }
        if of_controls:
            correlations["spearman_partial"] = correlate(truth, ratings, of_controls)
            correlations["spearman_controls"] = correlate(truth, Ratings(of_controls[0]))
            explained = max(spearman(ratings.filled, of_controls[1]) or 0.0, 0.0) ** 2
        if unnamed:
            correlations["spearman_unnamed"] = correlate(truth, unnamed.ratings)
        if isinstance(rated, Answered):
            likeliest = rated.asked.question.scale.likeliest(rated.answered)
            correlations["spearman_top"] = correlate(truth, Ratings.over_prompts(likeliest))
        by_draw = [
            spearman(truth[is_rated], each[is_rated]) or 0.0
            for each, is_rated in zip(rated.by_draw, ~np.isnan(rated.by_draw), strict=True)
            if len(rated.by_draw) > 1 and is_rated.sum() >= FEWEST_ROWS
        ]
        return cls(
            correlations,
            ceiling,
            named=correlations["spearman"] if unnamed else None,
            on_scale=rated.on_scale if isinstance(rated, Answered) else None,
            ends=None if isinstance(rated, Answered) else EndsApart.of(truth, *rated.ends),
            by_draw=by_draw,
            explained=explained,
        )

    @classmethod
    def mean(cls, axes: Sequence["Scores"]) -> "Scores":
        """Each figure's mean over the axes that have it."""
        keys = dict.fromkeys(key for axis in axes for key in axis.correlations)
        correlations = {
            key: mean_of_axes([axis.correlations[key] for axis in axes if key in axis.correlations])
            for key in keys
        }
        ceilings = [axis.ceiling for axis in axes if axis.ceiling is not None]
        named = [axis.named for axis in axes if axis.named]
        shares = [axis.on_scale for axis in axes if axis.on_scale]
        on_scale = None
        if shares:
            share = fmean(each["value"] or 0.0 for each in shares)
            on_scale = single(share, sum(each["n"] for each in shares))
        return cls(
            correlations,
            fmean(ceilings) if len(ceilings) == len(axes) else None,
            named=mean_of_axes(named) if named else None,
            on_scale=on_scale,
            ends=EndsApart.mean([axis.ends for axis in axes if axis.ends]),
            explained=fmean(axis.explained for axis in axes),
        )

    def metrics(self, sampling: Sampling) -> dict[str, Interval]:
        """Each with its interval, if it has one."""
        metrics = {key: sampling.interval(each) for key, each in self.correlations.items()}
        count, draw = metrics["spearman"]["n"], "prompt" if self.on_scale else "frame"
        if self.on_scale:
            metrics["on_scale"] = self.on_scale
        if self.ceiling is not None:
            metrics["spearman_ceiling"] = single(self.ceiling, count)
        if self.by_draw:
            metrics[f"spearman_worst_{draw}"] = single(min(self.by_draw), count)
            metrics[f"spearman_best_{draw}"] = single(max(self.by_draw), count)
        return metrics
