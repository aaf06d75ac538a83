"""A server's error in its own words, with the setting that helps."""

import json
import re
from typing import Any

import openai

from grounding.errors import first_line
from grounding.models.api.settings import OMITTABLE, ApiSettings
from grounding.runs.options import Record

RESUME = "The answers so far are cached: run the same command again to resume."

_TOO_LONG = re.compile(r"context[ _](length|size|window)|prompt is too long|model length", re.I)
_LOGPROBS = re.compile(r"log[ _-]?prob", re.I)
_WHOLE_NUMBER = re.compile(r"(?<![\w.-])\d+(?!\w|[.-]\d)")
_COMMON_LIMIT = 5  # Of listed tokens, on Azure and on OpenAI's completions endpoint.
_MOST_QUOTED = 400


def explain(error: openai.APIError, model: ApiSettings, body: Record, key: str) -> str:
    """The message for a request that failed. It never holds the key, or a part of it."""
    status = getattr(error, "status_code", None)
    said = _without_key(" ".join((words_of(error.body) or first_line(error)).split()), key)
    outcome = "refused the key" if status == 401 else "failed the request"
    code = f" (HTTP {status})" if status else ""
    quoted = f"{model.address} {outcome}{code}: {said[:_MOST_QUOTED]}"
    return f"{quoted}\n{_remedy(error, said, model, body)} {RESUME}"


def fewer_listed(said: str, asked: int) -> int | None:
    """How many tokens to ask a server to list, if its refusal may be about their number."""
    if not _LOGPROBS.search(said):
        return None
    named = [int(number) for number in _WHOLE_NUMBER.findall(said)]
    fewer = [n for n in named if 1 < n < asked] or [_COMMON_LIMIT] * (asked > _COMMON_LIMIT)
    return max(fewer, default=None)


def _remedy(error: openai.APIError, said: str, model: ApiSettings, body: Record) -> str:
    status = getattr(error, "status_code", None)
    if isinstance(error, openai.APITimeoutError):
        return "Raise model.timeout."
    if status is None:
        return "Check that the server is running, and model.base_url."
    if status == 429:
        return "Lower model.concurrency, raise model.retries, or check the quota."
    if status == 401 or re.search(r"api[ _-]key", said, re.I):
        return f"Check the environment variable {model.key_variable}."
    if _TOO_LONG.search(said):
        room = " or model.thinking_tokens" if model.thinking_tokens else ""
        return f"Lower domain.shots{room}, or give the server a longer context."
    if "not finish the message" in said:  # Its reasoning alone would pass the limit.
        return f"Set model.thinking_tokens={max(2 * model.thinking_tokens, 4096)} or more."
    if for_field := _field_remedy(said, model, body):
        return for_field
    if status == 403:
        return f"Check that the key in {model.key_variable} may use this model."
    if "input" in body:
        return "Check model.base_url, and that model.name is an embedding model."
    if status == 404 and model.endpoint == "completions":
        return "Check model.name and model.base_url. A chat model needs model.endpoint=chat."
    if status in (400, 422) and "echo" not in body:
        return "If the server does not take one of the fields, leave it out with model.omit=[NAME]."
    return "Check the server, model.base_url, model.name and model.endpoint."


def _field_remedy(said: str, model: ApiSettings, body: Record) -> str:
    """What to do about the fields of the request that the server's message names."""
    named = [field for field in body if re.search(rf"(?<![\w\\]){re.escape(field)}\b", said)]
    if "max_tokens" in named and "max_completion_tokens" in said and model.endpoint == "chat":
        return "Take max_completion_tokens out of model.omit."
    if "temperature" in named and "top_p" in named and "both" in said:
        named.remove("temperature")
    refused = [field for field in named if field in OMITTABLE and field not in ("n", "logprobs")]
    if "max_tokens" in refused:  # Its value is at fault, and a reply must have a limit.
        return "Change decoding.max_tokens or model.thinking_tokens."
    settings = [model.omitting(*refused)] if refused else []
    refuses_many = "n" in named or ("prompt" in named and isinstance(body["prompt"], list))
    refuses_logprobs = "logprobs" in body and "echo" not in body and _LOGPROBS.search(said)
    settings += ["model.samples_per_request=1"] if refuses_many else []
    settings += ["model.logprobs=false"] if refuses_logprobs else []
    settings += [f"model.extra.{field}=null" for field in named if field in (model.extra or {})]
    if not settings:
        return ""
    advice = f"Try {' '.join(settings)}."
    if refuses_logprobs and (body.get("top_logprobs") or body["logprobs"]) > 1:
        advice += " If it only limits how many tokens it lists, lower model.top_logprobs."
    is_about_sampling = {"temperature", "top_p", "logprobs"}.intersection(named)
    if is_about_sampling and model.name.startswith("gpt-") and "reasoning_effort" not in body:
        advice += " Some GPT models take these with model.extra.reasoning_effort=none."
    return advice


def words_of(body: Any) -> str:
    """The message in an error's body, which each server nests in its own way."""
    if isinstance(body, list):
        return " ".join(map(words_of, body))
    if not isinstance(body, dict):
        return str(body or "")
    for key in ("error", "message", "detail"):
        if body.get(key):
            words, field = words_of(body[key]), body.get("param")
            return f"{words} ({field})" if field and str(field) not in words else words
    # Without "input", where a validation error repeats the whole request.
    return json.dumps({key: body[key] for key in body if key != "input"}, ensure_ascii=False)


def _without_key(text: str, key: str) -> str:
    """Servers quote a key whole, or its two ends around a mask."""
    if len(key) < 8:
        return re.sub(rf"\b{re.escape(key)}\b", "[key]", text) if key else text
    ends = (key[:6], key[-4:])
    return " ".join("[key]" if any(end in word for end in ends) else word for word in text.split())
