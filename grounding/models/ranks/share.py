"""One process's share of a job."""

from collections.abc import Generator, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from operator import itemgetter
from typing import Any

import numpy as np

from grounding.errors import GroundingError, require
from grounding.models.interface import LanguageModel, Request, StateRequest
from grounding.runs.grouping import group_by

# A job's requests are all for answers, or all for states from one source.
Requests = Sequence[Request | StateRequest]


@dataclass
class Progress:
    """What has been done since the last report."""

    facts: dict[str, Any] = field(default_factory=dict)
    # A request's index, and the answers or the states of some of its queries.
    answers: list[tuple[int, Mapping[str, Any]]] = field(default_factory=list)
    error: str | None = None
    done: bool = False


def all_queries(requests: Requests) -> list[tuple[int, str]]:
    """In an order that keeps similar queries together, so that a share of it shares tokens."""
    return [(i, query) for i, request in enumerate(requests) for query in sorted(request.queries)]


def work(
    model: LanguageModel, requests: Requests, share: Iterable[tuple[int, str]], device: str
) -> Generator[Progress, None, None]:
    """The first report comes when the model is loaded, and the others as answers arrive."""
    placed: list[Any] = [replace(request, device=device) for request in requests]
    for_states = isinstance(requests[0], StateRequest)
    facts = model.load_for_states(placed[0]) if for_states else model.load_for_answers(placed)
    yield Progress(facts)
    for index, pairs in group_by(share, itemgetter(0)).items():
        queries = tuple(query for _, query in pairs)
        for batch in _serve(model, replace(placed[index], queries=queries)) or ():
            if not (isinstance(batch, Mapping) and all(i in range(len(queries)) for i in batch)):
                given = "State" if for_states else "list of answers"
                raise GroundingError(
                    f"{model.title} must yield dicts from a query's index to its {given}."
                )
            if not batch:
                continue
            has_answers = for_states or all(map(_is_filled, batch.values()))
            require(has_answers, f"{model.title} gave a query an empty list of answers.")
            yield Progress(answers=[(index, {queries[i]: batch[i] for i in batch})])


def _serve(model: LanguageModel, request: Request | StateRequest) -> Iterable[Mapping[int, Any]]:
    if isinstance(request, StateRequest):
        return model.represent(request)
    if request.gradients:
        return model.differentiate(request)
    if request.operation == "score_words":
        return model.score_words(request)
    return model.answer(request)


def _is_filled(given: object) -> bool:
    return bool(given.size if isinstance(given, np.ndarray) else given)
