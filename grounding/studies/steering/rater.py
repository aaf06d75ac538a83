"""A model's ratings of a sample's concepts, with no edit and with edits."""

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Protocol, TypeVar

import numpy as np

from grounding.instruments.arrays import Floats, Indices
from grounding.instruments.rating.asking import REMEDIES, ask, request_for
from grounding.models.answering import answer_all
from grounding.models.edits import Edit, Edits, Swap
from grounding.models.interface import LanguageModel, Request
from grounding.runs.study import Runtime
from grounding.studies.steering.plan import Plan

Key = TypeVar("Key", bound=Hashable)


class Task(NamedTuple):
    """An axis's question about some concepts, each under its own edit."""

    axis: str
    concepts: Indices
    edits: Sequence[Edit]


class Rated(NamedTuple):
    """Ratings, and the probability that the scale got, as (prompts, concepts). NaN is not asked."""

    ratings: Floats
    on_scale: Floats


class Rater(Protocol):
    """What the analysis needs of a model."""

    def edited(self, tasks: Mapping[Key, Task]) -> dict[Key, Rated]:
        """Carry the tasks out together, so that they share their work."""


@dataclass(frozen=True)
class ModelRater:
    """Asks a plan's questions through the cache. A concept is a place among the plan's."""

    model: LanguageModel
    plan: Plan
    runtime: Runtime

    def unedited(self) -> dict[str, Rated]:
        """Every axis's ratings of the concepts that are asked about with no edit."""
        found = ask(self.model, self.plan.questionnaires(), self.runtime, self.plan.seed)
        return {axis: self._rated(axis, p) for axis, p in zip(self.plan.forms, found, strict=True)}

    def edited(self, tasks: Mapping[Key, Task]) -> dict[Key, Rated]:
        """Carry the tasks out, with one request for each prompt."""
        found = {}
        for key, task in tasks.items():
            scale = self.plan.forms[task.axis].question.scale
            shape = len(self.plan.prompts[task.axis]), len(task.concepts), len(scale.answers)
            found[key] = np.full(shape, np.nan)
        plans = self._plans(tasks)
        requests = [request for request, _ in plans]
        replies = answer_all(self.model, requests, self.runtime, REMEDIES) if requests else []
        self.runtime.end_rehearsal()
        for (request, cells), answers in zip(plans, replies, strict=True):
            logprobs = np.array([answer.logprob for given in answers for answer in given])
            by_edit = np.exp(logprobs).reshape(-1, len(request.labels))
            for (key, prompt, place), probabilities in zip(cells, by_edit, strict=True):
                found[key][prompt, place] = probabilities
        return {key: self._rated(tasks[key].axis, each) for key, each in found.items()}

    def _plans(self, tasks: Mapping[Key, Task]) -> list[tuple[Request, list[tuple[Key, int, int]]]]:
        """Each request, with the task, the prompt and the place of each of its edits in turn."""
        plans, rows = [], self.plan.concepts.indices
        for axis, form in self.plan.forms.items():
            own = {key: task for key, task in tasks.items() if task.axis == axis}
            queries = {c: self.plan.query(axis, c) for c in range(len(rows))} if own else {}
            spans = {query.text: (query.start, query.end) for query in queries.values()}
            for number, prompt in enumerate(self.plan.prompts[axis]):
                edits, cells = defaultdict(list), defaultdict(list)
                for key, task in own.items():
                    for place, (concept, edit) in enumerate(zip(*task[1:], strict=True)):
                        if prompt.may_ask(form.stimuli, rows[concept]):
                            edits[queries[concept].text].append(edit)
                            cells[queries[concept].text].append((key, number, place))
                if edits:
                    request = request_for(self.model, prompt, list(edits), self.plan.seed)
                    in_turn = [cell for each in cells.values() for cell in each]
                    plans.append((replace(request, edits=_with_names(edits, spans)), in_turn))
        return plans

    def _rated(self, axis: str, probabilities: Floats) -> Rated:
        scale = self.plan.forms[axis].question.scale
        return Rated(scale.rating(probabilities), probabilities.sum(axis=-1))


def _with_names(edits: Mapping[str, Sequence[Edit]], spans: Mapping[str, tuple[int, int]]) -> Edits:
    swaps = (edit for each in edits.values() for edit in each if isinstance(edit, Swap))
    donors = (donor for swap in swaps for donor in swap.donors)
    return Edits(dict(edits), {text: spans[text] for text in [*edits, *donors]})
