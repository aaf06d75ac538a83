"""Serve requests for answers or for states, computing only what the cache lacks."""

import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Generic, TypeVar

from tqdm.auto import tqdm

from grounding.errors import require
from grounding.models.cache import Store
from grounding.models.interface import LanguageModel, Request, StateRequest
from grounding.models.ranks.devices import spread
from grounding.runs.options import Record
from grounding.runs.planning import Work
from grounding.runs.study import Runtime

R = TypeVar("R", Request, StateRequest)
S = TypeVar("S", bound=Store)


class Lookup(Generic[R, S]):
    """Some requests, the `stores` that go with them, and the queries `missing` under each key."""

    def __init__(
        self,
        model: LanguageModel,
        identity: Record | None,
        requests: Sequence[R],
        open_store: Callable[[LanguageModel, Path | None, str, R], S],
        runtime: Runtime,
    ) -> None:
        self._model, self._runtime = model, runtime
        self.cache = None if identity is None else runtime.cache
        keys = [request.key(identity) for request in requests]
        by_key = dict(zip(keys, requests, strict=True))
        self._stores = {key: open_store(model, self.cache, key, by_key[key]) for key in by_key}
        self.stores = [self._stores[key] for key in keys]
        self._requests: Sequence[R] = requests
        self._unknown: list[R] = [
            replace(request, queries=tuple(q for q in request.queries if q not in store.known))
            for request, store in zip(requests, self.stores, strict=True)
        ]
        self.missing: dict[str, R] = merged(keys, self._unknown)
        self._distinct = _size(merged(keys, requests).values())

    @property
    def provenance(self) -> Record:
        """Where the results were computed: the new ones, if there are any."""
        return next((self._stores[key] for key in self.missing), self.stores[0]).provenance

    def plan(self, unit: str) -> None:
        """Note the work on what is missing, but for what an earlier job of the sweep will do."""
        planner, new = self._runtime.planner, []
        assert planner
        for key, request in self.missing.items():
            if queries := planner.claim(key, request.queries) if self.cache else request.queries:
                new.append(replace(request, queries=tuple(queries)))
        work = self._model.estimate(new, self._runtime) if new else Work()
        lacking = _size(self.missing.values())
        cached, repeated = self._distinct - lacking, lacking - _size(new)
        planner.work.append(
            replace(work, unit=unit, cached=cached, repeated=repeated, new=_size(new))
        )

    def fill(self, title: str, unit: str) -> None:
        """Compute what is missing, and record what that took from when the model was loaded."""
        computed = _size(self._unknown)
        self._runtime.record(computed=computed, cached=_size(self._requests) - computed)
        if not self.missing:
            return
        requests, stores = list(self.missing.values()), [self._stores[k] for k in self.missing]
        with closing(spread(self._model, requests, self._runtime.devices)) as rounds:
            provenance = next(rounds).facts
            start = time.perf_counter()
            with tqdm(total=_size(requests), desc=title, unit=unit, leave=False) as progress:
                for report in rounds:
                    for index, batch in report.answers:
                        stores[index].add(batch, provenance)
                        progress.update(len(batch))
        self._runtime.record(inference_seconds=time.perf_counter() - start)
        pairs = zip(requests, stores, strict=True)
        left = sum(len(set(request.queries) - store.known.keys()) for request, store in pairs)
        require(not left, f"{title} left {left} queries without an answer.")


def merged(keys: Sequence[str], requests: Sequence[R]) -> dict[str, R]:
    """One request for each key, with no query twice."""
    asked: dict[str, list[str]] = {key: [] for key in keys}
    for key, request in zip(keys, requests, strict=True):
        asked[key] += request.queries
    return {
        key: replace(request, queries=tuple(dict.fromkeys(asked[key])))
        for key, request in dict(zip(keys, requests, strict=True)).items()
        if asked[key]
    }


def _size(requests: Iterable[Request | StateRequest]) -> int:
    return sum(len(request.queries) for request in requests)
