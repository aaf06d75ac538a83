"""The answers to a run's requests."""

import logging
import math
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, TypeVar

from grounding.errors import GroundingError, Refused, require
from grounding.models.cache import AnswerStore, ArrayStore
from grounding.models.interface import Answer, LanguageModel, Request, Vectors
from grounding.models.replies import find_answer
from grounding.models.serving import Lookup, merged
from grounding.runs.digests import digest
from grounding.runs.study import Runtime

log = logging.getLogger(__name__)

S = TypeVar("S", AnswerStore, ArrayStore)

Answers = list[list[Sequence[Answer]]]  # By request, then by query.

_PLACEHOLDER: Sequence[Answer] = (Answer("", "", -1.0),)  # What a rehearsal gets.


def score_texts(model: LanguageModel, texts: Sequence[str], runtime: Runtime) -> list[float]:
    """The log-probability of each whole text, in nats. It is cached, and spread over devices."""
    require(not isinstance(texts, str), "score_texts takes a list of texts, and not one text.")
    if not len(texts):
        return []
    request = Request("", tuple(dict.fromkeys(texts)), (), (), decoding=None, seed=0)
    (answers,) = answer_all(model, [prepare(model, request)], runtime, "Shorten the longest texts.")
    known = {}
    for text, given in zip(request.queries, answers, strict=True):
        if (logprob := given[0].logprob) is None or math.isnan(logprob):
            raise GroundingError(f"{model.title} gave {text!r} the log-probability {logprob}.")
        known[text] = logprob
    return [known[text] for text in texts]


def prepare(model: LanguageModel, request: Request) -> Request:
    """The request as the model will read it. Raises `Refused` if it lacks the operation."""
    if model.supports(request.operation):
        return model.adapt(request) if request.decoding else request
    if request.decoding is None:
        raise Refused(f"{model.title} cannot score whole texts. Use a causal model, as model=hf.")
    others = "nucleus or greedy" if request.operation == "score" else "ranked"
    raise Refused(
        f"{model.title} cannot {request.operation} labels, so it has no "
        f"decoding={request.decoding.title}. Use {others}."
    )


def answer_all(
    model: LanguageModel, requests: Sequence[Request], runtime: Runtime, remedies: str
) -> Answers:
    """Answer every query, and record in `runtime` what that took.

    `remedies` is the advice to give if an input does not fit the model.
    """
    stores = _filled(model, requests, AnswerStore, runtime, remedies)
    if runtime.planner:
        return [[_PLACEHOLDER] * len(request.queries) for request in requests]
    return [
        [_read(model, request, query, store.known[query]) for query in request.queries]
        for request, store in zip(requests, stores, strict=True)
    ]


def compute_arrays(
    model: LanguageModel, requests: Sequence[Request], runtime: Runtime, remedies: str
) -> list[Iterator[Vectors]]:
    """The same for an operation that gives each query an array. A rehearsal gets none."""
    stores = _filled(model, requests, ArrayStore, runtime, remedies)
    return [
        store.read(() if runtime.planner else request.queries)
        for request, store in zip(requests, stores, strict=True)
    ]


def _filled(
    model: LanguageModel,
    requests: Sequence[Request],
    kind: type[S],
    runtime: Runtime,
    remedies: str,
) -> list[S]:
    """Each request's store, with all of its queries in it. A rehearsal only notes the work."""
    identity = model.identity()
    lookup = Lookup(model, identity, requests, kind, runtime)
    check_fit(model, list(lookup.missing.values()), remedies)
    if runtime.planner:
        lookup.plan("queries")
        return lookup.stores
    key = [requests[0].key(identity), requests[0].labels]
    notes = _noted(model, lookup.cache, key, "notes", lambda: list(model.warnings(requests[0])))
    for note in notes if lookup.missing else ():
        log.warning(note)
    lookup.fill(model.title, "query")
    runtime.record(**lookup.provenance, model_notes=notes, model_identity=identity)
    return lookup.stores


def _read(
    model: LanguageModel, request: Request, query: str, answers: Sequence[Answer]
) -> Sequence[Answer]:
    """A local chat model's answers without the marks around them, such as bold or quotes."""
    if not (model.runs_locally and request.form == "chat" and request.operation == "generate"):
        return answers
    return [a._replace(text=find_answer(a.text, request.labels, query).text) for a in answers]


def check_fit(model: LanguageModel, requests: Sequence[Request], remedies: str) -> None:
    """Refuse inputs that exceed the model's context window, before any weights are loaded."""
    too_long = [size for r in requests if (size := model.measure(r)) and not size.fits]
    if too_long:
        worst = max(too_long, key=lambda size: size.needed)
        raise GroundingError(
            f"The prompt does not fit: its longest input has {max(worst.inputs)} tokens and the "
            f"answer needs {worst.answer}, but {model.title} holds {worst.window}.\n{remedies}"
        )


def editable_layers(model: LanguageModel, runtime: Runtime) -> int:
    """The model's own count."""
    identity = model.identity()
    cache = None if runtime.planner or identity is None else runtime.cache
    return int(_noted(model, cache, [identity, "editable layers"], "layers", model.editable_layers))


def preview(model: LanguageModel, requests: Sequence[Request]) -> list[str]:
    """What the requests would take with an empty cache."""
    keys = [request.key(None) for request in requests]
    return model.cost(list(merged(keys, requests).values())) + model.warnings(requests[0])


def _noted(
    model: LanguageModel, cache: Path | None, key: object, name: str, find: Callable[[], object]
) -> Any:
    """A fact about the model, which is cached since finding it takes seconds of imports."""
    known = AnswerStore(model, cache and cache / "notes", digest(key), None)
    if not known.provenance:
        known.add({}, {name: find()})
    return known.provenance[name]
