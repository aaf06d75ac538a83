"""The connection to an API: JSON out, and JSON back or an error that says what to change."""

import os
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from typing import Any, Self

import numpy as np
import openai

from grounding.errors import GroundingError, require
from grounding.models.api.errors import RESUME, explain, words_of
from grounding.models.api.settings import ApiSettings
from grounding.models.interface import Answer, Batch, Vectors
from grounding.runs.options import Record

# What reading a body raises if it was cut short, or is not what was asked for.
MALFORMED = (ValueError, TypeError, AttributeError, LookupError)
_SECONDS_PER_BATCH = 1.0
_FILTERS = ("content_filter", "content_policy_violation", "invalid_prompt")


def in_order(entries: Sequence[Record]) -> dict[int, Record]:
    """A reply's entries by their index. Gemini leaves out an index of 0, and others give none."""
    if not any(entry.get("index") for entry in entries):
        return dict(enumerate(entries))
    return {entry.get("index") or 0: entry for entry in entries}


class BadRequest(GroundingError):
    """The server understood a request, and would not serve it. `said` has its own words."""

    said = ""


class Filtered(BadRequest):
    """The server's content filter refused the prompt."""


class Client:
    """A connection to the server, which several threads may share."""

    def __init__(self, model: ApiSettings) -> None:
        self.model = model
        self._key = os.environ.get(model.key_variable, "").strip()
        self._closed = threading.Event()
        # The library retries 429, 5xx and time-outs itself, and waits as long as Retry-After says.
        self._client = openai.OpenAI(
            api_key=self._key or "none", base_url=model.address, max_retries=model.retries
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._closed.set()
        self._client.close()

    def complete(self, body: Record, grace: float = 0) -> Any:
        """The JSON that the model's endpoint answers with. Raises one of `MALFORMED` if none.

        `grace` is seconds on top of the model's `timeout`.
        """
        is_chat = self.model.endpoint == "chat"
        return self._post("/chat/completions" if is_chat else "/completions", body, grace)

    def embed(self, texts: Sequence[str]) -> Vectors:
        """The embeddings endpoint's vector for each text, (texts, width)."""
        fields = {"model": self.model.name, "input": list(texts), "encoding_format": "float"}
        try:
            reply = self._post("/embeddings", self.model.as_sent(fields))
            entries = in_order(reply["data"])
            vectors = np.array([entries[i]["embedding"] for i in range(len(texts))], np.float32)
        except MALFORMED:
            vectors = np.zeros(0, np.float32)
        require(
            vectors.ndim == 2 and vectors.size,
            f"{self.model.address} did not give one vector for each name.\n{RESUME}",
        )
        return vectors

    def ask_all(
        self, ask: Callable[[str], list[Answer]], queries: Sequence[str]
    ) -> Iterator[Batch]:
        """Ask several queries at a time, and then close the connection."""
        waiting = deque(enumerate(queries))
        running: dict[Future[list[Answer]], int] = {}
        batch: dict[int, list[Answer]] = {}
        failure: BaseException | None = None
        due = time.monotonic() + _SECONDS_PER_BATCH
        with ThreadPoolExecutor(self.model.concurrency) as pool, self:
            while waiting or running:
                while waiting and len(running) < self.model.concurrency:
                    index, query = waiting.popleft()
                    running[pool.submit(ask, query)] = index
                for future in wait(running, _SECONDS_PER_BATCH, FIRST_COMPLETED).done:
                    index = running.pop(future)
                    if error := future.exception():
                        # Nothing new is sent, but the replies already paid for are kept.
                        failure = failure or error
                        waiting.clear()
                    else:
                        batch[index] = future.result()
                if time.monotonic() >= due or not (waiting or running):
                    yield batch
                    batch, due = {}, time.monotonic() + _SECONDS_PER_BATCH
        if failure:
            raise failure

    def may_retry(self, failures: int) -> bool:
        """Whether to ask again after this many unusable replies. If so, it waits first."""
        return failures <= self.model.retries and not self._closed.wait(0.1 * 2**failures)

    def _post(self, path: str, body: Record, grace: float = 0) -> Any:
        timeout = self.model.timeout + grace
        try:
            # As plain JSON, since servers add to OpenAI's fields and leave some out.
            return self._client.post(path, body=body, cast_to=object, options={"timeout": timeout})
        except openai.APIError as error:
            message = explain(error, self.model, body, self._key)
            if getattr(error, "status_code", None) not in (400, 413, 422):
                raise GroundingError(message) from None
            refusal = (Filtered if error.code in _FILTERS else BadRequest)(message)
            refusal.said = words_of(error.body)
            raise refusal from None
