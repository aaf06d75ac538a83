"""A model on a server: its operations, and what they cost."""

import logging
import math
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import TYPE_CHECKING, Any

from grounding.errors import GroundingError, Refused, require
from grounding.models.api.settings import OPENAI, ApiSettings
from grounding.models.decoding import Weighted
from grounding.models.hub import fetch_file
from grounding.models.interface import (
    READ_WHOLE,
    Batch,
    LanguageModel,
    Request,
    State,
    StateBatch,
    StateRequest,
)
from grounding.runs.ids import hashed_as
from grounding.runs.options import Record, hashed_settings
from grounding.runs.planning import Work
from grounding.runs.study import Runtime
from grounding.text.sentences import note

if TYPE_CHECKING:
    from tokenizers import Tokenizer

_NAMES_PER_REQUEST = 32  # Some servers take no more.
_CALLS_AFTER_EXAMPLES = 3
_NEEDS_A_KEY = (OPENAI, "https://api.anthropic.com/", "https://generativelanguage.googleapis.com/")
# Stored with each cached batch whose replies were checked for reasoning, limits and cut prompts.
CHECKED = "replies_checked"
_AS_GPT2_COUNTS = (
    "An API's tokens are counted as GPT-2 counts them, with every answer at its longest and no "
    "request repeated."
)

log = logging.getLogger(__name__)


