"""One request for samples, checked for a server that ignores its limit or cuts its prompt."""

import re
import threading
from contextlib import suppress

from grounding.errors import GroundingError, require
from grounding.models.api.client import MALFORMED, BadRequest, Client, Filtered
from grounding.models.api.errors import fewer_listed
from grounding.models.api.replies import FILTERED, Choice, count_words, read_choice
from grounding.models.decoding import Weighted
from grounding.models.interface import Request
from grounding.runs.options import Record

_PADDING = "and so on " * 10
_SMALLEST_CUT = 1000  # Servers that cut a prompt keep at least half of a 2048-token context.
_SECONDS_FOR_A_SLOW_TOKEN = 0.25
_PIECE = re.compile(r"\w+|[^\w\s]+")  # Most tokenizers never join two of these.


class Sender:
    """Sends a request's queries, from several threads."""

    def __init__(self, client: Client, request: Request) -> None:
        self._client, self._model, self._request = client, client.model, request
        self._lock = threading.Lock()
        self._longest_tried = 0  # The characters of the longest query that needs no new trial.
        self._cuts = False
        self._listed = self._model.top_logprobs  # It falls if the server allows fewer.

    def send(self, query: str, count: int, seed: int, limit: int) -> list[Choice]:
        """Up to `count` samples of `limit` tokens. There are none if the reply was unreadable."""
        listed = self._listed
        try:
            choices, tokens_read = self._send(query, count, seed, limit)
        except BadRequest as refusal:
            if isinstance(refusal, Filtered) and self._request.may_decline:
                return [FILTERED] * count
            is_weighed = isinstance(self._request.decoding, Weighted)
            if not (is_weighed and (fewer := fewer_listed(refusal.said, listed))):
                raise
            self._listed = min(self._listed, fewer)
            return self.send(query, count, seed, limit)
        is_checked = tokens_read and self._model.check_prompt
        require(
            not (is_checked and self._is_cut(query, tokens_read, limit)),
            f"{self._model.address} cuts the prompt: it read only {tokens_read} tokens of "
            f"{len(self._request.prefix + query)} characters. Its answers are not scored.\n"
            "Give the server a longer context (for Ollama, OLLAMA_CONTEXT_LENGTH), or lower "
            "domain.shots. If it only miscounts, set model.check_prompt=false.",
        )
        return choices

    def _send(
        self, query: str, count: int, seed: int, limit: int, padding: str = ""
    ) -> tuple[list[Choice], int]:
        """The choices of one reply that could be read, and the prompt's tokens if it says."""
        model = self._model
        body = self._body(query, count, seed, limit, padding)
        may_reason = model.endpoint == "chat" or model.thinking_tokens > 0
        # model.timeout is set for the tokens that were asked for, and a trial may take far more.
        beyond = max(limit - self._request.sampling.max_tokens - model.thinking_tokens, 0)
        try:
            reply = self._client.complete(body, grace=beyond * _SECONDS_FOR_A_SLOW_TOKEN)
            usage = reply.get("usage") or {}
            hidden = _reasoning_tokens(usage)
            choices = [c for raw in reply["choices"] if (c := read_choice(raw, hidden, may_reason))]
            shown = (usage.get("completion_tokens") or 0) - hidden
            written = shown // max(len(reply["choices"]), 1)
        except MALFORMED:
            return [], 0
        self._check_limit(body, max([written, *(choice.least_tokens for choice in choices)]))
        return choices, usage.get("prompt_tokens") or 0

    def _body(self, query: str, count: int, seed: int, limit: int, padding: str) -> Record:
        model, request, sampling = self._model, self._request, self._request.sampling
        # No stop string: the server would drop the newline, whose probability counts, and an
        # answer that starts with one would look like an empty reply.
        fields: Record = {"model": model.name, "n": count, "seed": seed, "temperature": 0}
        if sampling.top_p:
            fields |= {"temperature": sampling.temperature, "top_p": sampling.top_p}
        fields[model.limit_field] = limit
        if model.logprobs:
            fields["logprobs"] = True if model.endpoint == "chat" else 1
        if isinstance(request.decoding, Weighted):
            field = "top_logprobs" if model.endpoint == "chat" else "logprobs"
            fields[field] = self._listed
        if model.endpoint == "completions":
            return model.as_sent(fields | {"prompt": padding + request.prefix + query})
        messages = request.conversation(query, model.system)
        # The oldest turn is the first that a server drops. It keeps the system message.
        oldest = messages[1 if model.system else 0]
        oldest["content"] = padding + oldest["content"]
        return model.as_sent(fields | {"messages": messages})

    def _check_limit(self, body: Record, written: int) -> None:
        model = self._model
        limit = body.get("max_tokens") or body.get("max_completion_tokens")
        if limit is None or written <= limit + 1:  # Some servers count the end token.
            return
        remedy = "Check the server's own settings."
        if "max_tokens" not in body:
            remedy = f"If it knows only max_tokens, set {model.omitting('max_completion_tokens')}."
        raise GroundingError(
            f"{model.address} ignores the token limit: it wrote at least {written} tokens where "
            f"{limit} were allowed. Such a reply is not scored.\n{remedy}"
        )

    def _is_cut(self, query: str, tokens_read: int, limit: int) -> bool:
        """A server that cuts the prompt reads far too little, or no more when it is sent more."""
        prompt = self._request.prefix + query
        if tokens_read < count_words(prompt) / 2:
            return True
        if len(_PIECE.findall(prompt)) <= tokens_read < _SMALLEST_CUT:
            return False
        # A server that refuses a longer prompt is not one that cuts it.
        with self._lock, suppress(BadRequest):
            if len(query) > self._longest_tried and not self._cuts:
                added = count_words(_PADDING) // 2
                self._longest_tried = len(query) + added
                _, longer = self._send(query, 1, 0, limit, _PADDING)
                self._cuts = 0 < longer < tokens_read + added
        return self._cuts


def _reasoning_tokens(usage: Record) -> int:
    """Gemini counts them only in the total."""
    counted = (usage.get("completion_tokens_details") or {}).get("reasoning_tokens")
    total, read, written = map(usage.get, ("total_tokens", "prompt_tokens", "completion_tokens"))
    unlisted = total - read - written if total and read and written is not None else 0
    return int(counted or max(unlisted, 0))
