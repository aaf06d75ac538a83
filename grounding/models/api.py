"""Models behind an OpenAI-compatible API."""

import os
import time
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, replace
from functools import cache
from typing import TYPE_CHECKING, Any, ClassVar, Literal
from urllib.parse import urlsplit

from grounding.errors import GroundingError, Refused, require
from grounding.models.decoding import Generating, Greedy, Nucleus
from grounding.models.hub import fetch_file
from grounding.models.interface import Answer, Batch, LanguageModel, Lengths, Request

if TYPE_CHECKING:
    from tokenizers import Tokenizer

_OPENAI = "https://api.openai.com/v1"
_SECONDS_PER_BATCH = 1.0


@dataclass(frozen=True, kw_only=True)
class Api(LanguageModel):
    name: str
    endpoint: Literal["completions", "chat"] = "completions"
    base_url: str | None = None
    system: str | None = None
    logprobs: bool = True
    samples_per_request: int | None = None
    # The key is read from the environment, so that no config, log or result can hold it.
    key_variable: str = "OPENAI_API_KEY"
    concurrency: int = 8
    retries: int = 6
    timeout: float = 60.0

    operational: ClassVar[frozenset[str]] = frozenset(
        {"key_variable", "concurrency", "retries", "timeout"}
    )

    def __post_init__(self) -> None:
        address = urlsplit(self.address)
        require(
            address.scheme in ("http", "https") and address.hostname,
            "model.base_url must look like http://127.0.0.1:8080/v1.",
        )
        require(
            "@" not in address.netloc and not address.query,
            "model.base_url holds a login or a query, which would be stored with the results. "
            "Put the key in the variable that model.key_variable names.",
        )
        require(
            self.key_variable.isidentifier(),
            "model.key_variable must be the name of an environment variable, not the key.",
        )
        require(self.concurrency >= 1, "model.concurrency must be 1 or more.")
        require(self.retries >= 0, "model.retries must be 0 or more.")
        require(self.timeout > 0, "model.timeout must be above 0.")
        require((self.samples_per_request or 1) >= 1, "model.samples_per_request must be above 0.")
        require(self.endpoint == "chat" or not self.system, "model.system needs endpoint=chat.")

    @property
    def title(self) -> str:
        return f"api/{self.name}" + ("-chat" if self.endpoint == "chat" else "")

    @property
    def address(self) -> str:
        return (self.base_url or os.environ.get("OPENAI_BASE_URL") or _OPENAI).rstrip("/")

    def identity(self) -> dict[str, Any]:
        deciding = {key: v for key, v in vars(self).items() if key not in self.operational}
        return deciding | {"kind": "api", "base_url": self.address}

    def adapt(self, request: Request) -> Request:
        if not isinstance(request.decoding, Greedy | Nucleus):
            raise Refused(
                f"An API cannot search or score, so it has no decoding={request.decoding.title}. "
                "Use nucleus or greedy."
            )
        return replace(request, form="chat") if self.endpoint == "chat" else request

    def cost(self, requests: Sequence[Request]) -> list[str]:
        calls = tokens_in = tokens_out = 0
        for request in requests:
            assert isinstance(request.decoding, Generating)
            samples = getattr(request.decoding, "samples", 1)
            each = -(-samples // (self.samples_per_request or samples))
            sizes = _estimate_lengths(request, self.system)
            calls += each * len(request.queries)
            tokens_in += each * sum(sizes.inputs)
            tokens_out += samples * sizes.answer * len(request.queries)
        return [
            f"requests: {calls}",
            f"tokens sent: about {tokens_in}, as GPT-2 counts them",
            f"tokens received: up to {tokens_out}",
        ]

    def warnings(self, request: Request) -> list[str]:
        assert isinstance(request.decoding, Generating)
        try:
            spelt = _gpt2_tokenizer().encode_batch([f" {label}" for label in request.labels])
        except GroundingError:
            return []  # A local server must still work where the hub cannot be reached.
        sizes = {label: len(each.ids) for label, each in zip(request.labels, spelt, strict=True)}
        return [f"{note} (As GPT-2 counts tokens.)" for note in request.decoding.too_long(sizes)]

    def load(self, device: str) -> dict[str, Any]:
        require(
            os.environ.get(self.key_variable) or self.address != _OPENAI,
            f"There is no API key. Put it in the environment variable {self.key_variable}.",
        )
        return {"engine": "api", "device": self.address}

    def answer(self, request: Request) -> Iterator[Batch]:
        from grounding.models.api_client import Client

        waiting = deque(enumerate(request.queries))
        running: dict[Future[list[Answer]], int] = {}
        batch: dict[int, list[Answer]] = {}
        failure: BaseException | None = None
        due = time.monotonic() + _SECONDS_PER_BATCH
        with ThreadPoolExecutor(self.concurrency) as pool, Client(self) as client:
            while waiting or running:
                while waiting and len(running) < self.concurrency:
                    index, query = waiting.popleft()
                    running[pool.submit(client.ask, request, query)] = index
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


def _estimate_lengths(request: Request, system: str | None) -> Lengths:
    """An API does not say how it counts tokens before it is asked."""
    assert isinstance(request.decoding, Generating)
    shared = len(_gpt2_tokenizer().encode((system or "") + request.prefix).ids)
    tails = _gpt2_tokenizer().encode_batch(list(request.queries))
    inputs = [shared + len(tail.ids) for tail in tails]
    return Lengths(inputs, shared, request.decoding.max_tokens, window=None)


@cache
def _gpt2_tokenizer() -> "Tokenizer":
    from tokenizers import Tokenizer

    return Tokenizer.from_file(str(fetch_file("openai-community/gpt2", "tokenizer.json")))
