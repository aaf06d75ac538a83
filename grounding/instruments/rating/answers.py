"""Ask for ratings in either way, and read what comes back as each row's rating and its spread."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from grounding.instruments.arrays import Floats
from grounding.instruments.rating.agreement import (
    Ratings,
    mean_over_prompts,
    mean_rating,
    prompt_offsets,
)
from grounding.instruments.rating.asking import SAMPLES, Questionnaire, ask, requests_for
from grounding.instruments.rating.contrasts import (
    FramedRows,
    WordScores,
    ask_contrasts,
    contrast_requests,
)
from grounding.instruments.rating.design import Design
from grounding.instruments.rating.prompts import Prompt
from grounding.instruments.rating.questions import Contrast, Question
from grounding.instruments.rating.scales import LEAST_ON_SCALE
from grounding.instruments.rating.stimuli import Stimuli
from grounding.models.interface import LanguageModel, Request
from grounding.runs.facts import Unanswered
from grounding.runs.options import Record
from grounding.runs.statistics import Interval, summarise
from grounding.runs.study import Runtime


@dataclass(frozen=True)
class Answered:
    """A questionnaire, and its `probabilities` as (prompts, rows, answers)."""

    asked: Questionnaire
    probabilities: Floats

    @cached_property
    def by_draw(self) -> Floats:
        """(prompts, rows). It is NaN where a row was not asked, or got no answer on the scale."""
        return self.asked.question.scale.rating(self.answered)

    @cached_property
    def answered(self) -> Floats:
        """The probabilities, with 0 for a query that was declined.

        Such a query still leaves the scale a trace, far less than the others do, and a rating
        from that trace would be made up.
        """
        totals = self.probabilities.sum(axis=-1, keepdims=True)
        usual = totals[~np.isnan(totals)].mean() if not np.isnan(totals).all() else 0.0
        return np.where(totals < LEAST_ON_SCALE * usual, 0.0, self.probabilities)

    @property
    def unanswered(self) -> Unanswered:
        """How many of its queries gave no rating. A pair's two orders count as one."""
        cells = {(n, place) for n, own in enumerate(self.asked.queries) for place, _ in own}
        totals = np.array([self.answered[cell].sum() for cell in cells])
        off_scale, unsettled = int((totals == 0).sum()), int(np.isnan(totals).sum())
        return {"queries": len(cells), "off_scale": off_scale, "unsettled": unsettled}

    @cached_property
    def ratings(self) -> Ratings:
        """The mean over the prompts, and the same without each."""
        return Ratings.over_prompts(self.by_draw)

    @cached_property
    def on_scale(self) -> Interval:
        """The probability that the scale's answers get together."""
        totals = self.probabilities.sum(axis=-1)
        places = np.argwhere(~np.isnan(totals)).tolist()
        items = [{"draw": prompt, "unit": row, "fold": 0, "stratum": 0} for prompt, row in places]
        interval = summarise(items, totals[~np.isnan(totals)].tolist())
        return interval | {"high": interval["high"] and min(interval["high"], 1.0)}


Asked = Questionnaire | FramedRows
Rated = Answered | WordScores


def asked_about(
    way: Question | Contrast, design: Design, stimuli: Stimuli, rows: Sequence[int], axis: str
) -> Asked:
    """One axis's question or contrast about some rows. Examples need people's values."""
    if isinstance(way, Contrast):
        return FramedRows(way, stimuli, rows, axis)
    prompts = design.draw(way, stimuli, axis) if axis in stimuli.truth else [Prompt(way)]
    return Questionnaire(prompts, stimuli, rows, axis)


def requests_of(
    model: LanguageModel, asked: Sequence[Asked], seed: int, samples: int = SAMPLES
) -> list[Request]:
    """What `ask_all` would ask, for a dry run."""
    contrasts, questionnaires = _by_way(asked)
    return contrast_requests(model, contrasts) + requests_for(model, questionnaires, seed, samples)


def ask_all(
    model: LanguageModel,
    asked: Sequence[Asked],
    runtime: Runtime,
    seed: int,
    samples: int = SAMPLES,
) -> list[Rated]:
    """What the model gives to each, through the cache."""
    contrasts, questionnaires = _by_way(asked)
    requests_for(model, questionnaires, seed, samples)  # A refusal comes before any work.
    scores = iter(ask_contrasts(model, contrasts, runtime))
    answers = map(Answered, questionnaires, ask(model, questionnaires, runtime, seed, samples))
    return [next(scores) if isinstance(each, FramedRows) else next(answers) for each in asked]


def records_of(rated: Rated, like: Rated | None = None) -> list[Record]:
    """For each row: its rating, the SD of its frames or prompts, and what a scale adds.

    A short list may not show how high each prompt rates, so those offsets can be `like` another's.
    """
    by_draw, offsets = rated.by_draw, prompt_offsets((like or rated).by_draw)
    rating, counts = mean_rating(by_draw, offsets), (~np.isnan(by_draw)).sum(axis=0)
    squares = np.nansum(np.square(by_draw - offsets[:, None] - rating), axis=0)
    spread = np.sqrt(squares / np.where(counts > 1, counts - 1, np.nan))
    columns = {"rating": rating, "sd_frames": spread}
    if isinstance(rated, Answered):
        columns = {
            "rating": rating,
            "sd": mean_over_prompts(rated.asked.question.scale.deviation(rated.answered)),
            "sd_prompts": spread,
            "on_scale": mean_over_prompts(rated.probabilities.sum(axis=-1)),
        }
    rows = zip(*map(with_gaps, columns.values()), strict=True)
    return [dict(zip(columns, row, strict=True)) for row in rows]


def with_gaps(values: Floats) -> list[float | None]:
    """The values as JSON can hold them."""
    return [None if math.isnan(value) else value for value in values.tolist()]


def _by_way(asked: Sequence[Asked]) -> tuple[list[FramedRows], list[Questionnaire]]:
    contrasts = [each for each in asked if isinstance(each, FramedRows)]
    return contrasts, [each for each in asked if isinstance(each, Questionnaire)]
