"""Ratings as contrasts of words. One pass for each frame and name serves every property."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from grounding.instruments.arrays import Floats
from grounding.instruments.rating.agreement import Facet, Ratings, leave_one_out, mean_rating
from grounding.instruments.rating.forms import Form, Query
from grounding.instruments.rating.questions import Contrast
from grounding.instruments.rating.stimuli import Stimuli
from grounding.models.interface import LanguageModel, Request
from grounding.models.words import score_words, word_request
from grounding.runs.grouping import group_by
from grounding.runs.options import Record
from grounding.runs.study import Runtime


@dataclass(frozen=True)
class FramedRows:
    """One axis's contrast, about some rows of the stimuli."""

    contrast: Contrast
    stimuli: Stimuli
    rows: Sequence[int]
    axis: str

    @cached_property
    def forms(self) -> list[Form]:
        """One for each frame."""
        return [Form(frame, self.stimuli, self.axis, "frame") for frame in self.contrast.frames]

    @cached_property
    def places(self) -> list[int]:
        """Those in `rows` that are asked about, which have every cell that a frame names."""
        return [i for i, row in enumerate(self.rows) if all(form.fits(row) for form in self.forms)]

    @cached_property
    def queries(self) -> list[Query]:
        """Frame by frame, one for each of the `places`."""
        return [form.queries(self.rows[i])[0] for form in self.forms for i in self.places]

    @property
    def texts(self) -> list[str]:
        """Those of the queries."""
        return [query.text for query in self.queries]

    def records(self) -> list[Record]:
        """A line of `prompts.jsonl` for each frame, with its first query."""
        first = [self.rows[place] for place in self.places[:1]]
        return [
            {
                "axis": self.axis,
                "question": form.text,
                "low_words": self.contrast.low_words,
                "high_words": self.contrast.high_words,
                "prompt": number,
                "examples": (),
                "prefix": "",
                "name": "".join(map(self.stimuli.label, first)),
                "query": "".join(form.queries(row)[0].text for row in first),
            }
            for number, form in enumerate(self.forms)
        ]


@dataclass(frozen=True)
class WordScores:
    """The words' log-probabilities, as (frames, rows, words). A row that was not asked has NaN."""

    asked: FramedRows
    scores: Floats

    @cached_property
    def by_draw(self) -> Floats:
        """Each frame's ratings, as (frames, rows)."""
        weights = np.array(list(self.asked.contrast.weights.values()))
        return np.asarray(self.scores @ weights)

    @cached_property
    def ends(self) -> tuple[Floats, Floats]:
        """The low and the high words' scores, each as (words, rows), over all frames."""
        by_word, count = self.scores.mean(axis=0).T, len(self.asked.contrast.low_words)
        return by_word[:count], by_word[count:]

    @cached_property
    def ratings(self) -> Ratings:
        """The mean over the frames, and the same without each frame and each word."""
        (low, high), axis = self.ends, self.asked.axis
        without = {
            Facet("frames", " ".join(self.asked.contrast.frames)): leave_one_out(self.by_draw)
        }
        if not self.asked.contrast.are_levels:
            without[Facet("words", f"{axis} low")] = high.mean(axis=0) - leave_one_out(low)
            without[Facet("words", f"{axis} high")] = leave_one_out(high) - low.mean(axis=0)
        return Ratings(mean_rating(self.by_draw), without)


def contrast_requests(model: LanguageModel, asked: Sequence[FramedRows]) -> list[Request]:
    """What `ask_contrasts` would ask, for a dry run."""
    return [word_request(model, texts, words) for _, texts, words in _passes(asked) if texts]


def ask_contrasts(
    model: LanguageModel, asked: Sequence[FramedRows], runtime: Runtime
) -> list[WordScores]:
    """The scores of each, through the cache."""
    found = {}
    for sharing, texts, words in _passes(asked):
        scores = score_words(model, texts, words, runtime)
        for each in sharing:
            own = scores[:, [words.index(word) for word in each.contrast.words]]
            filled = np.full((len(each.forms), len(each.rows), own.shape[1]), np.nan)
            filled[:, each.places] = own.reshape(len(each.forms), -1, own.shape[1])
            found[id(each)] = WordScores(each, filled)
    return [found[id(each)] for each in asked]


def _passes(asked: Sequence[FramedRows]) -> Iterator[tuple[list[FramedRows], list[str], list[str]]]:
    """Those that share their rows and frames, with their texts and all of their words."""
    alike = group_by(asked, lambda a: (a.contrast.frames, id(a.stimuli), tuple(a.rows)))
    for sharing in alike.values():
        words = dict.fromkeys(word for each in sharing for word in each.contrast.words)
        yield sharing, sharing[0].texts, list(words)
