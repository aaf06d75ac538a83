"""From one choice in a server's reply to an `Answer`."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any, NamedTuple

from grounding.models.interface import Answer
from grounding.models.replies import AnswerLine, find_answer, opens_reasoning, split_reasoning
from grounding.runs.options import Record

# OpenAI and vLLM write this where they have no log-probability to give.
PLACEHOLDER = -9999.0

# No token is longer than a word, or than a few characters of a script without spaces.
_WORD = re.compile(r"[\u0e00-\u109f\u3040-\u9fff]{1,4}|[^\s\u0e00-\u109f\u3040-\u9fff]+")
_END_TOKENS = r"\s*(?:<[^<>]*>\s*)*\Z"


class Step(NamedTuple):
    """A token, where it lies in a reply's text, and the log-probability that came with it."""

    start: int
    end: int
    logprob: Any


@dataclass(frozen=True)
class Choice:
    """One sample in a reply.

    Attributes:
        reasoning: The reasoning with its tags, if the server showed any.
        text: What follows it, or None if the reasoning was never closed.
        steps: The tokens of `text`. There are none if they cannot be told from the reasoning's.
        logprobs: Each token that the server listed, with its log-probability.
        has_reasoned: Whether the model reasoned, even if the server hid that.
        is_cut: Whether the token limit ended it.
        is_chat: Whether it is a chat model's turn, and no plain continuation.
        alternatives: In the place of each of those tokens, the likeliest ones, if it listed any.
    """

    reasoning: str
    text: str | None
    steps: Sequence[Step]
    logprobs: Sequence[tuple[str, Any]]
    has_reasoned: bool
    is_cut: bool
    is_chat: bool
    alternatives: Sequence[Sequence[tuple[str, float]]]

    @property
    def least_tokens(self) -> int:
        """A number of tokens that the model is sure to have written."""
        return max(len(self.logprobs), count_words(self.reasoning + (self.text or "")))

    @property
    def is_declined(self) -> bool:
        """Whether the model or a filter ended it with nothing said."""
        return not self.is_cut and self.text is not None and not self.text.strip()

    def line(self, labels: Sequence[str], question: str) -> AnswerLine:
        """Where its answer is."""
        text = self.text or ""
        if self.is_chat:
            return find_answer(text, labels, question)
        first = text.partition("\n")[0]
        return AnswerLine(first, 0, len(first))

    def token_ends(self, line: AnswerLine) -> list[int]:
        """Where each of the answer's tokens ends. Without tokens, each word counts as one."""
        if self.steps:
            return [end for start, end, _ in self.steps if line.start < end and start < line.end]
        return [word.end() for word in _WORD.finditer(self.text or "", line.start, line.end)]

    def answer(self, labels: Sequence[str], question: str, max_tokens: int) -> Answer:
        """Its answer, of `max_tokens` at most: room that was meant for thinking buys no more."""
        text, line = self.text or "", self.line(labels, question)
        ends = self.token_ends(line)
        is_long = len(ends) > max_tokens and ends[max_tokens - 1] < line.end
        stop = ends[max_tokens - 1] if is_long else line.end + 1  # With the newline or end token.
        # The blank lines that follow reasoning are the template's, and no part of the answer.
        first = len(text) - len(text.lstrip()) if self.has_reasoned else -math.inf
        steps = [step for step in self.steps if first < step.end and step.start < stop]
        numbers = [step.logprob for step in steps]
        if not self.steps and not (self.has_reasoned or is_long):
            numbers = self._first_line_numbers(text, line)
        written = text[: max([stop, *(step.end for step in steps)])]
        said = find_answer(text[:stop], labels, question).text if self.is_chat else written
        is_known = numbers and all(map(is_logprob, numbers))
        return Answer(said, self.reasoning + written, float(sum(numbers)) if is_known else None)

    def _first_line_numbers(self, text: str, line: AnswerLine) -> list[Any]:
        """For tokens that do not spell the text, as where a character takes several of them."""
        newlines = text.count("\n", 0, line.end)
        numbers = []
        for token, logprob in self.logprobs:
            numbers.append(logprob)
            newlines -= token.count("\n")
            if newlines < 0:
                return numbers
        return numbers if line.end == len(text) else []