@hashed_as("grounding.models.api.Api")
@dataclass(frozen=True, kw_only=True)
class Api(ApiSettings, LanguageModel):
    """A model behind an OpenAI-compatible API. `ApiSettings` describes its settings."""

    @property
    def title(self) -> str:
        return f"api/{self.name}" + ("-chat" if self.endpoint == "chat" else "")

    def identity(self) -> dict[str, Any]:
        return hashed_settings(self) | {"kind": "api", "base_url": self.address}

    def weighs(self, answers: Sequence[str]) -> bool:
        if not self.logprobs or "logprobs" in self.omit:
            return False
        if self.endpoint == "completions":
            return not self.thinking_tokens
        # A reply shows only its own tokens' alternatives, so answers that start alike take many.
        return len({answer[0].casefold() for answer in answers}) == len(answers)

    @property
    def takes_contrasts(self) -> bool:
        return False  # A server lists only its few likeliest tokens.

    def adapt(self, request: Request) -> Request:
        if _is_ranking(request):
            if self.endpoint == "chat" or not self.logprobs or "logprobs" in self.omit:
                raise Refused(
                    f"{self.title} cannot score labels, which takes the completions endpoint and "
                    "its log-probabilities. Use nucleus or greedy, or model=vllm."
                )
        elif request.sampling.beam_width:
            raise Refused("An API has no decoding=beam. Use nucleus or greedy.")
        return replace(request, form="chat") if self.endpoint == "chat" else request

    def cost(self, requests: Sequence[Request]) -> list[str]:
        calls, tokens_in, tokens_out = self.traffic(requests)
        return [
            f"requests: {calls}",
            f"tokens sent: about {tokens_in}, as GPT-2 counts them",
            f"tokens received: up to {tokens_out}",
        ]

    def estimate(self, requests: Sequence[Any], runtime: Runtime) -> Work:
        work = super().estimate(requests, runtime)
        if isinstance(requests[0], StateRequest):
            calls, sent, received = self.traffic_of_names(requests[0].queries)
        else:
            calls, sent, received = self.traffic(requests)
        basis = [*work.basis, _AS_GPT2_COUNTS]
        return replace(work, requests=calls, tokens_read=sent, tokens_written=received, basis=basis)

    @classmethod
    def description(cls, settings: Record, revision: str | None) -> Record:
        server = "an OpenAI-compatible API"
        if unsent := settings.get("omit"):
            server += f", which was not sent {' and '.join(sorted(unsent))}"
        name = f"{settings['name']} (through {server})"
        return {"name": name, "paper": None, "details": [], "libraries": []}

    def traffic(self, requests: Sequence[Request]) -> tuple[int, int, int]:
        """The calls that the requests take, about how many tokens they send, and the most back."""
        calls = tokens_in = tokens_out = 0
        for request in requests:
            (shared,) = _estimate_tokens([(self.system or "") + request.prefix])
            for query, own in zip(request.queries, _estimate_tokens(request.queries), strict=True):
                query_calls, prompts, written = self._query_cost(request, query)
                calls += query_calls
                tokens_in += prompts * (shared + own)
                tokens_out += written
        return calls, tokens_in, tokens_out

    def traffic_of_names(self, names: Sequence[str]) -> tuple[int, int, int]:
        """The same for the embeddings of some names."""
        return math.ceil(len(names) / _NAMES_PER_REQUEST), sum(_estimate_tokens(names)), 0

    def warnings(self, request: Request) -> list[str]:
        if request.operation != "generate":
            return []
        used = ("temperature", "top_p") if request.sampling.top_p else ("temperature",)
        notes: list[str] = [
            note("models.not_sent", field=field) for field in used if field in self.omit
        ]
        try:
            sizes = _estimate_tokens([f" {label}" for label in request.labels])
        except GroundingError:
            return notes  # A local server must still work where the hub cannot be reached.
        by_label = dict(zip(request.labels, sizes, strict=True))
        return notes + request.sampling.too_long(by_label, is_estimate=True)

    def load(self, device: str) -> dict[str, Any]:
        require(
            os.environ.get(self.key_variable) or not self.address.startswith(_NEEDS_A_KEY),
            f"There is no API key. Put it in the environment variable {self.key_variable}.",
        )
        return {"engine": "api", "device": self.address, CHECKED: True, READ_WHOLE: True}

    def load_for_states(self, request: StateRequest) -> dict[str, Any]:
        return self.load(request.device) | {"reads_carriers": False}

    def represent(self, request: StateRequest) -> Iterator[StateBatch]:
        from grounding.models.api.client import Client

        with Client(self) as client:
            for start in range(0, len(request.queries), _NAMES_PER_REQUEST):
                vectors = client.embed(request.queries[start : start + _NAMES_PER_REQUEST])
                yield {index: State(vector[None]) for index, vector in enumerate(vectors, start)}

    def generate(self, request: Request) -> Iterator[Batch]:
        from grounding.models.api.client import Client
        from grounding.models.api.generation import Generator

        client = Client(self)
        yield from client.ask_all(Generator(client, request).ask, request.queries)

    def score(self, request: Request) -> Iterator[Batch]:
        from grounding.models.api.client import Client
        from grounding.models.api.scoring import score_labels
        from grounding.models.api.weighing import ChatWeigher, CompletionsWeigher

        client = Client(self)
        if _is_ranking(request):
            yield from client.ask_all(partial(score_labels, client, request), request.queries)
        else:
            weigher = ChatWeigher if self.endpoint == "chat" else CompletionsWeigher
            yield from client.ask_all(weigher(client, request).ask, request.queries)

    def _query_cost(self, request: Request, query: str) -> tuple[int, int, int]:
        """One query's requests, the times that its prompt is sent, and the most tokens back."""
        if _is_ranking(request):
            texts = len(request.labels_for(query)) + 1
            return math.ceil(texts / self.most_texts), texts, texts
        if request.operation == "score" and self.endpoint == "completions":
            # After examples, few answers are followed to their end. Without, any may be.
            calls = _CALLS_AFTER_EXAMPLES if request.examples else 1 + len(request.labels)
            return calls, calls, calls
        samples = request.sampling.answers
        calls = math.ceil(samples / (self.most_samples or samples))
        return calls, calls, samples * (request.sampling.max_tokens + self.thinking_tokens)


def _is_ranking(request: Request) -> bool:
    return request.operation == "score" and not isinstance(request.decoding, Weighted)


def _estimate_tokens(texts: Sequence[str]) -> list[int]:
    """An API does not say how it counts tokens before it is asked."""
    return [len(encoded.ids) for encoded in _gpt2_tokenizer().encode_batch(list(texts))]


@cache
def _gpt2_tokenizer() -> "Tokenizer":
    from tokenizers import Tokenizer

    return Tokenizer.from_file(str(fetch_file("openai-community/gpt2", "tokenizer.json")))
