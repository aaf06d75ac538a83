"""From ratings to their correlations with people's values, and to the run's metrics."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from grounding.instruments.arrays import Floats
from grounding.instruments.rating.agreement import (
    FEWEST_ROWS,
    Correlation,
    Sampling,
    correlate,
    mean_of_axes,
)
from grounding.runs.statistics import Interval, single, spearman
from grounding.studies.ratings.answers import Answered


@dataclass(frozen=True)
class Agreement:
    """How one wording's ratings follow people's.

    Attributes:
        wording: Its question, or nothing for a mean over axes.
        correlations: By their keys in the metrics.
        explained: The share of the ratings' variance that spelling and the controls predict.
        by_prompt: Spearman's ρ for each prompt alone, if there are several.
        is_one_draw: Whether it rests on a single draw of examples.
    """

    wording: str
    correlations: Mapping[str, Correlation]
    on_scale: Interval
    explained: float
    by_prompt: Sequence[float] = ()
    is_one_draw: bool = False

    @classmethod
    def of(
        cls, answered: Answered, truth: Floats, of_truth: Floats, of_ratings: Floats
    ) -> "Agreement":
        """`of_truth` and `of_ratings` are what spelling and the controls predict of each side.

        The first alone leaves whatever its fit missed to the credit of a model that goes by
        spelling. With both, only what both fits missed is left.
        """
        ratings, prompts = answered.ratings, answered.asked.prompts
        likeliest = answered.question.scale.likeliest(answered.probabilities)
        correlations = {
            "spearman": correlate(truth, ratings),
            "pearson": correlate(truth, ratings, ranked=False),
            "spearman_top": correlate(truth, likeliest),
            "spearman_partial": correlate(truth, ratings, [of_truth, of_ratings]),
        }
        by_prompt = [
            spearman(truth[is_rated], each[is_rated]) or 0.0
            for each, is_rated in zip(ratings, ~np.isnan(ratings), strict=True)
            if len(prompts) > 1 and is_rated.sum() >= FEWEST_ROWS
        ]
        is_one_draw = len(prompts) == 1 and bool(prompts[0].examples)
        explained = max(spearman(answered.filled, of_ratings) or 0.0, 0.0) ** 2
        wording = answered.question.text
        return cls(wording, correlations, answered.on_scale, explained, by_prompt, is_one_draw)


@dataclass(frozen=True)
class AxisScores:
    """All that was measured on one axis, or the mean over several.

    Attributes:
        wordings: The main one first.
        baseline: The correlation of people's values with what is partialled out.
    """

    wordings: Sequence[Agreement]
    baseline: Correlation
    ceiling: float | None

    @classmethod
    def mean(cls, axes: Sequence["AxisScores"]) -> "AxisScores":
        """Over the axes' main wordings."""
        mains = [axis.wordings[0] for axis in axes]
        correlations = {
            key: mean_of_axes([main.correlations[key] for main in mains])
            for key in mains[0].correlations
        }
        on_scale = fmean(main.on_scale["value"] or 0.0 for main in mains)
        count = sum(main.on_scale["n"] for main in mains)
        explained = fmean(main.explained for main in mains)
        ceilings = [axis.ceiling for axis in axes if axis.ceiling is not None]
        return cls(
            [Agreement("", correlations, single(on_scale, count), explained)],
            mean_of_axes([axis.baseline for axis in axes]),
            fmean(ceilings) if len(ceilings) == len(axes) else None,
        )

    def metrics(self, sampling: Sampling, baseline: str) -> dict[str, Interval]:
        """`baseline` is "spelling", or "controls" for spelling and the controls together."""
        main, *others = self.wordings
        metrics = {key: sampling.interval(each) for key, each in main.correlations.items()}
        count = metrics["spearman"]["n"]
        metrics["on_scale"] = main.on_scale
        metrics[f"spearman_{baseline}"] = sampling.interval(self.baseline)
        if self.ceiling is not None:
            metrics["spearman_ceiling"] = single(self.ceiling, count)
        if main.by_prompt:
            metrics["spearman_worst_prompt"] = single(min(main.by_prompt), count)
            metrics["spearman_best_prompt"] = single(max(main.by_prompt), count)
        for worded in others:
            metrics["spearman_words"] = sampling.interval(worded.correlations["spearman"])
            metrics["on_scale_words"] = worded.on_scale
        return metrics