FILTERED = Choice("", "", (), (), False, False, True, ())


def read_choice(choice: Record, hidden_tokens: int, may_reason: bool) -> Choice | None:
    """A choice, or None if it was broken off.

    `hidden_tokens` is how many the server says went into reasoning. `may_reason` says that a
    closing tag counts alone, which it does not in a base model's text.
    """
    if choice["finish_reason"] in ("content_filter", "refusal"):
        return FILTERED
    if choice["finish_reason"] not in ("stop", "length", "eos", "eos_token"):
        return None
    message = choice.get("message")
    content, apart = _content_of(message) if message is not None else (choice["text"], "")
    has_tags = may_reason or opens_reasoning(content)
    reasoning, text = split_reasoning(content) if has_tags else ("", content)
    if apart:
        reasoning = f"<think>{apart}</think>{reasoning}"
    logprobs = listed_tokens(choice)
    spelt = "".join(token for token, _ in logprobs)
    # A server that takes the reasoning out of the text may leave it among the tokens.
    among_tokens = split_reasoning(spelt).reasoning if message is not None else ""
    reasoning = reasoning or (among_tokens if among_tokens != spelt else "")
    has_reasoned = bool(reasoning or hidden_tokens or among_tokens)
    steps = _steps(logprobs, spelt, text or "", has_reasoned)
    is_cut, is_chat = choice["finish_reason"] == "length", message is not None or has_reasoned
    others = _alternatives(choice)
    return Choice(reasoning, text, steps, logprobs, has_reasoned, is_cut, is_chat, others)


def listed_tokens(choice: Record) -> list[tuple[str, Any]]:
    """Each token and its log-probability. Some servers use the chat layout for completions too."""
    logprobs = choice.get("logprobs") or {}
    if content := logprobs.get("content"):
        return [(step["token"], step.get("logprob")) for step in content]
    tokens, numbers = logprobs.get("tokens") or [], logprobs.get("token_logprobs") or []
    return list(zip(tokens, numbers, strict=True)) if len(tokens) == len(numbers) else []


def _alternatives(choice: Record) -> list[list[tuple[str, float]]]:
    logprobs = choice.get("logprobs") or {}
    if content := logprobs.get("content"):
        tops = [step.get("top_logprobs") or () for step in content]
        steps = [[(each["token"], each.get("logprob")) for each in top] for top in tops]
    else:
        steps = [list((top or {}).items()) for top in logprobs.get("top_logprobs") or ()]
    return [[(token, number) for token, number in step if is_logprob(number)] for step in steps]


def is_logprob(value: Any) -> bool:
    """Whether a server's number is a real log-probability. Rounding can lift one just above 0."""
    return isinstance(value, int | float) and math.isfinite(value) and PLACEHOLDER < value < 1e-3


def count_words(text: str) -> int:
    """How many words a text has, which is at most its number of tokens."""
    return len(_WORD.findall(text))


def _content_of(message: Record) -> tuple[str, str]:
    """A message's text, and the reasoning that the server has set apart from it."""
    content = message.get("content") or ""
    apart = message.get("reasoning_content") or message.get("reasoning") or ""
    if isinstance(content, list):  # Mistral's reasoning models answer in parts.
        apart = "".join(inner["text"] for part in content for inner in part.get("thinking", ()))
        content = "".join(part.get("text", "") for part in content)
    return content, apart


def _steps(logprobs: Sequence[tuple[str, Any]], spelt: str, text: str, is_last: bool) -> list[Step]:
    """The tokens that spell `text`, which ends the reply if `is_last`, and else starts it."""
    words = text.strip()
    pattern = re.escape(words) + _END_TOKENS if is_last else rf"\A\s*{re.escape(words)}"
    found = re.search(pattern, spelt) if words else None
    if not found:
        return []
    shift = spelt.index(words, found.start()) - text.index(words)
    ends = accumulate(len(token) for token, _ in logprobs)
    return [
        Step(end - len(token) - shift, end - shift, logprob)
        for (token, logprob), end in zip(logprobs, ends, strict=True)
    ]
