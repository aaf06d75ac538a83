"""Answers from an API. A reply that is no answer is retried, and is never scored as one."""

import threading
from contextlib import suppress

from grounding.errors import GroundingError, require
from grounding.models.api.client import BadRequest, Client
from grounding.models.api.errors import RESUME
from grounding.models.api.replies import Choice
from grounding.models.api.requests import Sender
from grounding.models.interface import Answer, Request
from grounding.runs.digests import digest
from grounding.spaces.text import normalise

_ROOM_FOR_MARKS = 16
_ROOM_TO_SHOW_REASONING = 4096


class Generator:
    """Asks a request's queries, from several threads."""

    def __init__(self, client: Client, request: Request) -> None:
        self._client, self._model, self._request = client, client.model, request
        self._lock = threading.Lock()
        self._sender = Sender(client, request)
        self._reasons_untagged: bool | None = None

    def ask(self, query: str) -> list[Answer]:
        """As many answers to one query as the request wants."""
        labels, max_tokens = self._request.labels, self._request.sampling.max_tokens
        return [choice.answer(labels, query, max_tokens) for choice in self.choices(query)]

    def choices(self, query: str, wanted: int | None = None, sent: int = 0) -> list[Choice]:
        """The replies that hold those answers, or `wanted` more after `sent` requests."""
        request, model = self._request, self._model
        wanted = wanted or request.sampling.answers
        answers: list[Choice] = []
        fruitless = 0
        while len(answers) < wanted:
            count = min(wanted - len(answers), model.most_samples or wanted)
            seed = int(digest([request.seed, request.prefix + query, sent])[:7], 16)
            sent += 1
            usable = self._sample(query, count, seed)
            if request.may_decline and not fruitless and all(c.is_declined for c in usable):
                usable = usable if not model.retries else []  # It may be the server's fault.
            answers += usable[:count]
            if usable:
                continue
            fruitless += 1
            if not self._client.may_retry(fruitless):
                raise GroundingError(
                    f"{model.address} gave {fruitless} empty, cut or filtered replies to "
                    f"{query!r}. Such a reply is not scored. A reasoning model needs room to "
                    f"think, such as model.thinking_tokens={self._more_thinking}.\n{RESUME}"
                )
        return answers

    def _sample(self, query: str, count: int, seed: int) -> list[Choice]:
        labels, max_tokens = self._request.labels, self._request.sampling.max_tokens
        limit = max_tokens + self._model.thinking_tokens
        choices = self._sender.send(query, count, seed, limit)
        if any(self._is_crowded_by_marks(choice, query) for choice in choices):
            choices = self._sender.send(query, count, seed, limit + _ROOM_FOR_MARKS)
        for choice in choices:
            self._check_thinking(choice, query, seed)
        return [
            choice
            for choice in choices
            if (choice.line(labels, query).text if choice.is_chat else choice.text)
            or (self._request.may_decline and not choice.is_cut)
        ]

    def _is_unfinished(self, choice: Choice, query: str) -> bool:
        """Whether the limit ended the answer before it had its `max_tokens`."""
        line = choice.line(self._request.labels, query)
        is_short = len(choice.token_ends(line)) < self._request.sampling.max_tokens
        return choice.is_cut and line.end == len(choice.text or "") and is_short

    def _is_crowded_by_marks(self, choice: Choice, query: str) -> bool:
        opening = (choice.text or "")[: choice.line(self._request.labels, query).start]
        return bool(opening.strip()) and self._is_unfinished(choice, query)

    def _check_thinking(self, choice: Choice, query: str, seed: int) -> None:
        """Asking again would keep only the samples that think briefly, so this fails at once."""
        model = self._model
        if choice.has_reasoned:
            lacks_room = self._is_unfinished(choice, query)
        elif not choice.is_cut:
            lacks_room = False
        elif choice.is_chat and not (choice.text or "").strip():  # All of it was hidden reasoning.
            lacks_room = True
        elif model.thinking_tokens:  # A template may have opened reasoning that never closed.
            lacks_room = not self._names_a_label(choice, query)
        else:
            lacks_room = choice.is_chat and self._hides_reasoning(choice, query, seed)
        require(
            not lacks_room,
            f"{model.name} had no room to finish its reasoning and answer {query!r}. Such a reply "
            f"is not scored.\nSet model.thinking_tokens={self._more_thinking} or more, or turn "
            "its reasoning off through model.extra.",
        )

    def _hides_reasoning(self, choice: Choice, query: str, seed: int) -> bool:
        """Reasoning that a template opened has no tag until it ends, so one reply is let run on."""
        if not choice.text or "\n" in choice.text.lstrip() or self._names_a_label(choice, query):
            return False
        with self._lock, suppress(BadRequest):
            if self._reasons_untagged is None:
                self._reasons_untagged = False
                longer = self._sender.send(query, 1, seed, _ROOM_TO_SHOW_REASONING)
                self._reasons_untagged = any(other.has_reasoned for other in longer)
        return bool(self._reasons_untagged)

    def _names_a_label(self, choice: Choice, query: str) -> bool:
        said = normalise(choice.line(self._request.labels, query).text)
        labels = map(normalise, self._request.labels)
        return bool(said) and any(label.startswith(said) for label in labels)

    @property
    def _more_thinking(self) -> int:
        return max(2 * self._model.thinking_tokens, 4096)
