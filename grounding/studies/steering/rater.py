"""A model's ratings of a sample's concepts: as they are, their gradients, and under real edits."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Protocol

import numpy as np

from grounding.instruments.arrays import Floats, Indices
from grounding.instruments.rating.answers import Rated, ask_all
from grounding.instruments.rating.asking import REMEDIES, Questionnaire, request_for
from grounding.instruments.rating.contrasts import FramedRows
from grounding.instruments.rating.forms import Query
from grounding.models.answering import answer_all
from grounding.models.edits import Add, Edit, Edits, Swap, Vector
from grounding.models.interface import LanguageModel
from grounding.models.steering import (
    ScaleReadout,
    contrast_gradients,
    scale_gradients,
    score_words_edited,
)
from grounding.runs.grouping import group_by
from grounding.runs.study import Runtime
from grounding.studies.steering.plan import Plan


class Exchange(NamedTuple):
    """A `Swap` whose donors are concepts, each in the same frame or prompt as the one edited."""

    layer: int
    donors: Sequence[int]
    along: tuple[Vector, Vector] | None = None


class Edited(NamedTuple):
    """Ratings, and the probability that a scale got, as (draws, concepts). NaN is not asked."""

    ratings: Floats
    on_scale: Floats


class Editor(Protocol):
    """What the analysis needs of a model, besides its gradients."""

    def edited(self, axis: str, concepts: Indices, edits: Sequence[Add | Exchange]) -> Edited:
        """An axis's ratings of some concepts, each under its own edit."""


@dataclass(frozen=True)
class Rater:
    """Asks a plan's questions through the cache. A concept is a place among the plan's."""

    model: LanguageModel
    plan: Plan
    runtime: Runtime

    def unedited(self) -> dict[str, Rated]:
        """Every axis's ratings of the concepts that are asked about with no edit."""
        asked = self.plan.unedited
        rated = ask_all(self.model, list(asked.values()), self.runtime, self.plan.seed)
        return dict(zip(asked, rated, strict=True))

    def gradients(self, axes: Sequence[str], layers: Sequence[int]) -> dict[str, Floats]:
        """By axis, (concepts, layers, width) for `roles.held_out`, as the mean over their draws."""
        found, asked = {}, {axis: self.plan.asked[axis] for axis in axes}
        framed = [each for each in asked.values() if isinstance(each, FramedRows)]
        for alike in group_by(framed, lambda each: each.contrast.frames).values():
            cells = self.plan.cells(alike[0].axis, self.plan.roles_for(alike[0].axis).held_out)
            names = _spans([query for _, _, query in cells])
            weights = [each.contrast.weights for each in alike]
            given = contrast_gradients(self.model, names, weights, layers, self.runtime)
            row_of = {text: row for row, text in enumerate(names)}
            rows = [row_of[query.text] for _, _, query in cells]
            for column, each in enumerate(alike):
                found[each.axis] = _mean_by_place([c[1] for c in cells], given[rows, column])
        scales = (each for each in asked.values() if isinstance(each, Questionnaire))
        return found | {each.axis: self._of_a_scale(each, layers) for each in scales}

    def edited(self, axis: str, concepts: Indices, edits: Sequence[Add | Exchange]) -> Edited:
        """An axis's ratings of some concepts, each under its own edit."""
        asked, cells = self.plan.asked[axis], self.plan.cells(axis, concepts)
        ratings, on_scale = np.full((2, self.plan.draws(axis), len(concepts)), np.nan)
        # All of a contrast's frames go in one request, since a short pass wastes the processor.
        is_framed = isinstance(asked, FramedRows)
        for prompt, own in group_by(cells, lambda cell: 0 if is_framed else cell[0]).items():
            by_query, places = defaultdict(list), defaultdict(list)
            queries = [query for _, _, query in own]
            for draw, place, query in own:
                edit, donors = self._in_draw(edits[place], axis, draw)
                by_query[query.text].append(edit)
                places[query.text].append((draw, place))
                queries += donors
            in_turn = tuple(np.transpose([cell for each in places.values() for cell in each]))
            changes = Edits(dict(by_query), _spans(queries))
            ratings[in_turn], on_scale[in_turn] = self._under(changes, asked, prompt)
        return Edited(ratings, on_scale)

    def _of_a_scale(self, asked: Questionnaire, layers: Sequence[int]) -> Floats:
        cells = self.plan.cells(asked.axis, self.plan.roles_for(asked.axis).held_out)
        by_prompt, readouts = group_by(cells, lambda cell: cell[0]), []
        for number, own in by_prompt.items():
            names = _spans([query for _, _, query in own])
            request = request_for(self.model, asked.prompts[number], list(names), self.plan.seed)
            readouts.append(ScaleReadout(request, names, asked.question.scale.values.tolist()))
        given = scale_gradients(self.model, readouts, layers, self.runtime, REMEDIES)
        places, rows = [], []
        for own, readout, gradients in zip(by_prompt.values(), readouts, given, strict=True):
            of_text = dict(zip(readout.names, gradients, strict=True))
            places += [place for _, place, _ in own]
            rows += [of_text[query.text] for _, _, query in own]
        return _mean_by_place(places, np.array(rows))

    def _in_draw(self, edit: Add | Exchange, axis: str, draw: int) -> tuple[Edit, list[Query]]:
        """The edit as a model takes it, and the queries of its donors."""
        if isinstance(edit, Add):
            return edit, []
        donors = [self.plan.query(axis, draw, concept) for concept in edit.donors]
        return Swap(edit.layer, tuple(donor.text for donor in donors), edit.along), donors

    def _under(
        self, edits: Edits, asked: FramedRows | Questionnaire, prompt: int
    ) -> tuple[Floats, Floats]:
        """The rating and `on_scale` under each edit in turn. A contrast is always on its scale."""
        if isinstance(asked, FramedRows):
            scores = score_words_edited(self.model, edits, asked.contrast.words, self.runtime)
            ratings = np.vstack(list(scores.values())) @ list(asked.contrast.weights.values())
            return ratings, np.ones(len(ratings))
        queries = list(edits.by_query)
        request = request_for(self.model, asked.prompts[prompt], queries, self.plan.seed)
        (answers,) = answer_all(self.model, [replace(request, edits=edits)], self.runtime, REMEDIES)
        if self.runtime.planner:
            return np.zeros(1), np.ones(1)
        logprobs = np.array([answer.logprob for given in answers for answer in given])
        probabilities = np.exp(logprobs).reshape(-1, len(request.labels))
        return asked.question.scale.rating(probabilities), probabilities.sum(axis=-1)


def _spans(queries: Sequence[Query]) -> Mapping[str, tuple[int, int]]:
    return {query.text: (query.start, query.end) for query in queries}


def _mean_by_place(places: Sequence[int], rows: Floats) -> Floats:
    sums = np.zeros((max(places) + 1, *rows.shape[1:]), np.float32)
    np.add.at(sums, np.asarray(places), rows)
    return sums / np.bincount(places).astype(np.float32)[:, None, None]
